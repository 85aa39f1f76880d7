#include "app/session.h"

#include "core/base/clock.h"
#include "core/base/path.h"
#include "core/base/terminal.h"
#include "ecosystems/ecosystems.h"
#include "fix/resolve.h"

#include <string.h>

bool uw_session_start(UwSession *session, GError **error)
{
    const UwArguments *arguments = session->arguments;
    gint64 as_of = arguments->as_of != NULL ? uw_clock_parse(arguments->as_of) : 0;
    if (arguments->as_of != NULL && as_of == 0)
        return uw_fail(error, UW_ERROR_USAGE, "write it as 2024-05-01 or 2024-05-01T12:00:00Z",
                       "--as-of is `%s`", arguments->as_of);
    UwSettings *settings = uw_settings_load(error);
    if (settings == NULL)
        return false;
    settings->as_of = as_of;
    settings->offline = arguments->offline;
    session->context = uw_context_new(settings);
    return true;
}

static bool replace_checks(const UwArguments *arguments, UwConfig *config, GError **error)
{
    if (!arguments->install && !arguments->typecheck && !arguments->build && !arguments->lint &&
        !arguments->test && !arguments->timeout)
        return true;
    g_autofree char *folder = uw_path_join(".", arguments->workspace ? arguments->workspace : ".");
    if (folder == NULL)
        return uw_fail(error, UW_ERROR_USAGE, "give a folder relative to the repository",
                       "--workspace is `%s`", arguments->workspace);
    UwVerifyConfig *verify = uw_config_edit_verify(config, folder);
    const char *given[] = {arguments->install, arguments->typecheck, arguments->build,
                           arguments->lint, arguments->test};
    char **fields[] = {&verify->install, &verify->typecheck, &verify->build, &verify->lint,
                       &verify->test};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i] != NULL)
            uw_set_string(fields[i], given[i]);
    return uw_arguments_count("timeout", arguments->timeout, verify->timeout_seconds,
                              &verify->timeout_seconds, error);
}

bool uw_session_open(UwSession *session, const char *revision, GError **error)
{
    const char *folder = session->arguments->repository;
    session->folder = folder != NULL ? folder : ".";
    if (!g_file_test(session->folder, G_FILE_TEST_IS_DIR))
        return uw_fail(error, UW_ERROR_USAGE,
                       strchr(session->folder, ':') != NULL ? "clone it, and name the folder"
                                                            : "name the repository's folder",
                       "%s is not a folder", session->folder);
    session->tree = revision != NULL ? uw_tree_open_commit(session->folder, revision, error)
                                     : uw_tree_open_folder(session->folder, error);
    session->config = session->tree != NULL ? uw_config_read(session->tree, error) : NULL;
    return session->config != NULL && replace_checks(session->arguments, session->config, error);
}

/* The ecosystem whose name `text` starts with, followed by `separator`; or NULL. */
static const UwEcosystem *leading_ecosystem(const char *text, char separator)
{
    for (const UwEcosystem *const *each = uw_ecosystems; *each != NULL; each++)
        if (g_str_has_prefix(text, (*each)->name) && text[strlen((*each)->name)] == separator)
            return *each;
    return NULL;
}

typedef __typeof__(uw_scan) Scanner;

static UwScan *find_by_id(UwSession *session, Scanner *scanner, const UwChange **change,
                          GError **error)
{
    const char *id = session->arguments->package;
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    g_autoptr(UwScan) scan =
        scanner(session->context, session->tree, session->config, NULL, gaps, error);
    if (scan == NULL)
        return NULL;
    UW_EACH (const UwChange, each, scan->changes)
        if (strcmp(each->id, id) == 0) {
            *change = each;
            /* The rest of the scan is no concern of this change, but its advisories are. */
            UW_EACH (const UwStanding, standing, scan->standings)
                if (standing->change == each && standing->dossier != NULL &&
                    !uw_dossier_is_complete(standing->dossier))
                    uw_gaps_merge(session->gaps, gaps);
            return g_steal_pointer(&scan);
        }
    uw_gaps_merge(session->gaps, gaps);
    return uw_fail_null(error, UW_ERROR_MISSING,
                        "`upwright scan --json` lists the ids; or name a package, as PKG@VERSION",
                        "the scan finds no change %s", id);
}

static UwScan *find_change(UwSession *session, Scanner *scanner, bool companions,
                           const UwChange **change, GError **error)
{
    const char *text = session->arguments->package;
    if (leading_ecosystem(text, '/') != NULL)
        return find_by_id(session, scanner, change, error);
    UwFocus focus = {leading_ecosystem(text, ':'), .from = session->arguments->from,
                     .companions = companions};
    g_autofree char *name = g_strdup(focus.ecosystem != NULL ? strchr(text, ':') + 1 : text);
    char *at = strrchr(name, '@');
    if (at != NULL && at != name) {
        *at = '\0';
        focus.to = at[1] != '\0' ? at + 1 : NULL;
    }
    focus.name = name;
    UwScan *scan =
        scanner(session->context, session->tree, session->config, &focus, session->gaps, error);
    if (scan == NULL)
        return NULL;
    *change = scan->changes->pdata[0];
    UW_EACH (const UwChange, other, scan->changes)
        if (other != *change)
            uw_gaps_note(session->gaps, name, "other copies of it have a change of their own, %s",
                         other->id);
    return scan;
}

UwScan *uw_session_find_change(UwSession *session, bool to_fix, const UwChange **change,
                               GError **error)
{
    uw_progress("Looking up %s", session->arguments->package);
    g_autoptr(GError) failure = NULL;
    UwScan *scan = find_change(session, uw_scan, to_fix, change, &failure);
    /* It may be a transitive package that no lockfile holds. */
    if (to_fix && uw_error_is(failure, UW_ERROR_MISSING))
        return find_change(session, uw_scan_resolved, to_fix, change, error);
    if (scan == NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return scan;
}

char *uw_shell_word(const char *word)
{
    size_t plain = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:@_");
    return plain > 0 && word[plain] == '\0' ? g_strdup(word) : g_shell_quote(word);
}

char *uw_session_command(const UwSession *session, const char *verb, const char *operand)
{
    const UwArguments *arguments = session->arguments;
    GString *line = g_string_new("upwright");
    const char *words[] = {verb, operand, arguments->repository,
                           arguments->as_of != NULL ? "--as-of" : NULL, arguments->as_of};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        g_autofree char *word = words[i] != NULL ? uw_shell_word(words[i]) : NULL;
        if (word != NULL)
            g_string_append_printf(line, " %s", word);
    }
    return g_string_free(line, false);
}

void uw_session_clear(UwSession *session)
{
    json_decref(session->document);
    g_clear_pointer(&session->written, g_bytes_unref);
    g_clear_pointer(&session->scan, uw_scan_free);
    g_clear_pointer(&session->config, uw_config_free);
    g_clear_pointer(&session->tree, uw_tree_unref);
    g_clear_pointer(&session->context, uw_context_free);
    uw_gaps_free(session->gaps);
}
