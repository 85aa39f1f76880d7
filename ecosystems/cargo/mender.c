#include "ecosystems/cargo/mender.h"

#include "core/base/json.h"

#include <string.h>

/* rustc vouches that these compile, but one guesses what was meant and the other adds a panic. */
#define GUESS "\\bsimilar(ly)?\\b|did you mean|might have meant"
#define PANIC "\\b(unwrap|expect)\\(|\\b(todo|unimplemented|unreachable|panic)!"

/* Benchmarks are left out, as many need a nightly compiler. */
static char *script(G_GNUC_UNUSED UwTree *tree, G_GNUC_UNUSED const UwWorkspace *top,
                    G_GNUC_UNUSED const GPtrArray *packages)
{
    return g_strdup("cargo check --offline --workspace --bins --tests --examples "
                    "--message-format=json");
}

static gint64 number_at(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_integer(number) ? json_integer_value(number) : -1;
}

static bool is_in_file(const json_t *span, const char *file)
{
    return g_strcmp0(uw_json_get(span, "file_name"), file) == 0 &&
           !json_is_object(json_object_get(span, "expansion"));
}

/* The only child that suggests anything; with several, somebody must choose. */
static const json_t *find_help(const json_t *diagnostic)
{
    const json_t *children = json_object_get(diagnostic, "children"), *help = NULL;
    for (size_t i = 0; i < json_array_size(children); i++) {
        const json_t *child = json_array_get(children, i);
        const json_t *span = json_array_get(json_object_get(child, "spans"), 0);
        if (uw_json_get(span, "suggested_replacement") == NULL)
            continue;
        if (help != NULL)
            return NULL;
        help = child;
    }
    return help;
}

/* The spans of one child may be alternatives too, which then start at one place. */
static bool add_replacements(UwSuggestion *suggestion, const json_t *spans, const char *file)
{
    for (size_t i = 0; i < json_array_size(spans); i++) {
        const json_t *span = json_array_get(spans, i);
        const char *text = uw_json_get(span, "suggested_replacement");
        if (!is_in_file(span, file) ||
            g_strcmp0(uw_json_get(span, "suggestion_applicability"), "MachineApplicable") != 0 ||
            (i > 0 &&
             number_at(span, "byte_start") == number_at(json_array_get(spans, 0), "byte_start")) ||
            !uw_suggestion_replace(suggestion, number_at(span, "byte_start"),
                                   number_at(span, "byte_end"), text) ||
            g_regex_match_simple(PANIC, text, G_REGEX_RAW, 0))
            return false;
    }
    return true;
}

static UwSuggestion *read_diagnostic(const json_t *diagnostic, const char *root)
{
    const json_t *help = find_help(diagnostic);
    const char *problem = uw_json_get(diagnostic, "message"),
               *advice = uw_json_get(help, "message");
    if (g_strcmp0(uw_json_get(diagnostic, "level"), "error") != 0 || problem == NULL ||
        advice == NULL || g_regex_match_simple(GUESS, advice, G_REGEX_RAW, 0))
        return NULL;
    const json_t *spans = json_object_get(help, "spans");
    const char *file = uw_json_get(json_array_get(spans, 0), "file_name");
    g_autofree char *message = g_strconcat(problem, ": ", advice, NULL);
    g_autoptr(UwSuggestion) suggestion = uw_suggestion_new(root, file, message);
    if (suggestion == NULL || !add_replacements(suggestion, spans, file))
        return NULL;
    suggestion->subject = g_array_index(suggestion->replacements, UwReplacement, 0).span;
    return g_steal_pointer(&suggestion);
}

static void read_report(GBytes *report, const char *root, GPtrArray *suggestions)
{
    size_t size = 0;
    const char *at = g_bytes_get_data(report, &size) ?: "", *end = at + size;
    for (const char *stop = NULL; stop != end; at = stop + 1) {
        stop = memchr(at, '\n', end - at) ?: end;
        g_autoptr(json_t) line = json_loadb(at, stop - at, 0, NULL);
        UwSuggestion *suggestion = read_diagnostic(json_object_get(line, "message"), root);
        if (suggestion != NULL)
            g_ptr_array_add(suggestions, suggestion);
    }
}

const UwMenderOps uw_cargo_mender = {
    .rule = "rustc-suggestion",
    .command = "cargo check",
    .script = script,
    .read = read_report,
};
