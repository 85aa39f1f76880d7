#include "fix/rig.h"

#include "core/base/interrupt.h"
#include "core/base/path.h"
#include "core/base/url.h"
#include "core/sandbox/probe.h"
#include "fix/lanes.h"

#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#define RETRY_MILLISECONDS 500
#define MOST_REFERRALS 4
#define COMPLAINT_LINES 12
#define SHORTEST_SECRET 8 /* a stand-in such as "test" turns up in any text */

/* Projects share a cache only where each could fetch whatever the other did. */
static char *cache_name(const UwRig *rig)
{
    g_autofree char *urls = uw_strings_join(rig->network.urls, "\n");
    g_autofree char *secrets = uw_strings_join(rig->secrets, "\n");
    g_autofree char *key = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secrets,
                                                     strlen(secrets), urls, -1);
    return g_strdup_printf("%s-%.24s", rig->manager->name, key);
}

static void open_gate(UwRig *rig, const UwRegistry *registry)
{
    const char *end = rig->manager->index_path;
    g_auto(GStrv) parts = g_regex_split_simple(end ?: "(?!)", registry->url, G_REGEX_RAW, 0);
    for (const char *const *url = UW_STRV(registry->url, parts[0]); *url != NULL; url++)
        uw_gates_add(rig->setup->gates, *url, registry->authorization, registry->ca_file,
                     rig->network.urls);
}

/* A grant counts only on a host of the project's registries: the others are for other managers. */
static void open_gates(const UwSettings *settings, UwRig *rig, const GPtrArray *registries)
{
    UW_EACH (const UwRegistry, registry, registries) {
        if (registry->authorization != NULL)
            open_gate(rig, registry);
        g_autofree char *origin = uw_url_origin(registry->url);
        UW_EACH (const UwGrant, grant, settings->grants)
            if (grant->authorization != NULL && uw_url_is_below(origin, grant->url))
                uw_gates_add(rig->setup->gates, grant->url, grant->authorization,
                             grant->ca_file ?: registry->ca_file, rig->network.urls);
    }
    rig->network.gates = rig->setup->gates;
    rig->network.pages = rig->manager->index_pages;
    rig->network.only_gates = rig->manager->index_pages != NULL;
}

static bool set_up(UwContext *context, UwRig *rig, UwTree *tree, GError **error)
{
    const UwWorkspace *workspace = rig->workspace;
    g_autoptr(GPtrArray) registries = g_ptr_array_new();
    UW_EACH (const UwSource, source, workspace->sources) {
        const UwRegistry *registry =
            uw_registry_for_manager(context, workspace->ecosystem, source, error);
        if (registry == NULL)
            return false;
        g_ptr_array_add(registries, (void *)registry);
        uw_strings_add_once(rig->network.urls, registry->url);
        const char *header = registry->authorization ?: "";
        const char *secret = strchr(header, ' ') != NULL ? strchr(header, ' ') + 1 : header;
        if (*secret != '\0')
            uw_strings_add_once(rig->secrets, secret);
    }
    UW_EACH (const UwGrant, grant, context->settings->grants)
        uw_strings_add_once(rig->network.urls, grant->url);
    if (rig->manager->unsealed)
        open_gates(context->settings, rig, registries);
    if (!rig->manager->set_up(rig->setup, tree, workspace, registries, error))
        return false;
    UW_EACH (const char, url, rig->setup->hosts)
        uw_strings_add_once(rig->network.urls, url);
    rig->network.upstream = rig->setup->upstream;
    rig->network.no_upstream = rig->setup->no_upstream;
    g_autofree char *name = cache_name(rig);
    rig->cache = uw_shelf_open_downloads(context->settings, name, error);
    return rig->cache != NULL;
}

UwRig *uw_rig_new(UwContext *context, UwTree *tree, const UwWorkspace *workspace, GError **error)
{
    const UwManager *manager = uw_manager_for(workspace, error);
    const UwSandboxFacts *facts = manager != NULL ? uw_sandbox_probe(context, error) : NULL;
    UwSandbox *sandbox = facts != NULL ? uw_sandbox_new(context, error) : NULL;
    if (sandbox == NULL)
        return NULL;
    sandbox->overlays = facts->overlays;
    g_autoptr(UwRig) rig = g_new(UwRig, 1);
    *rig = (UwRig){workspace,          manager,          sandbox,           uw_setup_new(),
                   {uw_strings_new()}, uw_strings_new(), context->settings, .cores = 1};
    return set_up(context, rig, tree, error) ? g_steal_pointer(&rig) : NULL;
}

/* Replacing a program, or installing one beside it, changes these. */
static void add_status(GPtrArray *facts, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    g_ptr_array_add(facts,
                    g_strdup_printf("%s %ju %jd.%ld", path, (uintmax_t)status.st_ino,
                                    (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
}

static void add_files(GPtrArray *facts, GHashTable *files)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *path, *content; g_hash_table_iter_next(&each, &path, &content);) {
        g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
        g_ptr_array_add(facts, g_strconcat(path, " ", sum, NULL));
    }
}

static void add_machine(GPtrArray *facts)
{
    for (const char *const *path = UW_STRV("/proc/self/exe", "/usr/bin", "/usr/sbin", "/usr/lib",
                                           "/usr/local/bin", "/usr/local/lib", "/etc/ld.so.cache",
                                           "/etc/alternatives", "/var/lib/dpkg/status");
         *path != NULL; path++)
        add_status(facts, *path);
    /* What was written just before a power cut may be empty after it. */
    char *boot = NULL;
    if (g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
        g_ptr_array_add(facts, boot);
}

char *uw_rig_digest(const UwRig *rig, UwTree *tree)
{
    const UwSetup *setup = rig->setup;
    g_autofree char *lockfile = rig->manager->lockfile(tree, rig->workspace);
    if (!uw_tree_has(tree, lockfile))
        return NULL;
    g_autoptr(GPtrArray) facts = uw_strings_new();
    g_ptr_array_add(facts, uw_tree_digest(tree));
    g_ptr_array_add(facts, g_strjoin("\n", rig->workspace->manifest, uw_shelved_files(rig->cache),
                                     setup->install, setup->download, setup->build ?: "",
                                     setup->prepare ?: "", setup->unsealed_because ?: "", NULL));
    g_ptr_array_add(facts, uw_strings_join(setup->environment, "\n"));
    UW_EACH (const UwTool, tool, setup->tools)
        g_ptr_array_add(facts, g_strjoin(" ", tool->name, tool->version, NULL));
    UW_EACH (const char, path, setup->toolchain)
        add_status(facts, path);
    g_autoptr(GList) programs = g_hash_table_get_values(setup->programs);
    for (const GList *each = programs; each != NULL; each = each->next)
        add_status(facts, each->data);
    add_files(facts, setup->files);
    add_files(facts, setup->sealed_files);
    add_machine(facts);
    uw_strings_sort(facts);
    g_autofree char *all = uw_strings_join(facts, "\n\n");
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

UwLayer *uw_rig_lay_out(UwRig *rig, UwTree *tree, GError **error)
{
    /* Sealed commands get a mount over this file, and bubblewrap before 0.12 would follow a link
     * there out of the sandbox. */
    g_autoptr(UwTree) safe = uw_tree_new(tree);
    g_autofree char *settings = uw_path_join(rig->workspace->root, rig->manager->settings);
    if (uw_tree_mode(tree, settings) == UW_MODE_LINK) {
        g_autoptr(GBytes) text =
            uw_tree_read(tree, settings, UW_MANIFEST_LIMIT, NULL) ?: uw_text_bytes("");
        uw_tree_put(safe, settings, text);
    }
    return uw_layer_new(rig->sandbox->scratch, safe, NULL, error);
}

/* The installed programs of `folder` and of each folder above it, nearest first. */
static char *path_variable(const UwRig *rig, const char *folder)
{
    GString *variable = g_string_new("PATH=");
    g_autofree char *at = g_canonicalize_filename(folder ?: ".", UW_SANDBOX_TREE);
    for (char *slash; (slash = strrchr(at, '/')) != NULL; *slash = '\0')
        if (rig->manager->programs != NULL && strchr(at, ':') == NULL)
            g_string_append_printf(variable, "%s/%s:", at, rig->manager->programs);
    return g_string_free(g_string_append(variable, UW_SANDBOX_PATH), false);
}

static void mask_secrets(const UwRig *rig, UwOutput *output)
{
    if (!uw_rig_leaks(rig, output->log))
        return;
    g_autofree char *text = uw_text_dup(output->log);
    GString *log = g_string_new(text);
    UW_EACH (const char, secret, rig->secrets)
        g_string_replace(log, secret, "***", 0);
    g_bytes_unref(output->log);
    output->log = g_string_free_to_bytes(log);
}

UwOutput *uw_rig_run(UwRig *rig, const UwLayer *layer, const UwCommand *command, UwReach reach,
                     GError **error)
{
    const UwSetup *setup = rig->setup;
    const bool sealed =
        reach == UW_REACH_SEALED && !rig->manager->unsealed && setup->unsealed_because == NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* Only a check: a package's program must not pass for the manager, or for its runtime. */
    g_autofree char *path = path_variable(rig, command->folder);
    if (reach == UW_REACH_NOTHING)
        g_strv_builder_add(builder, path);
    UW_EACH (const char, variable, setup->environment)
        g_strv_builder_add(builder, variable);
    if (command->environment != NULL)
        g_strv_builder_addv(builder, (const char **)command->environment);
    g_auto(GStrv) environment = g_strv_builder_end(builder);
    UwJob job = {
        .command = *command,
        .tree = layer,
        .toolchain = setup->toolchain,
        .programs = setup->programs,
        .files = sealed ? setup->sealed_files : setup->files,
        .cache = sealed ? uw_shelved_files(rig->cache) : NULL,
        .network = reach != UW_REACH_NOTHING ? &rig->network : NULL,
        .sealed = sealed && !rig->manager->runs_no_code,
    };
    job.command.environment = (const char *const *)environment;
    const UwTurn turn = uw_lanes_enter(rig->cores);
    UwOutput *output = uw_sandbox_run(rig->sandbox, &job, error);
    const bool had_company = uw_lanes_leave(turn);
    if (output == NULL)
        return NULL;
    output->had_company = had_company;
    g_autoptr(GBytes) log = output->log;
    output->log = uw_gates_outward(setup->gates, log);
    if (sealed)
        mask_secrets(rig, output);
    return output;
}

bool uw_rig_failed_with(const UwOutput *output, const char *pattern)
{
    if (uw_output_passed(output))
        return false;
    g_autofree char *log = uw_text_dup(output->log);
    return g_regex_match_simple(pattern, log, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

char *uw_rig_complaint(const UwRig *rig, const UwOutput *output)
{
    if (output->timed_out || output->limit != NULL)
        return g_strdup_printf("it passed the limit on %s", output->limit ?: "time");
    g_autofree char *log = uw_text_dup(output->log);
    g_autoptr(GRegex) regex =
        g_regex_new(rig->manager->complaint, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GPtrArray) lines = uw_strings_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, log, 0, &match);
         lines->len < COMPLAINT_LINES && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 1);
        uw_strings_add_once(lines, line);
    }
    g_autofree char *said = uw_strings_join(lines, "; ");
    return uw_text_one_line(lines->len > 0 ? said : log, 800);
}

/* Only a sealed command's log is the manager's own, and only there is every request needed: the
 * manager passes over an optional package that it could not fetch. */
static bool met_outage(const UwRig *rig, const UwOutput *output, UwReach reach)
{
    if (reach != UW_REACH_SEALED)
        return output->unreachable != NULL && !uw_output_passed(output);
    return output->unreachable != NULL || output->timed_out ||
           (output->denied->len == 0 && uw_rig_failed_with(output, rig->manager->outage));
}

/* Admits a host that a registry downloads from. Returns whether there was a new one. */
static bool follow_referral(UwRig *rig, const UwOutput *output)
{
    if (rig->manager->referral == NULL || uw_output_passed(output))
        return false;
    g_autofree char *log = uw_text_dup(output->log);
    g_autoptr(GRegex) regex = g_regex_new(rig->manager->referral, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *url =
        g_regex_match(regex, log, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    g_autofree char *origin = url != NULL ? uw_url_origin(url) : NULL;
    if (origin == NULL)
        return false;
    UW_EACH (const char, known, rig->network.urls)
        if (uw_url_is_below(origin, known))
            return false;
    g_ptr_array_add(rig->network.urls, g_steal_pointer(&origin));
    return true;
}

UwOutput *uw_rig_fetch(UwRig *rig, const UwLayer *layer, const char *script, UwReach reach,
                       int timeout_seconds, GError **error)
{
    const UwCommand command = {script, rig->workspace->root, .timeout_seconds = timeout_seconds};
    g_autoptr(UwOutput) output = uw_rig_run(rig, layer, &command, reach, error);
    for (int count = 0; count < MOST_REFERRALS && output != NULL && reach == UW_REACH_SEALED &&
                        follow_referral(rig, output);
         count++) {
        uw_output_free(output);
        output = uw_rig_run(rig, layer, &command, reach, error);
    }
    if (output != NULL && met_outage(rig, output, reach) && !output->timed_out) {
        g_clear_pointer(&output, uw_output_free);
        poll(&(struct pollfd){uw_interrupt_fd(), POLLIN}, 1, RETRY_MILLISECONDS);
        output = uw_rig_run(rig, layer, &command, reach, error);
    }
    if (output == NULL)
        return NULL;
    if (reach == UW_REACH_SEALED && uw_rig_failed_with(output, "\\bENOSPC\\b|No space left"))
        return uw_fail_null(error, UW_ERROR_SYSTEM, "free some disk space and try again",
                            "%s ran out of disk space", rig->manager->name);
    if (!met_outage(rig, output, reach))
        return g_steal_pointer(&output);
    g_autofree char *said = uw_rig_complaint(rig, output);
    if (rig->setup->unsealed_because != NULL && rig->secrets->len > 0)
        return uw_fail_null(error, UW_ERROR_NETWORK, "make this upgrade by hand",
                            "%s got no credentials, since %s, and so no usable answer: %s",
                            rig->manager->name, rig->setup->unsealed_because, said);
    return uw_fail_null(error, UW_ERROR_NETWORK, "check the registry and try again",
                        "%s got no usable answer from the registry: %s", rig->manager->name,
                        output->unreachable ?: said);
}

bool uw_rig_leaks(const UwRig *rig, GBytes *text)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(text, &size);
    UW_EACH (const char, secret, rig->secrets)
        if (size > 0 && strlen(secret) >= SHORTEST_SECRET &&
            memmem(data, size, secret, strlen(secret)) != NULL)
            return true;
    return false;
}

void uw_rig_free(UwRig *rig)
{
    uw_shelved_free(rig->cache);
    uw_shelf_prune(rig->settings, rig->sandbox->scratch);
    uw_sandbox_free(rig->sandbox);
    uw_setup_free(rig->setup);
    g_ptr_array_unref(rig->network.urls);
    g_ptr_array_unref(rig->secrets);
    g_free(rig);
}
