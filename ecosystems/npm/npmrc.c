#include "ecosystems/npm/npmrc.h"

#include "core/base/files.h"
#include "core/base/path.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

static void free_setting(void *data)
{
    UwNpmrcSetting *setting = data;
    g_free(setting->key);
    g_free(setting->value);
    g_free(setting);
}

UwNpmrc *uw_npmrc_new(void)
{
    UwNpmrc *npmrc = g_new(UwNpmrc, 1);
    npmrc->settings = g_ptr_array_new_with_free_func(free_setting);
    npmrc->winners = g_hash_table_new(g_str_hash, g_str_equal);
    return npmrc;
}

void uw_npmrc_free(UwNpmrc *npmrc)
{
    g_hash_table_unref(npmrc->winners);
    g_ptr_array_unref(npmrc->settings);
    g_free(npmrc);
}

/* What `${inside}` stands for: NAME, npm's NAME?, or Yarn's NAME-FALLBACK and NAME:-FALLBACK. A
 * project's file sees no variable. NULL leaves it as it is written. */
static const char *variable_value(const char *inside, UwNpmrcLayer layer)
{
    size_t length = strcspn(inside, "?:-");
    g_autofree char *name = g_strndup(inside, length);
    const char *value = layer != UW_NPMRC_PROJECT ? g_getenv(name) : NULL;
    const char *suffix = inside + length;
    if (g_str_has_prefix(suffix, ":-"))
        return value != NULL && *value != '\0' ? value : suffix + 2;
    return value == NULL && (*suffix == '-' || *suffix == '?') ? suffix + 1 : value;
}

char *uw_npmrc_expand(const char *text, UwNpmrcLayer layer)
{
    GString *out = g_string_new(NULL);
    while (*text != '\0') {
        size_t end = text[0] == '$' && text[1] == '{' ? 2 + strcspn(text + 2, "${}") : 0;
        g_autofree char *inside = end > 0 && text[end] == '}' ? g_strndup(text + 2, end - 2) : NULL;
        const char *value = inside != NULL ? variable_value(inside, layer) : NULL;
        if (value != NULL) {
            g_string_append(out, value);
            text += end + 1;
        } else {
            g_string_append_c(out, *text++);
        }
    }
    return g_string_free(out, false);
}

void uw_npmrc_set(UwNpmrc *npmrc, UwNpmrcLayer layer, const char *key, const char *value)
{
    if (value == NULL)
        return;
    UwNpmrcSetting *setting = g_new(UwNpmrcSetting, 1);
    *setting = (UwNpmrcSetting){layer, uw_npmrc_expand(key, layer), uw_npmrc_expand(value, layer)};
    g_ptr_array_add(npmrc->settings, setting);
    const UwNpmrcSetting *rival = g_hash_table_lookup(npmrc->winners, setting->key);
    if (rival == NULL || rival->layer <= layer)
        g_hash_table_replace(npmrc->winners, setting->key, setting);
}

const char *uw_npmrc_get(const UwNpmrc *npmrc, const char *key)
{
    const UwNpmrcSetting *setting = g_hash_table_lookup(npmrc->winners, key);
    return setting != NULL ? setting->value : NULL;
}

const UwNpmrcSetting *uw_npmrc_choose(const UwNpmrc *user, const UwNpmrc *project, const char *key)
{
    const UwNpmrcSetting *theirs = g_hash_table_lookup(user->winners, key);
    const UwNpmrcSetting *local = g_hash_table_lookup(project->winners, key);
    return local != NULL && (theirs == NULL || theirs->layer < local->layer) ? local : theirs;
}

/* One side of an INI line: quoted, or else up to a comment that no backslash escapes. */
static char *unquote(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length >= 2 && (*text == '"' || *text == '\'') && text[length - 1] == *text) {
        text[length - 1] = '\0';
        return *text == '"' && !g_str_has_suffix(text, "\\") ? g_strcompress(text + 1)
                                                             : g_strdup(text + 1);
    }
    GString *out = g_string_new(NULL);
    for (; *text != '\0' && *text != ';' && *text != '#'; text++) {
        if (text[0] == '\\' && text[1] != '\0' && strchr(";#\\", text[1]) != NULL)
            text++;
        g_string_append_c(out, *text);
    }
    return g_strchomp(g_string_free(out, false));
}

bool uw_npmrc_parse(UwNpmrc *npmrc, UwNpmrcLayer layer, GBytes *text, GError **error)
{
    g_autofree char *copy = uw_text_dup(text);
    if (strlen(copy) != g_bytes_get_size(text))
        return uw_fail(error, UW_ERROR_MALFORMED, "save it as UTF-8", "it looks like UTF-16");
    char *rest = copy + uw_text_mark_length(text);
    for (char *line = strsep(&rest, "\r\n"); line != NULL; line = strsep(&rest, "\r\n")) {
        if (*g_strchug(line) == '[')
            break; /* npm takes no setting from a section */
        g_autofree char *key = unquote(strsep(&line, "="));
        g_autofree char *value = line != NULL ? unquote(line) : g_strdup("true");
        if (*key != '\0')
            uw_npmrc_set(npmrc, layer, key, value);
    }
    return true;
}

static void add_environment(UwNpmrc *npmrc)
{
    static const char prefix[] = "npm_config_";
    g_auto(GStrv) names = g_listenv();
    size_t length = strlen(prefix);
    for (char **name = names; *name != NULL; name++) {
        const char *value = g_getenv(*name);
        if (g_ascii_strncasecmp(*name, prefix, length) != 0 || (*name)[length] == '\0' ||
            value == NULL || *value == '\0')
            continue;
        const char *spelt = *name + length;
        g_autofree char *key = *spelt == '/' ? g_strdup(spelt) : g_ascii_strdown(spelt, -1);
        if (*spelt != '/')
            g_strdelimit(key + 1, "_", '-');
        uw_npmrc_set(npmrc, UW_NPMRC_ENVIRONMENT, key, value);
    }
}

GBytes *uw_npmrc_load(UwTree *tree, const char *path, UwGaps *gaps)
{
    g_autoptr(GError) error = NULL;
    if (tree == NULL && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL; /* /dev/null is the usual way to say "no file" */
    GBytes *text = tree != NULL ? uw_tree_read(tree, path, UW_NPMRC_LIMIT, &error)
                                : uw_file_read(path, UW_NPMRC_LIMIT, &error);
    if (text == NULL && gaps != NULL && !uw_error_is(error, UW_ERROR_MISSING))
        uw_gaps_add_error(gaps, path, error);
    return text;
}

static void add_file(UwNpmrc *npmrc, UwNpmrcLayer layer, UwTree *tree, const char *path,
                     UwGaps *gaps)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = path != NULL ? uw_npmrc_load(tree, path, gaps) : NULL;
    if (text != NULL && !uw_npmrc_parse(npmrc, layer, text, &error) && gaps != NULL)
        uw_gaps_add_error(gaps, path, error);
}

static char *expand_home(const char *path)
{
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                        : g_strdup(path);
}

/* PREFIX/etc/npmrc, where the prefix is by default the folder that Node.js is installed in. */
static char *global_path(const UwNpmrc *npmrc)
{
    const char *named = uw_npmrc_get(npmrc, "globalconfig");
    if (named != NULL)
        return expand_home(named);
    const char *prefix = uw_npmrc_get(npmrc, "prefix");
    if (prefix != NULL) {
        g_autofree char *folder = expand_home(prefix);
        return g_build_filename(folder, "etc", "npmrc", NULL);
    }
    g_autofree char *node = g_find_program_in_path("node");
    g_autofree char *real = node != NULL ? realpath(node, NULL) : NULL;
    if (real == NULL)
        return NULL;
    /* Distributions move the file to /etc. */
    if (strcmp(real, "/usr/bin/node") == 0 && !g_file_test("/usr/etc/npmrc", G_FILE_TEST_EXISTS))
        return g_strdup("/etc/npmrc");
    return g_canonicalize_filename("../../etc/npmrc", real);
}

UwNpmrc *uw_npmrc_read_user(UwGaps *gaps)
{
    UwNpmrc *npmrc = uw_npmrc_new();
    add_environment(npmrc);
    const char *named = uw_npmrc_get(npmrc, "userconfig");
    g_autofree char *user = expand_home(named != NULL ? named : "~/.npmrc");
    add_file(npmrc, UW_NPMRC_USER, NULL, user, gaps);
    g_autofree char *global = global_path(npmrc);
    add_file(npmrc, UW_NPMRC_GLOBAL, NULL, global, gaps);
    return npmrc;
}

UwNpmrc *uw_npmrc_read_project(UwTree *tree, const char *folder, UwGaps *gaps)
{
    UwNpmrc *npmrc = uw_npmrc_new();
    g_autofree char *path = uw_path_join(folder, ".npmrc");
    add_file(npmrc, UW_NPMRC_PROJECT, tree, path, gaps);
    return npmrc;
}
