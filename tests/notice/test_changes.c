/* Release notes as releases, changes and mentions, in each format. */
#include <string.h>

#include "core/semver.h"
#include "notice/notes/records.h"
#include "notice/notes/upstream.h"
#include "notice/shipped.h"
#include "tests/support/test.h"

static const UwVersioning semver = {.is_valid = uw_semver_is_valid, .compare = uw_semver_compare};

static UwNotes *read_notes(const char *text, const char *source)
{
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    g_autoptr(UwNotes) notes = uw_notes_new();
    uw_notes_read(notes, &(UwNotesFile){bytes, source, "url"}, &(UwNotesRange){&semver});
    g_autoptr(GVariant) packed = g_variant_ref_sink(uw_notes_pack(notes));
    return uw_notes_unpack(packed);
}

/* "VERSION DATE: KIND@LINE ...;", then the renames and the mentions. */
static char *outline(const char *text, const char *source)
{
    g_autoptr(UwNotes) notes = read_notes(text, source);
    GString *said = g_string_new(NULL);
    UW_EACH (const UwNotedRelease, release, notes->releases) {
        g_string_append_printf(said, " %s%s%s:", release->version ? release->version : "guide",
                               release->date ? " " : "", release->date ? release->date : "");
        UW_EACH (const UwNote, note, release->changes)
            g_string_append_printf(said, " %s@%s", uw_note_kind_name(note->kind),
                                   strrchr(note->source, ':') + 1);
    }
    UW_EACH (const UwRename, rename, notes->renames)
        g_string_append_printf(said, " %s>%s", rename->old_name, rename->new_name);
    return g_strchug(g_string_free(said, false));
}

static const struct Format {
    const char *name, *source, *text, *expected;
} formats[] = {
    {"/changes/markdown", "CHANGELOG.md",
     "# Log\nAbout.\n## Unreleased\n- Soon\n## [2.0.0](u) - 2020-01-02\n### Added\n- A\n  - more\n"
     "- B\n### Removed\n- C\n## 1.0.0\n_May 3rd, 2019_\n\n**Fixes**\n- D",
     "2.0.0 2020-01-02: minor@7 minor@9 breaking@11 1.0.0 2019-05-03: patch@16"},
    {"/changes/labels-as-items", "History.md",
     "2.0.0 / 2020-01-02\n===\n* Breaking changes\n  * A\n* Fixed B",
     "2.0.0 2020-01-02: breaking@4 patch@5"},
    {"/changes/mdx", "guide.mdx",
     "---\ntitle: Upgrade to v5\n---\nimport A from 'a'\n\n## Changed: `a`\n<Steps>\n"
     "    `a` was renamed to `b`.\n</Steps>",
     "5.0.0: breaking@6 a>b"},
    {"/changes/rst", "CHANGES.rst",
     "=======\nChanges\n=======\n\n`v2.0.0 <https://a.example/v1.0.0>`__\n------\n\n"
     "Released 2020-01-02\n\n- Rename :meth:`~a.B.c` to :meth:`~a.B.d`. :issue:`1`\n\n"
     ".. code-block:: py\n\n   rename a_a to b_b\n\n.. rename c_c to d_d\n\n"
     "====  ====\nOld   New\n====  ====\ne\\_   f_f\n====  ====\n\n"
     ".. list-table::\n\n   * - Old\n     - New\n   * - ``g``\n     - ``h``\n\n"
     "+-----+-----+\n| Old | New |\n+=====+=====+\n| i_i | j_j |\n+-----+-----+",
     "2.0.0 2020-01-02: breaking@10 a.B.c>a.B.d e_>f_f g>h i_i>j_j"},
    {"/changes/asciidoc", "CHANGELOG.adoc",
     "= Log\n\n== 2.0.0 (3 May 2019)\n\n[[id]]\n=== Fixes\n\n* A\n** more\n"
     "* Renamed {docs}/A.html[`A`] to xref:b.adoc[`B`].\n\n----\n* code\n----\n\n"
     "|===\n|Old |New\n\n|`c`\n|`d`\n|===",
     "2.0.0 2019-05-03: patch@8 breaking@10 A>B c>d"},
    {"/changes/html", "changes.html",
     "<h2>Log</h2><script>9.0.0</script>\n<p><b>2.0.0</b> &mdash; July 24, 2024\n<ul>\n<li>\n"
     "Adds <tt>a</tt>.</li>\n<li><p>Renamed <code>b</code> to <code>c</code></p></ul>\n"
     "<table><tr><th>Old<th>New<tr><td><code>d</code><td><code>e</code></table>",
     "2.0.0 2024-07-24: minor@5 breaking@6 b>c d>e"},
    {"/changes/plain", "CHANGES",
     "* 3.0.0\n  INCOMPATIBLE CHANGES\n    * A,\n      at length\n  NEW FEATURES\n    * B\n"
     "* 2.10.6\n\t* Fixed C",
     "3.0.0: breaking@3 minor@6 2.10.6: patch@8"},
    {"/changes/named-for-its-release", "docs/release/2.1.0-notes.md", "# Notes\n- Added a",
     "2.1.0: minor@2"},
    {"/changes/guide", "UPGRADING.md", "# Guide\n## Ports\nWe dropped support for a.\n## Empty",
     "guide: breaking@2"},
};

static void check_format(const void *data)
{
    const struct Format *c = data;
    g_autofree char *found = outline(c->text, c->source);
    g_assert_cmpstr(found, ==, c->expected);
    g_autoptr(GString) saved = g_string_new(c->text);
    g_string_replace(saved, "\n", " \r\n", 0);
    g_string_prepend(saved, "\xef\xbb\xbf");
    g_autofree char *found_in_saved = outline(saved->str, c->source);
    g_assert_cmpstr(found_in_saved, ==, c->expected);
}

/* Each is filed under "Minor changes". A mention is its kind, name, key and argument. */
static const struct Item {
    const char *name, *text;
    bool breaks;
    const char *mentions;
} items[] = {
    {"/changes/words/label", "**BREAKING**: ports are numbers", true},
    {"/changes/words/bang", "feat(core)!: ports are numbers", true},
    {"/changes/words/incompatible", "Ports are numbers, which is not backwards compatible", true},
    {"/changes/words/in-the-detail", "Ports.\n\n  This is a breaking change.", true},
    {"/changes/words/platform", "Drop support for Node 12", true},
    {"/changes/words/floor", "Bump the minimum version of Go to 1.22", true},
    {"/changes/words/returns", "`a()` now returns a list instead of a set", true, "changed a"},
    {"/changes/words/owners", "`a()` on `B` and `C` now throws", true, "changed B.a changed C.a"},
    {"/changes/words/stricter", "`A#b` no longer accepts nil", true, "stricter A.b"},
    {"/changes/words/string", "`a('up')` is no longer supported", true, "changed a up"},
    {"/changes/words/default", "Changed the default of the `b` option of `a`", true, "default a b"},
    {"/changes/words/removed", "Removed `a` and `b::c`.", true, "removed a removed b.c"},
    {"/changes/words/removed-key", "The `b` argument has been removed", true, "removed  b"},
    {"/changes/words/for-good", "`a` was removed. There is no replacement.", true, "gone a"},
    {"/changes/words/replaced", "Removed `a`. Use `b` instead.", true},
    {"/changes/words/not/denied", "No breaking changes, and a non-breaking space"},
    {"/changes/words/not/addition", "`a()` now accepts a path"},
    {"/changes/words/not/fix", "`a()` no longer crashes when it returns early"},
    {"/changes/words/not/fixed", "Fixed that `a` was removed, breaking the build"},
    {"/changes/words/not/future", "`a` is deprecated and will be removed in 3.0"},
    {"/changes/words/not/tidying", "Remove unused `a`"},
    {"/changes/words/not/inward", "docs: remove `a` from the example"},
};

static void check_item(const void *data)
{
    static const char *const kinds[] = {"changed", "stricter", "default", "removed", "gone"};
    const struct Item *c = data;
    g_autofree char *text = g_strconcat("## 1.1.0\n### Minor changes\n- ", c->text, NULL);
    g_autoptr(UwNotes) notes = read_notes(text, "CHANGELOG.md");
    const UwNotedRelease *release = notes->releases->pdata[0];
    const UwNote *note = release->changes->pdata[0];
    g_assert_cmpint(note->kind, ==, c->breaks ? UW_NOTE_BREAKING : UW_NOTE_MINOR);
    g_assert_cmpstr(note->link, ==, "url#110");
    g_autoptr(GString) said = g_string_new(NULL);
    UW_EACH (const UwMention, mention, notes->mentions) {
        const char *more = mention->key != NULL ? mention->key : mention->argument;
        g_string_append_printf(said, " %s %s%s%s", kinds[mention->kind], mention->name,
                               more != NULL ? " " : "", more != NULL ? more : "");
    }
    g_assert_cmpstr(g_strchug(said->str), ==, c->mentions != NULL ? c->mentions : "");
}

static const struct Home {
    const char *name, *url, *expected;
} homes[] = {
    {"/changes/home/git", "git+ssh://git@github.com/a/b.js.git#main", "a/b.js "},
    {"/changes/home/scp", "scm:git:git@github.com:a/b.git", "a/b "},
    {"/changes/home/short", "github:a/b", "a/b "},
    {"/changes/home/page", "https://www.github.com/a/b/issues", "a/b "},
    {"/changes/home/folder", "https://github.com/a/b.git/tree/HEAD/./c/d/", "a/b c/d"},
    {"/changes/home/outside", "https://github.com/a/b/tree/HEAD/../c", "a/b "},
    {"/changes/home/not/other-forge", "https://forge.example/a/b"},
    {"/changes/home/not/other-short", "gitlab:a/b"},
    {"/changes/home/not/dots", "https://github.com/a/../b"},
};

static void check_home(const void *data)
{
    const struct Home *c = data;
    g_auto(UwHome) home = uw_home_read(c->url, &(UwSettings){0});
    g_autofree char *found = home.site ? g_strconcat(home.name, " ", home.folder, NULL) : NULL;
    g_assert_cmpstr(found, ==, c->expected);
}

/* However the formats are spliced and damaged, the records are sound. */
static void test_spliced(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (size_t turn = 0; turn < 2000; turn++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int piece = 0; piece < 3; piece++) {
            const char *from = formats[g_rand_int_range(random, 0, G_N_ELEMENTS(formats))].text;
            g_string_append_len(text, from, g_rand_int_range(random, 1, (int)strlen(from) + 1));
            g_string_append(text, g_rand_boolean(random) ? "\n\n- " : "");
            g_string_append(text, items[g_rand_int_range(random, 0, G_N_ELEMENTS(items))].text);
            text->str[g_rand_int_range(random, 0, (int)text->len)] = (char)g_rand_int(random);
        }
        g_autoptr(UwNotes) notes =
            read_notes(text->str, formats[turn % G_N_ELEMENTS(formats)].source);
        const char *above = NULL;
        UW_EACH (const UwNotedRelease, release, notes->releases) {
            g_assert_true(above == NULL || uw_semver_compare(release->version, above) < 0);
            above = release->version;
            UW_EACH (const UwNote, note, release->changes)
                g_assert_true(*note->summary != '\0' && strchr(note->summary, '\n') == NULL);
        }
    }
}

/* The counts are those of a search for each file's own kind of heading. */
static const struct Real {
    const char *name, *ecosystem;
    unsigned releases, dated;
    const char *breaking; /* a part of one such change's summary */
} reals[] = {
    {"/changelogs/astro-v5-upgrade.mdx", "npm", 1, 0, "Removed: The Lit integration"},
    {"/changelogs/changesets-cli-CHANGELOG.md", "npm", 13, 0},
    {"/changelogs/gateway-api-migrating-from-ingress.md", "go", 1, 0},
    {"/changelogs/node-semver-CHANGELOG.md", "npm", 46, 24, "Drop support for very old"},
    {"/changelogs/osv-scanner-CHANGELOG.md", "go", 48, 0, "All deprecated packages"},
    {"/changelogs/pdm-CHANGELOG.md", "pypi", 60, 60, "minimum required Python"},
    {"/changelogs/pydantic-v2-migration.md", "pypi", 1, 0, "Removed in Pydantic V2"},
    {"/changelogs/rack-CHANGELOG.md", "rubygems", 86, 86, "no longer rescues EOFError"},
    {"/changelogs/rack-UPGRADE-GUIDE.md", "rubygems", 1, 0},
    {"/changelogs/redis-py-CHANGES.txt", "pypi", 40, 0, "Renamed LuaLock"},
    {"/changelogs/requests-2.18-HISTORY.rst", "pypi", 132, 132, "now bytes-only"},
    {"/changelogs/requests-HISTORY.md", "pypi", 123, 123, "dropped support for Python 2.7"},
    {"/changelogs/spring-security-5.8-authorization.adoc", "maven", 1, 0},
    {"/changelogs/spring-security-5.8-oauth2.adoc", "maven", 1, 0, "Change Default"},
    {"/changelogs/underscore-changelog.html", "npm", 52, 52, "Removed `unzip`"},
    {"/changelogs/uuid-CHANGELOG.md", "npm", 10, 6},
};

static void check_real(const void *data)
{
    const struct Real *c = data;
    g_autofree char *name = g_strconcat("conformance", c->name, NULL);
    g_autofree char *path = uw_test_data(name);
    g_autofree char *text = NULL;
    if (path == NULL)
        return;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    g_autoptr(UwNotes) notes = uw_notes_new();
    uw_notes_read(notes, &(UwNotesFile){bytes, c->name},
                  &(UwNotesRange){uw_notes_ecosystem(c->ecosystem)->versioning});
    unsigned dated = 0;
    bool is_found = c->breaking == NULL;
    UW_EACH (const UwNotedRelease, release, notes->releases) {
        dated += release->date != NULL;
        g_assert_cmpuint(release->changes->len, >, 0);
        UW_EACH (const UwNote, note, release->changes)
            is_found =
                is_found || (note->kind == UW_NOTE_BREAKING && strstr(note->summary, c->breaking));
    }
    g_assert_cmpuint(notes->releases->len, ==, c->releases);
    g_assert_cmpuint(dated, ==, c->dated);
    g_assert_true(is_found);
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(formats, check_format);
    UW_TEST_ADD(items, check_item);
    UW_TEST_ADD(homes, check_home);
    UW_TEST_ADD(reals, check_real);
    g_test_add_func("/changes/spliced", test_spliced);
    return g_test_run();
}
