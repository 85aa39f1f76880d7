#include "ecosystems/go/mender.h"

#include "core/base/json.h"
#include "ecosystems/go/language/imports.h"
#include "ecosystems/go/module.h"
#include "ecosystems/go/project.h"

#include <string.h>

#define OLDEST "1.26"

static const char *objection(const char *tool, const char *version)
{
    return strcmp(tool, "go") == 0 && !uw_go_supports_floor(OLDEST, version) ? "it needs Go " OLDEST
                                                                               " or newer"
                                                                             : NULL;
}

/* Few modules have the directive, and looking for it costs far less than the analysis. */
static char *script(UwTree *tree, const UwWorkspace *top, const GPtrArray *modules)
{
    g_autoptr(UwGoProject) project = uw_go_project_read(tree, top->root);
    g_autofree char *packages = uw_go_project_packages(project);
    GString *text = g_string_new("export GOPROXY=off\n");
    if (modules != NULL) {
        g_string_append_printf(
            text,
            "go list -e -deps -test -f '{{with .Module}}{{range $.GoFiles}}"
            "{{$.Module.Path}} {{$.Dir}}/{{.}}{{\"\\n\"}}{{end}}{{end}}' %s | grep -F",
            packages);
        UW_EACH (const char, module, modules) {
            g_autofree char *quoted = g_shell_quote(module);
            g_string_append_printf(text, " -e %s", quoted);
        }
        g_string_append(text, " | cut -d ' ' -f 2- | tr '\\n' '\\0' |\n"
                              "xargs -0r grep -ls '//go:fix inline' | grep -q . || exit 0\n");
    }
    g_string_append_printf(text, "go fix -inline -json %s", packages);
    return g_string_free(text, false);
}

/* The messages are like "Call of (pkg.T).Old should be inlined". The caller owns it. */
static char *name_in(const char *message)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("(\\w+)(?:\\[.*\\])? should be inlined$", G_REGEX_DEFAULT, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, message, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Imports come first in a file, so the use itself is the last of the edits. */
static UwSuggestion *read_diagnostic(const json_t *diagnostic, const char *root)
{
    const json_t *fixes = json_object_get(diagnostic, "suggested_fixes");
    const json_t *edits = json_object_get(json_array_get(fixes, 0), "edits");
    const char *file = uw_json_get(json_array_get(edits, 0), "filename");
    g_autoptr(UwSuggestion) suggestion =
        uw_suggestion_new(root, file, uw_json_get(diagnostic, "message"));
    if (suggestion == NULL || json_array_size(fixes) != 1)
        return NULL;
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const json_t *edit = json_array_get(edits, i);
        if (g_strcmp0(uw_json_get(edit, "filename"), file) != 0 ||
            !uw_suggestion_replace(suggestion, json_integer_value(json_object_get(edit, "start")),
                                   json_integer_value(json_object_get(edit, "end")),
                                   uw_json_get(edit, "new")))
            return NULL;
        const UwSpan span = g_array_index(suggestion->replacements, UwReplacement, i).span;
        if (span.end >= suggestion->subject.end)
            suggestion->subject = span;
    }
    /* It leaves the blanks around an import that it drops to gofmt. `tidy` takes both. */
    for (unsigned i = suggestion->replacements->len; i-- > 0;) {
        const UwReplacement *each = &g_array_index(suggestion->replacements, UwReplacement, i);
        if (*each->text == '\0' && each->span.end < suggestion->subject.start)
            g_array_remove_index(suggestion->replacements, i);
    }
    suggestion->name = name_in(suggestion->message);
    return suggestion->name != NULL ? g_steal_pointer(&suggestion) : NULL;
}

/* One object follows another, each from packages to analyzers to their diagnostics. */
static void read_report(GBytes *report, const char *root, GPtrArray *suggestions)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(report, &size);
    json_error_t stop = {0};
    for (size_t at = 0; at < size; at += stop.position) {
        g_autoptr(json_t) packages =
            json_loadb(bytes + at, size - at, JSON_DISABLE_EOF_CHECK, &stop);
        if (packages == NULL)
            return;
        for (void *each = json_object_iter(packages); each != NULL;
             each = json_object_iter_next(packages, each)) {
            const json_t *list = json_object_get(json_object_iter_value(each), "inline");
            for (size_t i = 0; i < json_array_size(list); i++) {
                UwSuggestion *suggestion = read_diagnostic(json_array_get(list, i), root);
                if (suggestion != NULL)
                    g_ptr_array_add(suggestions, suggestion);
            }
        }
    }
}

const UwMenderOps uw_go_mender = {
    .rule = "go-fix-inline",
    .command = "go fix -inline",
    .follows_marks = true,
    .objection = objection,
    .script = script,
    .read = read_report,
    .tidy = uw_go_tidy_imports,
};
