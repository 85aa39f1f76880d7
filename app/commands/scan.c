#include "app/show/scan.h"
#include "app/commands.h"
#include "app/pipeline.h"
#include "app/sarif.h"
#include "app/scan_document.h"
#include "app/show/remarks.h"
#include "core/base/terminal.h"
#include "fix/resolve.h"
#include "impact/impact.h"

#include <unistd.h>

typedef enum {
    FAIL_ON_SECURITY = 1,
    FAIL_ON_BREAKING = 2
} FailOn;

static bool read_fail_on(const char *text, FailOn *kinds, GError **error)
{
    if (text == NULL)
        return true;
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    char **word = words;
    for (; *word != NULL && g_strv_contains(UW_STRV("security", "breaking"), *word); word++)
        *kinds |= g_str_equal(*word, "security") ? FAIL_ON_SECURITY : FAIL_ON_BREAKING;
    return (*word == NULL && *kinds != 0) ||
           uw_fail(error, UW_ERROR_USAGE, "give `security`, `breaking`, or both with a comma",
                   "--fail-on is `%s`", text);
}

static bool fails(const UwScan *scan, FailOn kinds)
{
    UW_EACH (const UwStanding, standing, scan->standings)
        if (((kinds & FAIL_ON_SECURITY) && standing->advisories != NULL) ||
            ((kinds & FAIL_ON_BREAKING) && standing->change != NULL && standing->change->breaking))
            return true;
    return false;
}

/* A gate that passes must have looked. */
static void check_gate(UwSession *session, const UwScan *scan)
{
    const UwSettings *settings = session->context->settings;
    if (settings->osv == NULL && settings->github_url == NULL && scan->standings->len > 0)
        uw_gaps_add(session->gaps, "OSV",
                    "--fail-on security needs advisories, and UPWRIGHT_OSV_URL is off");
}

static bool scan(UwSession *session, GError **error)
{
    const UwArguments *arguments = session->arguments;
    FailOn kinds = 0;
    if (arguments->json && arguments->sarif)
        return uw_fail(error, UW_ERROR_USAGE, "give one of them",
                       "--json and --sarif both want stdout");
    if (isatty(STDERR_FILENO) || arguments->impact)
        uw_progress_enable();
    if (!read_fail_on(arguments->fail_on, &kinds, error) || !uw_session_open(session, NULL, error))
        return false;
    uw_progress("Scanning %s", session->folder);
    const bool resolves = arguments->resolve || (kinds & FAIL_ON_SECURITY);
    UwScan *found = session->scan = (resolves ? uw_scan_resolved : uw_scan)(
        session->context, session->tree, session->config, NULL, session->gaps, error);
    if (found == NULL)
        return false;
    g_autoptr(GPtrArray) impacts =
        arguments->impact ? uw_pipeline_impacts(session, found, error) : NULL;
    if (arguments->impact && impacts == NULL)
        return false;
    if (kinds & FAIL_ON_SECURITY)
        check_gate(session, found);
    session->says_no = fails(found, kinds);
    if (arguments->json) {
        session->written = uw_scan_dependencies(session, found);
        session->document = uw_scan_document(session, found, impacts);
    } else if (arguments->sarif) {
        g_autoptr(json_t) log = uw_sarif_log(session, found, impacts);
        uw_show_json(log, NULL);
    } else {
        uw_show_scan(session, found, impacts);
    }
    return true;
}

const UwVerb uw_verb_scan = {
    .name = "scan",
    .operands = "[REPO]",
    .summary = "list the advisories and upgrades, most urgent first",
    .details = "Reads the manifests and lockfiles in a folder, asks their registries and OSV, and\n"
               "lists what to do. It installs nothing and changes no file. Only --resolve and\n"
               "--fail-on security run anything: a package manager, in the sandbox.",
    .takes_repository = true,
    .takes = UW_TAKES_AS_OF | UW_TAKES_OFFLINE | UW_TAKES_SCAN,
    .run = scan,
};
