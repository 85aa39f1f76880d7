#include "app/commands.h"
#include "core/base/terminal.h"
#include "core/document.h"
#include "impact/impact.h"

#include <unistd.h>

static json_t *spell(const GPtrArray *differences)
{
    json_t *list = uw_document_sites(differences), *each = NULL;
    size_t index = 0;
    json_array_foreach (list, index, each) {
        json_object_set(each, "module", json_object_get(each, "file"));
        for (const char *const *key = UW_STRV("file", "line", "column", "resolved", "edited");
             *key != NULL; key++)
            json_object_del(each, *key);
    }
    return list;
}

static void show(const UwMove *move, const GPtrArray *differences)
{
    const char *module = NULL;
    UW_EACH (const UwSite, site, differences) {
        if (g_strcmp0(module, site->file) != 0)
            uw_print(stdout, UW_STYLE_BOLD, "%s%s\n", module != NULL ? "\n" : "", site->file);
        module = site->file;
        uw_print(stdout, site->severity == UW_SEVERITY_BREAKING ? UW_STYLE_RED : UW_STYLE_YELLOW,
                 "  %-10s", uw_severity_name(site->severity));
        uw_print(stdout, UW_STYLE_PLAIN, " %s", site->message);
        if (site->replacement != NULL)
            uw_print(stdout, UW_STYLE_DIM, " (now `%s`)", site->replacement);
        uw_print(stdout, UW_STYLE_PLAIN, "\n");
    }
    uw_print(stdout, UW_STYLE_BOLD, "%s%s %s -> %s: ", module != NULL ? "\n" : "", move->name,
             move->from, move->to);
    uw_print(stdout, UW_STYLE_PLAIN, "%u difference%s found that could reach code which uses it.\n",
             differences->len, differences->len == 1 ? "" : "s");
}

static bool diff(UwSession *session, GError **error)
{
    if (isatty(STDERR_FILENO))
        uw_progress_enable();
    const UwChange *change = NULL;
    g_autoptr(UwScan) scan = uw_session_open(session, NULL, error)
                                 ? uw_session_find_change(session, false, &change, error)
                                 : NULL;
    if (scan == NULL)
        return false;
    g_autoptr(GPtrArray) differences =
        uw_impact_differences(session->context, scan->inventory, change, session->gaps);
    session->document = uw_document_change(change);
    json_object_set_new(session->document, "differences", spell(differences));
    if (!session->arguments->json)
        show(uw_change_lead(change), differences);
    return true;
}

const UwVerb uw_verb_diff = {
    .name = "diff",
    .operands = "PKG[@VERSION] [REPO]",
    .summary = "list what an upgrade removes, changes or deprecates",
    .details = "Compares the whole public API of the version in use with the target's, whatever\n"
               "the code uses of it. Additions are left out. It installs and runs nothing.",
    .needs_package = true,
    .takes_repository = true,
    .takes = UW_TAKES_AS_OF | UW_TAKES_OFFLINE | UW_TAKES_FROM,
    .run = diff,
};
