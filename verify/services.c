#include "verify/services.h"

#include "core/base/embedded.h"
#include "verify/log.h"

#define MARK "service"
#define COMMAND_CHARACTERS 120

char *uw_services_script(const GPtrArray *services)
{
    GString *script = g_string_new(NULL);
    g_autofree char *starter = g_shell_quote(uw_embedded("verify/data/service.sh"));
    for (unsigned i = 0; services != NULL && i < services->len; i++) {
        const UwService *service = services->pdata[i];
        g_autofree char *start = g_shell_quote(service->start);
        g_autofree char *ready = g_shell_quote(service->ready);
        g_string_append_printf(
            script, "sh -c %s service " UW_SANDBOX_REPORTS "/" MARK "-%u %d %s %s || exit\n",
            starter, i, service->timeout_seconds, start, ready);
    }
    return g_string_free(script, false);
}

int uw_services_seconds(const GPtrArray *services)
{
    int seconds = 0;
    UW_EACH (const UwService, service, services)
        seconds += service->timeout_seconds;
    return seconds;
}

char *uw_services_outage(const GPtrArray *services, const UwOutput *output)
{
    for (unsigned i = 0; services != NULL && i < services->len; i++) {
        const UwService *service = services->pdata[i];
        g_autofree char *mark = g_strdup_printf(MARK "-%u", i);
        if (!uw_tree_has(output->reports, mark))
            continue;
        g_autofree char *command = uw_text_one_line(service->start, COMMAND_CHARACTERS);
        g_autofree char *line = uw_log_error_line(output->log, "(?i)\\b(fatal|error)\\b|not found");
        return g_strdup_printf("the service `%s` did not come up (%s).", command, line);
    }
    return NULL;
}
