#include "ecosystems/npm/managers/common.h"

#include "core/base/clock.h"
#include "core/base/path.h"
#include "core/base/url.h"
#include "core/syntax/yaml.h"
#include "ecosystems/npm/settings.h"

#include <string.h>

#define MOST_VARIABLES 100

UwNpmLayers uw_npm_layers_read(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(UwGaps) told = uw_gaps_new(); /* by the inventory */
    return (UwNpmLayers){
        uw_npm_settings_of_user(workspace->manager, told),
        uw_npm_settings_of_project(workspace->manager, tree, workspace->root, told)};
}

const char *uw_npm_layers_get(const UwNpmLayers *layers, const char *key)
{
    const UwNpmrcSetting *setting = uw_npmrc_choose(layers->user, layers->project, key);
    return setting != NULL ? setting->value : NULL;
}

void uw_npm_layers_clear(UwNpmLayers *layers)
{
    uw_npmrc_free(layers->user);
    uw_npmrc_free(layers->project);
}

GPtrArray *uw_npm_settings_paths(UwTree *tree, const UwWorkspace *workspace, const char *name)
{
    GPtrArray *paths = uw_strings_new();
    for (g_autofree char *folder = g_strdup(workspace->root); folder != NULL;) {
        g_autofree char *path = uw_path_join(folder, name);
        if (uw_tree_mode(tree, path) != UW_MODE_ABSENT)
            g_ptr_array_add(paths, g_steal_pointer(&path));
        g_autofree char *below = g_steal_pointer(&folder);
        folder = strcmp(below, ".") != 0 ? g_path_get_dirname(below) : NULL;
    }
    return paths;
}

void uw_npm_unseal(UwSetup *setup, const char *format, ...)
{
    if (setup->unsealed_because != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    setup->unsealed_because = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void uw_npm_cover(UwSetup *setup, UwTree *tree, const char *path, const char *text)
{
    /* A mount would follow it. */
    if (uw_tree_mode(tree, path) == UW_MODE_LINK)
        uw_npm_unseal(setup, "%s is a symbolic link", path);
    else
        g_hash_table_insert(setup->sealed_files, g_build_filename(UW_SANDBOX_TREE, path, NULL),
                            uw_text_bytes(text));
}

void uw_npm_blank_variables(UwSetup *setup, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new("\\$\\{(?!(?:PATH|HOME|USER|SHELL|LANG|TZ|CI|PWD|(?i:\\w*"
                                          "proxy|yarn_\\w*))\\})(\\w{1,99})\\}",
                                          G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex, text, 0, &match);
    for (int i = 0; i < MOST_VARIABLES && g_match_info_matches(match); i++) {
        g_ptr_array_insert(setup->environment, 0,
                           g_match_info_expand_references(match, "\\1=", NULL));
        g_match_info_next(match, NULL);
    }
}

void uw_npm_cover_all(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace, const char *name,
                      const char *text)
{
    g_autoptr(GPtrArray) paths = uw_npm_settings_paths(tree, workspace, name);
    UW_EACH (const char, path, paths) {
        g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_NPMRC_LIMIT, NULL);
        g_autofree char *own = bytes != NULL ? uw_text_dup(bytes) : NULL;
        uw_npm_blank_variables(setup, own ?: "");
        uw_npm_cover(setup, tree, path, text);
    }
}

static bool is_known(const char *url, const UwNpmrc *user, const GPtrArray *registries)
{
    g_autofree char *origin = uw_url_origin(url);
    g_autoptr(GPtrArray) known = uw_strings_new();
    UW_EACH (const UwNpmrcSetting, setting, user->settings)
        if (g_str_has_suffix(setting->key, "registry"))
            g_ptr_array_add(known, uw_url_origin(setting->value) ?: g_strdup(""));
    UW_EACH (const UwRegistry, registry, registries)
        if (registry->authorization != NULL)
            g_ptr_array_add(known, uw_url_origin(registry->url));
    return origin == NULL || uw_strings_has(known, origin);
}

void uw_npm_unseal_for_strangers(UwSetup *setup, const UwNpmLayers *layers,
                                 const GPtrArray *registries)
{
    bool has_login = false;
    UW_EACH (const UwRegistry, registry, registries)
        has_login |= registry->authorization != NULL;
    UW_EACH (const UwNpmrcSetting, setting, has_login ? layers->project->settings : NULL)
        if (g_str_has_suffix(setting->key, "registry") &&
            !is_known(setting->value, layers->user, registries))
            uw_npm_unseal(setup, "the project's `%s` is a registry that your settings do not name",
                          setting->key);
}

void uw_npm_name_registry(UwSetup *setup, const GPtrArray *registries, const char *variable)
{
    const UwRegistry *general = uw_each_at(registries, 0);
    if (general != NULL)
        g_ptr_array_add(setup->environment, g_strconcat(variable, "=", general->url, NULL));
}

gint64 uw_npm_age(const UwResolving *resolving, gint64 unit)
{
    return MAX(uw_clock_now() - resolving->before, 0) / unit;
}

GBytes *uw_npm_keep_endings(const UwResolving *resolving, GBytes *written)
{
    if (resolving->original == NULL || resolving->is_draft)
        return g_bytes_ref(written);
    g_autofree char *old = uw_text_dup(resolving->original);
    g_autofree char *new = uw_text_dup(written);
    const char *newline = strstr(old, "\r\n") != NULL ? "\r\n" : "\n";
    GString *out = g_string_new_len(old, (gssize)uw_text_mark_length(resolving->original));
    for (const char *at = new + uw_text_mark_length(written); *at != '\0'; at++) {
        if (*at == '\n')
            g_string_append(out, newline);
        else if (*at != '\r')
            g_string_append_c(out, *at);
    }
    return g_string_free_to_bytes(out);
}

UwDocument *uw_npm_read_yaml(UwTree *tree, const char *path)
{
    g_autoptr(GBytes) text = uw_tree_has(tree, path)
                                 ? uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL)
                                 : uw_text_bytes("");
    return text != NULL ? uw_yaml_read(text, NULL) : NULL;
}
