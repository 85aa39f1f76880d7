/* From a move to its notes: gather the texts, read them in a confined child, and keep the result.
 */
#include "core/sandbox/confine.h"
#include "notice/inventory.h"
#include "notice/notes/records.h"
#include "notice/notes/upstream.h"
#include "notice/shipped.h"

#include <string.h>

#define CACHE_FORMAT "4" /* raise it when the reader changes what it writes */
/* The ecosystem, the range, the files, and the forge's releases. */
#define QUESTION_TYPE "(smsmsa" UW_TEXT_TYPE "a" UW_TEXT_TYPE ")"

static bool tells_of(const UwNotes *notes, const UwVersioning *versioning, const char *version)
{
    UW_EACH (const UwNotedRelease, release, notes->releases)
        if (release->version != NULL && release->changes->len > 0 &&
            versioning->compare(release->version, version) == 0)
            return true;
    return false;
}

/* A forge's release mostly repeats the changelog. Where both tell of a version, it adds only what
 * it states of names, and its date. */
static void read_text(UwNotes *notes, const UwNotesFile *file, const UwNotesRange *range)
{
    if (file->version == NULL || !tells_of(notes, range->versioning, file->version)) {
        uw_notes_read(notes, file, range);
        return;
    }
    g_autoptr(UwNotes) again = uw_notes_new();
    uw_notes_read(&(UwNotes){again->releases, notes->renames, notes->mentions}, file, range);
    uw_notes_add_release(notes, file->version, file->date);
    uw_notes_settle(notes, range->versioning);
}

static GVariant *read_texts(GVariant *question, G_GNUC_UNUSED GError **error)
{
    const char *name = NULL;
    UwNotesRange range = {0};
    g_variant_get(question, "(&sm&sm&s**)", &name, &range.from, &range.to, NULL, NULL);
    range.versioning = uw_notes_ecosystem(name)->versioning;
    g_autoptr(UwNotes) notes = uw_notes_new();
    for (size_t list = 3; list <= 4; list++) {
        g_autoptr(GVariant) texts = g_variant_get_child_value(question, list);
        for (size_t i = 0; i < g_variant_n_children(texts); i++) {
            UwNotesFile file = {0};
            g_autoptr(GVariant) text = NULL;
            g_variant_get_child(texts, i, "(@ay&sm&sm&sm&s)", &text, &file.source, &file.link,
                                &file.version, &file.date);
            g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(text);
            file.text = bytes;
            read_text(notes, &file, &range);
        }
    }
    return uw_notes_pack(notes);
}

typedef struct {
    UwUpstream upstream;
    const UwEcosystem *ecosystem;
    const UwMove *move;
    GVariant *shipped; /* may be NULL */
} Finder;

static void add_shipped(const Finder *finder, GVariantBuilder *files)
{
    const UwHome *home = finder->upstream.home;
    g_autoptr(GVariant) texts =
        finder->shipped ? g_variant_get_child_value(finder->shipped, 0) : NULL;
    for (size_t i = 0; texts != NULL && i < g_variant_n_children(texts); i++) {
        const char *path = NULL;
        g_autoptr(GVariant) text = NULL;
        g_variant_get_child(texts, i, "(&s@ay)", &path, &text);
        g_autofree char *name =
            g_strconcat(finder->move->name, "@", finder->move->to, "/", path, NULL);
        g_autofree char *source = g_utf8_make_valid(name, -1);
        g_autofree char *place = home->site ? g_build_path("/", home->folder, path, NULL) : NULL;
        g_autofree char *link = place != NULL ? uw_home_link(home, "HEAD", place) : NULL;
        g_variant_builder_add(files, "(@aysmsmsms)", text, source, link, NULL, NULL);
    }
}

static UwNotes *answer(UwContext *context, GVariant *question, GError **error)
{
    g_autofree char *hash = g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, g_variant_get_data(question), g_variant_get_size(question));
    g_autofree char *key = g_strconcat("notes/" CACHE_FORMAT "/" UW_VERSION "/", hash, NULL);
    g_autoptr(GBytes) kept = uw_store_get(context->store, key, NULL);
    if (kept != NULL) {
        g_autoptr(GVariant) packed = g_variant_ref_sink(
            g_variant_new_from_bytes(G_VARIANT_TYPE(UW_NOTES_TYPE), kept, false));
        return uw_notes_unpack(packed);
    }
    g_autoptr(UwConfined) child = uw_confined_start(read_texts, question, error);
    g_autoptr(GVariant) packed = child ? uw_confined_finish(child, UW_NOTES_TYPE, error) : NULL;
    if (packed == NULL)
        return uw_notes_new();
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(packed);
    uw_store_put(context->store, key, bytes);
    return uw_notes_unpack(packed);
}

/* Gives what there is, even where it sets an error. */
static UwNotes *read_notes(const Finder *finder, bool asks_upstream, GError **error)
{
    GVariantBuilder files, releases;
    g_variant_builder_init(&files, G_VARIANT_TYPE("a" UW_TEXT_TYPE));
    g_variant_builder_init(&releases, G_VARIANT_TYPE("a" UW_TEXT_TYPE));
    bool is_whole = !asks_upstream || uw_upstream_read(&finder->upstream, &files, &releases, error);
    if (!asks_upstream)
        add_shipped(finder, &files);
    const UwNotesRange *range = &finder->upstream.range;
    g_autoptr(GVariant) question = g_variant_ref_sink(g_variant_new(
        QUESTION_TYPE, finder->ecosystem->name, range->from, range->to, &files, &releases));
    g_autoptr(GVariant) texts = g_variant_get_child_value(question, 3);
    g_autoptr(GVariant) bodies = g_variant_get_child_value(question, 4);
    if (g_variant_n_children(texts) + g_variant_n_children(bodies) == 0)
        return uw_notes_new();
    return answer(finder->upstream.context, question, is_whole ? error : NULL);
}

/* The manifest in the archive is the release's own, and may know a monorepo's folder. */
static UwHome find_home(const Finder *finder)
{
    const UwSettings *settings = finder->upstream.context->settings;
    g_autofree const char **urls = NULL;
    if (finder->shipped != NULL)
        g_variant_get_child(finder->shipped, 1, "^a&s", &urls);
    for (const char **url = urls; url != NULL && *url != NULL; url++) {
        UwHome home = uw_home_read(*url, settings);
        if (home.site != NULL)
            return home;
    }
    return uw_home_read(finder->move->package->repository, settings);
}

/* Why the source repository is not asked; NULL if it is. */
static const char *obstacle(const Finder *finder)
{
    UwContext *context = finder->upstream.context;
    bool is_private = uw_look_up_is_private(context->settings,
                                            &(UwLookUp){finder->ecosystem, finder->move->name}) ||
                      (finder->move->target->registry != NULL &&
                       finder->move->target->registry->authorization != NULL);
    UW_EACH (const UwDependency, dependency, finder->move->dependencies)
        is_private |= uw_inventory_is_private(context, dependency);
    return is_private                             ? "a private package's repository is not asked"
           : finder->upstream.home->site == NULL  ? "it names no repository on GitHub"
           : context->settings->notes_url == NULL ? "UPWRIGHT_NOTES_URL is off"
                                                  : NULL;
}

UwNotes *uw_notes_find(UwContext *context, const UwEcosystem *ecosystem, const UwMove *move,
                       const char *from, UwGaps *gaps)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) shipped = uw_shipped_get(context, ecosystem, move->target, &error);
    from = from != NULL && g_utf8_validate(from, -1, NULL) ? from : NULL;
    Finder finder = {{context, NULL, move->name, {ecosystem->versioning, from, move->to}},
                     ecosystem,
                     move,
                     shipped};
    g_auto(UwHome) home = find_home(&finder);
    finder.upstream.home = &home;
    g_autoptr(UwNotes) notes = read_notes(&finder, false, error == NULL ? &error : NULL);
    if (tells_of(notes, ecosystem->versioning, move->to))
        return g_steal_pointer(&notes);

    const char *reason = obstacle(&finder);
    if (reason == NULL) {
        g_clear_error(&error);
        g_autoptr(UwNotes) upstream = read_notes(&finder, true, &error);
        /* The repository has whatever the archive has, unless it could not be asked. */
        if (upstream->releases->len > 0) {
            uw_notes_free(notes);
            notes = g_steal_pointer(&upstream);
        }
    }
    g_autofree char *source = g_strconcat(move->name, "@", move->to, NULL);
    if (error != NULL)
        uw_gaps_note(gaps, source, "release notes may be missing: %s", error->message);
    else if (notes->releases->len + notes->renames->len == 0)
        uw_gaps_note(gaps, source, "no release notes: its archive has none, and %s",
                     reason != NULL ? reason : "neither has its repository");
    return g_steal_pointer(&notes);
}
