#include "fix/checkout.h"

#include "core/base/path.h"
#include "fix/rig.h"

#include <string.h>

/* Builds ask git for a hash or a list of files, and hook installers want a repository. They get a
 * new one with a single commit: the user's may hold credentials. */
#define GIT                                                                              \
    "GIT_AUTHOR_DATE='2000-01-01 00:00Z' GIT_COMMITTER_DATE='2000-01-01 00:00Z' git "    \
    "-c user.name=Upwright -c user.email=upwright@localhost -c core.looseCompression=0 " \
    "--literal-pathspecs -c core.fsync=none -c gc.auto=0 -c maintenance.auto=false "
#define GIT_START GIT "init -q -b main && "
#define GIT_COMMIT GIT "commit -q --allow-empty -m Checkout"
#define MOST_FILES_FOR_GIT 20000

/* Three layers. A `download` stands in for `base`: no script has run on it and nothing writes to
 * it again, so other checkouts can start from it and still equal a clean install. */
struct UwCheckout {
    UwContext *context;
    UwTree *tree;
    UwRig *rig;
    const UwCheckout *origin; /* may be NULL */
    char *digest;             /* may be NULL */
    UwShelved *shelved;       /* the download, where it outlasts this process; may be NULL */
    UwLayer *download;        /* where it does not; may be NULL */
    UwLayer *base;            /* the tree, and then the packages; may be NULL */
    UwLayer *built;           /* after the install scripts; may be NULL */
    UwLayer *checked;         /* after the checks; may be NULL */
    bool is_update;
    GPtrArray *dirtied;
};

static UwCheckout *new_checkout(UwContext *context, UwTree *tree, const UwWorkspace *workspace,
                                const UwCheckout *origin, GError **error)
{
    UwRig *rig = uw_rig_new(context, tree, workspace, error);
    if (rig == NULL)
        return NULL;
    const UwCheckout checkout = {context,
                                 uw_tree_ref(tree),
                                 rig,
                                 origin,
                                 origin == NULL ? uw_rig_digest(rig, tree) : NULL,
                                 .dirtied = uw_strings_new()};
    return g_memdup2(&checkout, sizeof checkout);
}

UwCheckout *uw_checkout_new(UwContext *context, UwTree *tree, const UwWorkspace *workspace,
                            GError **error)
{
    return new_checkout(context, tree, workspace, NULL, error);
}

UwCheckout *uw_checkout_branch(UwCheckout *installed, UwTree *tree, const UwWorkspace *workspace,
                               GError **error)
{
    return new_checkout(installed->context, tree, workspace, installed, error);
}

/* May be NULL. */
static const UwLayer *download_of(const UwCheckout *checkout)
{
    return checkout->shelved != NULL ? uw_shelved_layer(checkout->shelved) : checkout->download;
}

const char *uw_checkout_digest(const UwCheckout *checkout)
{
    return checkout->digest;
}

void uw_checkout_recall(UwCheckout *checkout)
{
    if (checkout->digest != NULL && download_of(checkout) == NULL)
        checkout->shelved = uw_shelf_find_baseline(checkout->context->settings, checkout->digest,
                                                   checkout->rig->sandbox->scratch);
}

void uw_checkout_set_cores(UwCheckout *checkout, int cores)
{
    checkout->rig->cores = cores;
}

/* Only a baseline that others can start from is worth its room on the shelf. */
static void keep_download(UwCheckout *checkout)
{
    UwLayer *layer = g_steal_pointer(&checkout->base);
    if (checkout->digest != NULL && checkout->rig->setup->update->len > 0)
        checkout->shelved =
            uw_shelf_put_baseline(checkout->context->settings, checkout->digest, layer);
    if (checkout->shelved == NULL)
        checkout->download = layer;
}

static void clear(UwCheckout *checkout)
{
    g_clear_pointer(&checkout->checked, uw_layer_free);
    g_clear_pointer(&checkout->built, uw_layer_free);
    g_clear_pointer(&checkout->base, uw_layer_free);
}

static bool lay_out(UwCheckout *checkout, GError **error)
{
    clear(checkout);
    checkout->is_update = false;
    UwSandbox *sandbox = checkout->rig->sandbox;
    checkout->base = uw_rig_lay_out(checkout->rig, checkout->tree, error);
    const char *script = uw_tree_paths(checkout->tree)->len <= MOST_FILES_FOR_GIT
                             ? GIT_START GIT "add -A && " GIT_COMMIT " || rm -rf .git"
                             : GIT_START GIT_COMMIT " || rm -rf .git";
    return checkout->base != NULL && uw_sandbox_do(sandbox, &(UwJob){{script}, checkout->base},
                                                   "cannot lay out the repository", error);
}

/* The newest layer. NULL, with an error, if there was none and the tree cannot be laid out. */
static const UwLayer *top(UwCheckout *checkout, GError **error)
{
    if (checkout->base == NULL && download_of(checkout) == NULL && !lay_out(checkout, error))
        return NULL;
    return checkout->checked ?: checkout->built ?: checkout->base ?: download_of(checkout);
}

/* The files that differ from the origin's, if writing them is all that tells the trees apart. */
static UwTree *edits_since_origin(const UwCheckout *checkout)
{
    const UwCheckout *origin = checkout->origin;
    if (origin == NULL || download_of(origin) == NULL ||
        origin->rig->manager != checkout->rig->manager || origin->rig->setup->update->len == 0 ||
        checkout->rig->setup->update->len == 0 ||
        strcmp(origin->rig->workspace->root, checkout->rig->workspace->root) != 0)
        return NULL;
    g_autoptr(UwTree) edits = uw_tree_new(NULL);
    g_autoptr(GPtrArray) paths = uw_tree_changes(origin->tree, checkout->tree);
    UW_EACH (const char, path, paths) {
        UwMode mode = uw_tree_mode(checkout->tree, path);
        g_autoptr(GBytes) text = uw_tree_read(checkout->tree, path, UW_LOCKFILE_LIMIT, NULL);
        if (text == NULL || (mode != UW_MODE_FILE && mode != UW_MODE_EXECUTABLE) ||
            mode != (uw_tree_mode(origin->tree, path) ?: UW_MODE_FILE) ||
            strcmp(uw_path_name(path), checkout->rig->manager->settings) == 0)
            return NULL;
        uw_tree_put(edits, path, text);
    }
    return g_steal_pointer(&edits);
}

/* Gives `later` the story of both, and frees `earlier`, which may be NULL. */
static UwOutput *join(UwOutput *earlier, UwOutput *later)
{
    g_autoptr(UwOutput) first = earlier;
    if (first == NULL || later == NULL)
        return later;
    GByteArray *log = g_bytes_unref_to_array(g_steal_pointer(&first->log));
    g_byte_array_append(log, g_bytes_get_data(later->log, NULL), g_bytes_get_size(later->log));
    g_bytes_unref(later->log);
    later->log = g_byte_array_free_to_bytes(log);
    UW_EACH (const char, address, first->denied)
        uw_strings_add_once(later->denied, address);
    later->seconds += first->seconds;
    later->had_company |= first->had_company;
    return later;
}

static UwOutput *update_origin(UwCheckout *checkout, UwTree *edits, int seconds, GError **error)
{
    clear(checkout);
    checkout->is_update = true;
    UwRig *rig = checkout->rig;
    g_autoptr(UwLayer) input = uw_layer_new(rig->sandbox->scratch, edits, NULL, error);
    checkout->base =
        input ? uw_sandbox_stack(rig->sandbox, download_of(checkout->origin), error) : NULL;
    const UwJob write = {
        {"cp -R /upwright/input/. . && { find /upwright/input -type f -printf './%P\\0' | " GIT
         "add --pathspec-from-file=- --pathspec-file-nul; " GIT_COMMIT " --amend || true; }"},
        checkout->base,
        input,
    };
    if (checkout->base == NULL || !uw_sandbox_do(rig->sandbox, &write, "cannot write files", error))
        return NULL;
    UwOutput *output = NULL;
    UW_EACH (const char, script, rig->setup->update) {
        output = join(output,
                      uw_rig_fetch(rig, checkout->base, script, UW_REACH_SEALED, seconds, error));
        if (output == NULL || !uw_output_passed(output))
            break;
    }
    return output;
}

static UwOutput *fetch_afresh(UwCheckout *checkout, const char *script, UwReach reach, int seconds,
                              GError **error)
{
    if (!lay_out(checkout, error))
        return NULL;
    return uw_rig_fetch(checkout->rig, checkout->base, script, reach, seconds, error);
}

/* May be NULL. */
static GBytes *read_lockfile(const UwCheckout *checkout)
{
    const UwRig *rig = checkout->rig;
    g_autofree char *path = rig->manager->lockfile(checkout->tree, rig->workspace);
    return uw_tree_read(checkout->tree, path, UW_LOCKFILE_LIMIT, NULL);
}

static bool needs_build(const UwCheckout *checkout)
{
    const UwRig *rig = checkout->rig;
    g_autoptr(GBytes) lockfile = rig->manager->needs_build != NULL ? read_lockfile(checkout) : NULL;
    return lockfile == NULL ||
           rig->manager->needs_build(lockfile, download_of(checkout), rig->workspace->root);
}

/* An update that did nothing would have the old packages pass for the new ones. */
static bool is_as_locked(const UwCheckout *checkout)
{
    const UwRig *rig = checkout->rig;
    if (rig->manager->is_installed == NULL)
        return true;
    g_autoptr(GBytes) lockfile = read_lockfile(checkout);
    return lockfile != NULL &&
           rig->manager->is_installed(lockfile, checkout->base, rig->workspace->root);
}

/* Only a clean install's failure counts: a short cut that fails is not the repository's fault. */
static UwOutput *download(UwCheckout *checkout, int seconds, GError **error)
{
    g_autoptr(UwTree) edits = edits_since_origin(checkout);
    if (edits != NULL) {
        g_autoptr(UwOutput) output = update_origin(checkout, edits, seconds, error);
        if (output == NULL || (uw_output_passed(output) && is_as_locked(checkout)))
            return g_steal_pointer(&output);
    }
    return fetch_afresh(checkout, checkout->rig->setup->download, UW_REACH_SEALED, seconds, error);
}

/* The manager's own install, without credentials, has the last word over the `failed` steps. */
static UwOutput *install_whole(UwCheckout *checkout, UwOutput *failed, int seconds, GError **error)
{
    const UwRig *rig = checkout->rig;
    g_autoptr(UwOutput) steps = failed;
    UwOutput *whole =
        fetch_afresh(checkout, rig->setup->install, UW_REACH_REGISTRIES, seconds, error);
    /* With a private registry it may have failed for want of the credential alone. */
    if (whole != NULL && !uw_output_passed(whole) && rig->secrets->len > 0)
        return join(whole, g_steal_pointer(&steps));
    return whole;
}

static UwOutput *run_scripts(UwCheckout *checkout, const char *script, int seconds, GError **error)
{
    UwRig *rig = checkout->rig;
    if (checkout->built == NULL)
        checkout->built = uw_sandbox_stack(rig->sandbox, download_of(checkout), error);
    if (checkout->built == NULL)
        return NULL;
    return uw_rig_fetch(rig, checkout->built, script, UW_REACH_REGISTRIES, seconds, error);
}

/* In steps, so that credentials and scripts never meet. That is stricter than the manager's own
 * install, which may start another program to download, and forgives an optional package that does
 * not build. */
static UwOutput *install(UwCheckout *checkout, int seconds, GError **error)
{
    const UwSetup *setup = checkout->rig->setup;
    clear(checkout);
    uw_checkout_recall(checkout);
    UwOutput *output = download_of(checkout) != NULL
                           ? uw_output_new("The packages were downloaded earlier.\n")
                           : download(checkout, seconds, error);
    if (output == NULL)
        return NULL;
    if (uw_rig_failed_with(output, checkout->rig->manager->needs_unseal))
        return install_whole(checkout, output, seconds, error);
    if (!uw_output_passed(output))
        return output;
    if (checkout->base != NULL)
        keep_download(checkout);
    if (setup->build == NULL)
        return output;
    if (needs_build(checkout))
        output = join(output, run_scripts(checkout, setup->build, seconds, error));
    if (output == NULL || output->timed_out || output->limit != NULL)
        return output;
    if (output->exit != 0)
        return install_whole(checkout, output, seconds, error);
    return setup->prepare ? join(output, run_scripts(checkout, setup->prepare, seconds, error))
                          : output;
}

static void list_dirtied(UwCheckout *checkout)
{
    g_ptr_array_set_size(checkout->dirtied, 0);
    UW_EACH (const char, path, uw_tree_paths(checkout->tree)) {
        UwMode mode = uw_tree_mode(checkout->tree, path);
        if (mode != UW_MODE_FILE && mode != UW_MODE_EXECUTABLE)
            continue;
        g_autoptr(GBytes) was = uw_tree_read(checkout->tree, path, G_MAXSSIZE, NULL);
        g_autoptr(GBytes) is =
            was != NULL ? uw_checkout_read(checkout, path, g_bytes_get_size(was), NULL) : NULL;
        if (is == NULL || !g_bytes_equal(was, is))
            g_ptr_array_add(checkout->dirtied, g_strdup(path));
    }
}

UwOutput *uw_checkout_install(UwCheckout *checkout, const char *script, int timeout_seconds,
                              GError **error)
{
    UwOutput *output =
        script != NULL ? fetch_afresh(checkout, script, UW_REACH_REGISTRIES, timeout_seconds, error)
                       : install(checkout, timeout_seconds, error);
    if (output != NULL)
        list_dirtied(checkout);
    return output;
}

UwOutput *uw_checkout_run(UwCheckout *checkout, const UwCommand *command, GError **error)
{
    const UwLayer *below = top(checkout, error);
    if (below != NULL && checkout->checked == NULL)
        checkout->checked = uw_sandbox_stack(checkout->rig->sandbox, below, error);
    if (checkout->checked == NULL)
        return NULL;
    return uw_rig_run(checkout->rig, checkout->checked, command, UW_REACH_NOTHING, error);
}

bool uw_checkout_reset(UwCheckout *checkout, G_GNUC_UNUSED GError **error)
{
    g_clear_pointer(&checkout->checked, uw_layer_free);
    return true;
}

GBytes *uw_checkout_read(UwCheckout *checkout, const char *path, size_t limit, GError **error)
{
    const UwLayer *layer = top(checkout, error);
    return layer != NULL ? uw_layer_read(layer, path, limit, error) : NULL;
}

const GPtrArray *uw_checkout_dirtied(const UwCheckout *checkout)
{
    return checkout->dirtied;
}

bool uw_checkout_is_update(const UwCheckout *checkout)
{
    return checkout->is_update;
}

const char *uw_checkout_install_command(const UwCheckout *checkout)
{
    return checkout->rig->setup->install;
}

const GPtrArray *uw_checkout_tools(const UwCheckout *checkout)
{
    return checkout->rig->setup->tools;
}

const GPtrArray *uw_checkout_notes(const UwCheckout *checkout)
{
    return checkout->rig->setup->notes;
}

void uw_checkout_free(UwCheckout *checkout)
{
    clear(checkout);
    g_clear_pointer(&checkout->download, uw_layer_free);
    uw_shelved_free(checkout->shelved);
    uw_rig_free(checkout->rig);
    g_free(checkout->digest);
    uw_tree_unref(checkout->tree);
    g_ptr_array_unref(checkout->dirtied);
    g_free(checkout);
}
