#include "ecosystems/pypi/user.h"

#include "core/syntax/toml.h"
#include "ecosystems/pypi/ini.h"
#include "ecosystems/pypi/settings.h"

#include <stddef.h>
#include <string.h>

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

static bool is_on(const char *value)
{
    g_autofree char *lower = g_ascii_strdown(value != NULL ? value : "", -1);
    return g_strv_contains(UW_STRV("1", "true", "yes", "on"), lower);
}

/* The caller owns it. */
static char *config_path(const char *relative)
{
    const char *folder = variable("XDG_CONFIG_HOME");
    return folder != NULL ? g_build_filename(folder, relative, NULL)
                          : g_build_filename(g_get_home_dir(), ".config", relative, NULL);
}

/* Adds `relative` in each of the system's folders of settings. */
static void add_system_paths(GPtrArray *paths, const char *relative)
{
    const char *folders = variable("XDG_CONFIG_DIRS");
    g_auto(GStrv) each = g_strsplit(folders != NULL ? folders : "/etc/xdg", ":", -1);
    for (char **folder = each; *folder != NULL; folder++)
        g_ptr_array_add(paths, g_build_filename(*folder, relative, NULL));
}

static char *account_name(const char *name)
{
    char *upper = g_ascii_strup(name, -1);
    return g_strcanon(upper, G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

const UwPypiAccount *uw_pypi_user_account(const UwPypiUser *user, const char *name)
{
    g_autofree char *wanted = name != NULL ? account_name(name) : NULL;
    UW_EACH (const UwPypiAccount, account, wanted != NULL ? user->accounts : NULL)
        if (g_strcmp0(account->name, wanted) == 0)
            return account;
    return NULL;
}

#define FIELD(name) offsetof(UwPypiAccount, name)

/* The first value that a field is given stays. Without a name, it makes a new account. */
static void set_field(UwPypiUser *user, const char *name, size_t field, const char *value)
{
    if (value == NULL)
        return;
    UwPypiReader *reader = user->files->reader;
    UwPypiAccount *account = (UwPypiAccount *)uw_pypi_user_account(user, name);
    if (account == NULL) {
        g_autofree char *spelt = name != NULL ? account_name(name) : NULL;
        account = g_new0(UwPypiAccount, 1);
        account->name = uw_pypi_keep(reader, spelt);
        g_ptr_array_add(user->accounts, account);
    }
    if (G_STRUCT_MEMBER(const char *, account, field) == NULL)
        G_STRUCT_MEMBER(const char *, account, field) = uw_pypi_keep(reader, value);
}

/* Reads every variable called `prefix` NAME `suffix`. */
static void read_account_variables(UwPypiUser *user, const char *prefix, const char *suffix,
                                   size_t field)
{
    g_auto(GStrv) keys = g_listenv();
    for (char **key = keys; *key != NULL; key++) {
        if (!g_str_has_prefix(*key, prefix) || !g_str_has_suffix(*key + strlen(prefix), suffix))
            continue;
        const char *start = *key + strlen(prefix);
        g_autofree char *name = g_strndup(start, strlen(start) - strlen(suffix));
        set_field(user, name, field, variable(*key));
    }
}

static void read_index_variable(UwPypiUser *user, const char *key, const char *name,
                                UwPypiIndexRole role)
{
    UwPypiFile file = {user->variables, key};
    if (name == NULL)
        uw_pypi_add_indexes(&file, variable(key), role);
    else if (variable(key) != NULL)
        uw_pypi_add_index(&file, 0, name, variable(key), role);
}

static void read_age_variable(UwPypiUser *user, const char *key)
{
    uw_pypi_set_age(&(UwPypiFile){user->variables, key}, 0, variable(key));
}

typedef void (*ReadFunc)(UwPypiUser *user, UwPypiFile *file, const UwNode *root);

static void read_toml(UwPypiUser *user, const char *path, ReadFunc read)
{
    g_auto(UwPypiFile) file = {0};
    g_autoptr(UwDocument) document = uw_pypi_file_load(&file, user->files, path, uw_toml_read);
    if (document != NULL)
        read(user, &file, document->root);
}

/* A later one overrides an earlier one. */
static GPtrArray *pip_paths(void)
{
    GPtrArray *paths = uw_strings_new();
    const char *chosen = variable("PIP_CONFIG_FILE");
    if (g_strcmp0(chosen, "/dev/null") == 0)
        return paths;
    add_system_paths(paths, "pip/pip.conf");
    g_ptr_array_add(paths, g_strdup("/etc/pip.conf"));
    if (chosen == NULL || !g_file_test(chosen, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(paths, g_build_filename(g_get_home_dir(), ".pip/pip.conf", NULL));
        g_ptr_array_add(paths, config_path("pip/pip.conf"));
    }
    const char *prefix =
        variable("VIRTUAL_ENV") ? variable("VIRTUAL_ENV") : variable("CONDA_PREFIX");
    if (prefix != NULL)
        g_ptr_array_add(paths, g_build_filename(prefix, "pip.conf", NULL));
    if (chosen != NULL)
        g_ptr_array_add(paths, g_strdup(chosen));
    return paths;
}

/* A variable beats the [install] of any file, which beats any [global]. Sets `file->path`. */
static const char *pip_setting(const GPtrArray *paths, const GPtrArray *documents, const char *key,
                               UwPypiFile *file)
{
    g_autofree char *upper = account_name(key), *name = g_strconcat("PIP_", upper, NULL);
    file->path = uw_pypi_keep(file->project->reader, name);
    const char *value = variable(name);
    for (const char *const *section = UW_STRV("install", "global"); *section != NULL; section++)
        for (unsigned i = documents->len; value == NULL && i-- > 0;) {
            const UwDocument *document = documents->pdata[i];
            value = uw_node_text(uw_node_at(document->root, *section, key));
            file->path = paths->pdata[i];
        }
    return value;
}

static void read_pip(UwPypiUser *user)
{
    g_autoptr(GPtrArray) candidates = pip_paths(), paths = g_ptr_array_new();
    g_autoptr(GPtrArray) documents =
        g_ptr_array_new_with_free_func((GDestroyNotify)uw_document_free);
    UW_EACH (char, path, candidates) {
        g_auto(UwPypiFile) file = {0};
        UwDocument *document = uw_pypi_file_load(&file, user->files, path, uw_pypi_ini_read);
        if (document != NULL) {
            g_ptr_array_add(paths, path);
            g_ptr_array_add(documents, document);
        }
    }
    UwPypiFile file = {user->files};
    uw_pypi_add_indexes(&file, pip_setting(paths, documents, "index_url", &file),
                        UW_PYPI_INDEX_MAIN);
    uw_pypi_add_indexes(&file, pip_setting(paths, documents, "extra_index_url", &file),
                        UW_PYPI_INDEX_EXTRA);
    uw_pypi_set_age(&file, 0, pip_setting(paths, documents, "uploaded_prior_to", &file));
    user->files->settings.no_index = is_on(pip_setting(paths, documents, "no_index", &file));
    user->ca_file = uw_pypi_keep(user->files->reader, pip_setting(paths, documents, "cert", &file));
}

static void read_pipenv(UwPypiUser *user)
{
    read_pip(user);
    read_index_variable(user, "PIPENV_PYPI_MIRROR", "pypi", UW_PYPI_INDEX_MAIN);
}

static void read_uv_file(G_GNUC_UNUSED UwPypiUser *user, UwPypiFile *file, const UwNode *root)
{
    uw_pypi_read_uv_settings(file, root);
}

static void read_uv(UwPypiUser *user)
{
    read_index_variable(user, "UV_INDEX", NULL, UW_PYPI_INDEX_EXTRA);
    read_index_variable(user, "UV_EXTRA_INDEX_URL", NULL, UW_PYPI_INDEX_EXTRA);
    read_index_variable(user, "UV_DEFAULT_INDEX", NULL, UW_PYPI_INDEX_MAIN);
    read_index_variable(user, "UV_INDEX_URL", NULL, UW_PYPI_INDEX_MAIN);
    read_age_variable(user, "UV_EXCLUDE_NEWER");
    uw_pypi_set_strategy(user->variables, variable("UV_INDEX_STRATEGY"));
    read_account_variables(user, "UV_INDEX_", "_USERNAME", FIELD(username));
    read_account_variables(user, "UV_INDEX_", "_PASSWORD", FIELD(password));
    user->ca_file = uw_pypi_keep(user->files->reader, variable("SSL_CERT_FILE"));
    g_autoptr(GPtrArray) paths = uw_strings_new();
    if (variable("UV_CONFIG_FILE") != NULL) {
        g_ptr_array_add(paths, g_strdup(variable("UV_CONFIG_FILE")));
    } else if (!is_on(variable("UV_NO_CONFIG"))) {
        g_ptr_array_add(paths, config_path("uv/uv.toml"));
        add_system_paths(paths, "uv/uv.toml");
        g_ptr_array_add(paths, g_strdup("/etc/uv/uv.toml"));
    }
    UW_EACH (const char, path, paths)
        read_toml(user, path, read_uv_file);
}

static void read_login(UwPypiUser *user, const char *name, const UwNode *table)
{
    set_field(user, name, FIELD(username), uw_node_get_text(table, "username"));
    set_field(user, name, FIELD(password), uw_node_get_text(table, "password"));
}

static void read_poetry_file(UwPypiUser *user, UwPypiFile *file, const UwNode *root)
{
    uw_pypi_read_poetry_settings(file, root);
    UW_NODE_EACH (table, uw_node_get(root, "repositories"))
        set_field(user, table->key, FIELD(url), uw_node_get_text(table, "url"));
    UW_NODE_EACH (table, uw_node_get(root, "http-basic"))
        read_login(user, table->key, table);
    UW_NODE_EACH (table, uw_node_get(root, "certificates"))
        set_field(user, table->key, FIELD(ca_file), uw_node_get_text(table, "cert"));
}

static void read_poetry(UwPypiUser *user)
{
    read_age_variable(user, "POETRY_SOLVER_MIN_RELEASE_AGE");
    read_account_variables(user, "POETRY_REPOSITORIES_", "_URL", FIELD(url));
    read_account_variables(user, "POETRY_HTTP_BASIC_", "_USERNAME", FIELD(username));
    read_account_variables(user, "POETRY_HTTP_BASIC_", "_PASSWORD", FIELD(password));
    read_account_variables(user, "POETRY_CERTIFICATES_", "_CERT", FIELD(ca_file));
    const char *chosen = variable("POETRY_CONFIG_DIR");
    g_autofree char *folder = chosen != NULL ? g_strdup(chosen) : config_path("pypoetry");
    for (const char *const *name = UW_STRV("auth.toml", "config.toml"); *name != NULL; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        read_toml(user, path, read_poetry_file);
    }
}

static void read_pdm_file(UwPypiUser *user, UwPypiFile *file, const UwNode *root)
{
    uw_pypi_read_pdm_settings(file, root);
    const UwNode *sources = uw_node_get(root, "pypi");
    read_login(user, "pypi", sources);
    user->ca_file = uw_pypi_keep(user->files->reader, uw_node_get_text(sources, "ca_certs"));
    UW_NODE_EACH (source, sources) {
        read_login(user, source->key, source);
        set_field(user, source->key, FIELD(ca_file), uw_node_get_text(source, "ca_certs"));
    }
}

static void read_pdm(UwPypiUser *user)
{
    read_index_variable(user, "PDM_PYPI_URL", "pypi", UW_PYPI_INDEX_MAIN);
    set_field(user, "pypi", FIELD(username), variable("PDM_PYPI_USERNAME"));
    set_field(user, "pypi", FIELD(password), variable("PDM_PYPI_PASSWORD"));
    const char *chosen = variable("PDM_CONFIG_FILE");
    g_autofree char *path = chosen != NULL ? g_strdup(chosen) : config_path("pdm/config.toml");
    read_toml(user, path, read_pdm_file);
}

static UwPypiProject *layer_new(UwPypiReader *reader)
{
    UwPypiProject *layer = uw_pypi_project_new(reader, ".");
    layer->is_user = true;
    return layer;
}

static void tie_accounts(UwPypiUser *user, const GPtrArray *indexes)
{
    UW_EACH (const UwPypiIndex, index, indexes)
        set_field(user, index->name, FIELD(url), index->url);
}

const UwPypiUser *uw_pypi_user_of(UwPypiReader *reader, const char *manager)
{
    static const struct {
        const char *manager;
        void (*read)(UwPypiUser *user);
    } readers[] = {
        {"uv", read_uv},   {"poetry", read_poetry}, {"pipenv", read_pipenv},
        {"pdm", read_pdm}, {"pip", read_pip},
    };
    size_t row = 0;
    while (row + 1 < G_N_ELEMENTS(readers) && strcmp(manager, readers[row].manager) != 0)
        row++;
    UwPypiUser *user = g_hash_table_lookup(reader->users, readers[row].manager);
    if (user != NULL)
        return user;
    user = g_new(UwPypiUser, 1);
    *user = (UwPypiUser){
        .variables = layer_new(reader),
        .files = layer_new(reader),
        .accounts = g_ptr_array_new_with_free_func(g_free),
    };
    g_hash_table_insert(reader->users, (void *)readers[row].manager, user);
    readers[row].read(user);
    tie_accounts(user, user->variables->settings.indexes);
    tie_accounts(user, user->files->settings.indexes);
    if (user->ca_file == NULL && readers[row].read != read_uv)
        user->ca_file = uw_pypi_keep(reader, variable("REQUESTS_CA_BUNDLE"));
    return user;
}

void uw_pypi_user_free(UwPypiUser *user)
{
    g_ptr_array_unref(user->accounts);
    g_free(user);
}
