#include "app/commands.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/terminal.h"
#include "core/base/url.h"
#include "core/manager.h"
#include "core/sandbox/probe.h"
#include "ecosystems/ecosystems.h"

#include <glib/gstdio.h>

/* Without an optional thing, only the repositories that need it are affected. */
typedef enum {
    NEEDED,
    OPTIONAL
} Need;

static void report(UwSession *session, const char *name, Need need, const char *found,
                   const GError *error)
{
    const char *detail = error != NULL ? error->message : found;
    const char *hint = error != NULL ? uw_error_hint(error) : NULL;
    session->says_no |= error != NULL && need == NEEDED;
    json_array_append_new(json_object_get(session->document, "checks"),
                          json_pack("{ss sb sb so so}", "name", name, "ok", error == NULL, "needed",
                                    need == NEEDED, "detail", uw_json_string(detail), "hint",
                                    uw_json_string(hint)));
    if (session->arguments->json)
        return;
    uw_print(stdout,
             error == NULL    ? UW_STYLE_GREEN
             : need == NEEDED ? UW_STYLE_RED
                              : UW_STYLE_YELLOW,
             "%-8s",
             error == NULL    ? "ok"
             : need == NEEDED ? "broken"
                              : "missing");
    uw_print(stdout, UW_STYLE_PLAIN, "%-18s %s\n", name, detail);
    if (hint == NULL)
        return;
    uw_print(stdout, UW_STYLE_CYAN, "%27shint:", "");
    uw_print(stdout, UW_STYLE_PLAIN, " %s\n", hint);
}

static void check_folder(UwSession *session, const char *name, const char *folder)
{
    g_autofree char *file = g_strdup_printf("%s/.doctor-%u", folder, g_random_int());
    g_autoptr(GBytes) nothing = uw_text_bytes("");
    g_autoptr(GError) error = NULL;
    if (uw_file_write(file, nothing, NULL))
        g_unlink(file);
    else
        uw_fail(&error, UW_ERROR_SYSTEM, "set UPWRIGHT_HOME to a folder that you can write",
                "%s cannot be written", folder);
    report(session, name, NEEDED, folder, error);
}

static void check_sandbox(UwSession *session)
{
    g_autoptr(GError) error = NULL;
    const UwSandboxFacts *facts = uw_sandbox_probe(session->context, &error);
    g_autofree char *found =
        facts == NULL
            ? NULL
            : g_strdup_printf("bubblewrap %s, %s", facts->bubblewrap_version,
                              facts->overlays ? "with overlays"
                                              : "without overlays, so installs are copied");
    report(session, "sandbox", NEEDED, found, error);
}

static void check_manager(UwSession *session, const UwManager *manager)
{
    const char *const *command = manager->version_command ?: UW_STRV(manager->name, "--version");
    g_autoptr(GError) failure = NULL;
    g_autoptr(GError) error = NULL;
    /* Corepack's stand-ins would download the manager. */
    g_autofree char *version =
        uw_process_ask(command, NULL, UW_STRV("COREPACK_ENABLE_NETWORK=0"), &failure);
    g_autofree char *install = g_strconcat("install ", manager->name, NULL);
    g_autofree char *hint = g_strconcat(manager->install_hint ?: install,
                                        " to fix and verify the projects that use it", NULL);
    if (version == NULL && manager->version_command != NULL)
        uw_fail(&error, UW_ERROR_MISSING, hint, "no working %s is on PATH", manager->name);
    else if (version == NULL)
        uw_fail(&error, UW_ERROR_MISSING, hint, "%s", failure->message);
    /* The first line with a number, without the colour codes that some print even to a pipe. */
    g_autoptr(GRegex) numbered = g_regex_new("^(?:\\e\\[\\d*m)*+\\K[^\\e\\n]*\\d\\.\\d[^\\e\\n]*",
                                             G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(numbered, version ?: "", 0, &match);
    g_autofree char *line = g_match_info_matches(match) ? g_match_info_fetch(match, 0) : NULL;
    report(session, manager->name, OPTIONAL, line ?: "installed", error);
}

static void check_registry(UwSession *session, const UwEcosystem *ecosystem)
{
    g_autoptr(GError) error = NULL;
    const UwRegistry *registry = uw_registry_for_look_ups(session->context, ecosystem,
                                                          &(UwSource){UW_SOURCE_DEFAULT}, &error);
    g_autofree char *name = g_strconcat(ecosystem->name, " registry", NULL);
    /* The path is left out, since some registries keep a token there. */
    g_autofree char *origin = registry != NULL ? uw_url_origin(registry->url) : NULL;
    report(session, name, OPTIONAL, origin, error);
}

static void check_advisories(UwSession *session)
{
    const UwSettings *settings = session->context->settings;
    g_autoptr(GError) error = NULL;
    g_autofree char *origin = uw_url_origin(settings->osv);
    g_autofree char *host = uw_url_host(settings->osv);
    if (settings->osv == NULL)
        uw_fail(&error, UW_ERROR_USAGE, "unset UPWRIGHT_OSV_URL", "OSV is turned off");
    else if (host == NULL && !g_file_test(settings->osv, G_FILE_TEST_EXISTS))
        uw_fail(&error, UW_ERROR_USAGE, "set UPWRIGHT_OSV_URL to a URL, a folder or a zip",
                "%s does not exist", settings->osv);
    else if (host != NULL && settings->allowed_hosts != NULL &&
             !g_strv_contains((const char *const *)settings->allowed_hosts, host))
        uw_fail(&error, UW_ERROR_REFUSED, "add it, or set UPWRIGHT_OSV_URL",
                "%s is not in UPWRIGHT_ALLOW_HOSTS", host);
    report(session, "advisories", OPTIONAL, origin != NULL ? origin : settings->osv, error);
}

static bool doctor(UwSession *session, G_GNUC_UNUSED GError **error)
{
    session->document = json_pack("{ss s[]}", "version", UW_VERSION, "checks");
    check_folder(session, "cache", session->context->settings->cache_folder);
    check_folder(session, "receipts", session->context->settings->state_folder);
    check_sandbox(session);
    check_advisories(session);
    for (const UwEcosystem *const *each = uw_ecosystems; *each != NULL; each++)
        check_registry(session, *each);
    for (const UwEcosystem *const *each = uw_ecosystems; *each != NULL; each++)
        for (size_t i = 0; (*each)->manager != NULL && (*each)->manager->managers[i] != NULL; i++)
            check_manager(session, (*each)->manager->managers[i]);
    return true;
}

const UwVerb uw_verb_doctor = {
    .name = "doctor",
    .operands = "",
    .summary = "say what this machine can do, and how to mend what it cannot",
    .details =
        "Starts a real sandbox, and shows the folders, registries and programs that Upwright\n"
        "would use. Exits 1 if something that every upgrade needs is broken.",
    .run = doctor,
};
