#include "ecosystems/rubygems/ruby/language.h"

#include "core/base/path.h"
#include "ecosystems/rubygems/ruby/imports.h"
#include "ecosystems/rubygems/ruby/lower.h"
#include "ecosystems/rubygems/ruby/reader.h"

#include <string.h>

#define FIRST_LINE 100 /* bytes, in which a script names its interpreter */

static bool is_in(const char *path, const char *const *folders)
{
    for (const char *part = path; part != NULL; part = strchr(part, '/'), part += part != NULL)
        for (const char *const *folder = folders; *folder != NULL; folder++)
            if (g_str_has_prefix(part, *folder))
                return true;
    return false;
}

static bool spells(GBytes *text, size_t limit, const char *word)
{
    return text == NULL ||
           uw_text_find(text, (UwSpan){0, MIN(limit, g_bytes_get_size(text))}, word).end > 0;
}

static UwFileKind classify(const char *path, GBytes *text)
{
    const char *name = uw_path_name(path), *extension = strrchr(name, '.');
    if (g_str_has_prefix(path, "vendor/") ||
        is_in(path, UW_STRV("vendor/bundle/", "vendor/cache/", ".bundle/", "node_modules/")))
        return UW_FILE_OTHER;
    if (extension == NULL) {
        bool is_script = is_in(path, UW_STRV("bin/", "exe/", "script/", "scripts/")) &&
                         spells(text, 5, "#!") && spells(text, FIRST_LINE, "ruby");
        return is_script || g_strv_contains(UW_STRV("Rakefile", "rakefile", "Gemfile", "Guardfile",
                                                    "Capfile", "Dangerfile", "Thorfile", "Fastfile",
                                                    "Steepfile", "Appraisals"),
                                            name)
                   ? UW_FILE_SOURCE
                   : UW_FILE_OTHER;
    }
    g_autofree char *kind = g_ascii_strdown(extension + 1, -1);
    if (strcmp(kind, "haml") == 0 || strcmp(kind, "slim") == 0)
        return UW_FILE_UNSUPPORTED;
    if (strcmp(kind, "yml") == 0)
        return is_in(path, UW_STRV("config/", "fixtures/")) && spells(text, G_MAXSIZE, "<%")
                   ? UW_FILE_SOURCE
                   : UW_FILE_OTHER;
    if (!g_strv_contains(UW_STRV("rb", "rake", "ru", "erb", "gemspec", "jbuilder", "builder",
                                 "rabl", "thor", "cap", "arb", "axlsx", "prawn", "simplecov",
                                 "irbrc", "pryrc"),
                         kind))
        return UW_FILE_OTHER;
    bool is_template = is_in(path, UW_STRV("generators/")) && is_in(path, UW_STRV("templates/"));
    return is_template ? UW_FILE_GENERATED : UW_FILE_SOURCE;
}

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* A constant stands as a word, and a file's name after a quote. */
static bool mentions(GBytes *text, const char *name)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    for (UwSpan at = {0}; (at = uw_text_find(text, (UwSpan){at.end, size}, name)).end > 0;) {
        char before = (char)(at.start > 0 ? bytes[at.start - 1] : ' ');
        bool starts = g_ascii_isupper(*name) ? !is_letter(before)
                                             : before != '\0' && strchr("\"'([{", before) != NULL &&
                                                   spells(text, G_MAXSIZE, "require");
        if (starts && (at.end == size || !is_letter(bytes[at.end])))
            return true;
    }
    return false;
}

/* Constants need no import. */
static void guess_imports(G_GNUC_UNUSED GBytes *text, G_GNUC_UNUSED GPtrArray *specifiers)
{
}

static char *module_key(const UwImport *import, const char *name)
{
    const char *specifier = import->specifier;
    if (strcmp(specifier, UW_RUBY_GEMS) == 0)
        return g_strdup(UW_RUBY_GLOBALS);
    size_t length = strlen(specifier);
    if (g_str_has_suffix(specifier, ".rb") || g_str_has_suffix(specifier, ".so"))
        length -= strlen(".rb");
    g_autofree char *feature = g_strndup(specifier, length);
    if (strcmp(feature, name) != 0 && uw_path_below(name, feature) == NULL)
        return NULL;
    g_autofree char *own = g_strconcat("lib/", feature, ".rb", NULL);
    return uw_tree_has(import->tree, own) ? NULL : g_strconcat("require ", feature, NULL);
}

static char *local_file(const UwImport *import, G_GNUC_UNUSED bool *is_guess)
{
    return strcmp(import->specifier, UW_RUBY_UNIT) == 0 ? g_strdup(UW_RUBY_UNIT) : NULL;
}

static char *unit(G_GNUC_UNUSED UwTree *tree, G_GNUC_UNUSED const char *path,
                  G_GNUC_UNUSED GBytes *text)
{
    return g_strdup(UW_RUBY_UNIT);
}

const UwLanguageOps uw_ruby_language = {
    .is_surface_file = uw_ruby_is_surface_file,
    .unpack = uw_ruby_unpack,
    .read_names = uw_ruby_read_names,
    .read_homes = uw_ruby_read_homes,
    .read_surface = uw_ruby_read_surface,
    .classify = classify,
    .mentions = mentions,
    .guess_imports = guess_imports,
    .parse = uw_ruby_parse,
    .imports = &uw_ruby_imports,
    .lower = uw_ruby_lower_file,
    .module_key = module_key,
    .local_file = local_file,
    .unit = unit,
    .matches_names = true,
    .universal_members = uw_ruby_universal_members,
    .reserved_words = UW_STRV("class", "def", "do", "end", "if", "in", "module", "self"),
    .ambient_members = uw_ruby_ambient_members,
};
