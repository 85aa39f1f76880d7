#include "core/sandbox/probe.h"

#include "core/base/process.h"
#include "core/sandbox/sandbox.h"

#include <string.h>

/* bubblewrap may be too old for overlays, and so may the kernel or the folder's file system.
 * Replacing a folder needs the extended attributes that some of those lack. */
static bool try_overlays(UwSandbox *sandbox, const UwLayer *below)
{
    if (g_strcmp0(g_getenv("UPWRIGHT_OVERLAYS"), "off") == 0)
        return false;
    g_autoptr(UwLayer) layer = uw_layer_new(sandbox->scratch, NULL, below, NULL);
    const UwJob job = {{"rm -r folder && mkdir folder && ! test -e folder/inner"}, layer};
    return layer != NULL && uw_sandbox_do(sandbox, &job, "overlay", NULL);
}

static bool examine(UwContext *context, UwSandboxFacts *facts, GError **error)
{
    g_autoptr(UwSandbox) sandbox = uw_sandbox_new(context, error);
    g_autoptr(UwLayer) layer =
        sandbox != NULL ? uw_layer_new(sandbox->scratch, NULL, NULL, error) : NULL;
    const UwNetwork nowhere = {0};
    const UwJob job = {{"mkdir -p folder/inner"}, layer, .network = &nowhere};
    if (layer == NULL || !uw_sandbox_do(sandbox, &job, "the sandbox does not work", error))
        return false;
    facts->overlays = try_overlays(sandbox, layer);
    g_autofree char *version = uw_process_ask(UW_STRV("bwrap", "--version"), NULL, NULL, error);
    if (version == NULL)
        return false;
    const char *space = strrchr(version, ' ');
    facts->bubblewrap_version = g_strdup(space != NULL ? space + 1 : version);
    return true;
}

const UwSandboxFacts *uw_sandbox_probe(UwContext *context, GError **error)
{
    static UwSandboxFacts facts;
    static GMutex lock;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    return facts.bubblewrap_version != NULL || examine(context, &facts, error) ? &facts : NULL;
}
