#include "ecosystems/pypi/manager_settings.h"

#include "core/base/json.h"
#include "core/base/url.h"
#include "ecosystems/pypi/requirement.h"
#include "ecosystems/pypi/user.h"

#include <string.h>

#define CA_FILE "/upwright/python/ca.pem"
#define PDM_FILE "/upwright/python/pdm.toml"
#define SYSTEM_CA_FILE "/etc/ssl/certs/ca-certificates.crt"

/* No manager may ask a question, fetch a Python or look for a newer self. */
static const char *const fixed[] = {
    "NO_COLOR=1",
    "PIP_DISABLE_PIP_VERSION_CHECK=1",
    "PIP_NO_INPUT=1",
    "PIP_PROGRESS_BAR=off",
    "UV_PYTHON_DOWNLOADS=never",
    "UV_LINK_MODE=copy",
    "UV_NO_WRAP=1",
    "POETRY_NO_INTERACTION=1",
    "POETRY_KEYRING_ENABLED=false",
    "PDM_CHECK_UPDATE=false",
    "PDM_IGNORE_SAVED_PYTHON=1",
    "PIPENV_VERBOSITY=-1",
    "PIPENV_NOSPIN=1",
};

/* These decide what is locked, and hold no secret. */
static const char *const harmless[] = {
    "UV_EXCLUDE_NEWER",
    "UV_INDEX_STRATEGY",
    "UV_PRERELEASE",
    "UV_RESOLUTION",
};

static void set(UwSetup *setup, const char *name, const char *value)
{
    if (value != NULL && *value != '\0')
        g_ptr_array_add(setup->environment, g_strconcat(name, "=", value, NULL));
}

static void add_line(GString *toml, const char *key, const char *value)
{
    g_autoptr(json_t) string = uw_json_string(value);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    if (value != NULL)
        g_string_append_printf(toml, "%s = %s\n", key, quoted);
}

/* Every manager builds source archives with pip or with its like, so each gets these. */
static void pass_to_pip(UwSetup *setup, const UwWorkspace *workspace, const GPtrArray *registries)
{
    unsigned main = 0;
    for (unsigned i = registries->len; i-- > 0;)
        if (((const UwSource *)workspace->sources->pdata[i])->kind != UW_SOURCE_NAMED)
            main = i;
    g_autoptr(GString) file = g_string_new("[global]\nextra-index-url =");
    g_autofree char *index = NULL;
    for (unsigned i = 0; i < registries->len; i++) {
        g_autofree char *url =
            uw_gates_inward(setup->gates, ((const UwRegistry *)registries->pdata[i])->url);
        if (i == main)
            index = g_steal_pointer(&url);
        else
            g_string_append_printf(file, " %s", url);
    }
    g_string_append_printf(file, "\n%s%s\n", index ? "index-url = " : "no-index = 1", index ?: "");
    uw_setup_add_file(setup, "/etc/pip.conf", file->str);
}

/* A variable outranks the project's settings, and a file does not. */
static void pass_to_uv(UwSetup *setup, const UwPypiUser *user)
{
    g_autoptr(GString) extras = g_string_new(NULL);
    g_autofree char *main = NULL;
    UW_EACH (const UwPypiIndex, index, user->variables->settings.indexes) {
        g_autofree char *url = uw_gates_inward(setup->gates, index->url);
        if (url != NULL && index->role == UW_PYPI_INDEX_MAIN && main == NULL)
            main = g_steal_pointer(&url);
        else if (url != NULL && index->role == UW_PYPI_INDEX_EXTRA)
            g_string_append_printf(extras, "%s%s%s ", index->name ?: "", index->name ? "=" : "",
                                   url);
    }
    set(setup, "UV_DEFAULT_INDEX", main);
    set(setup, "UV_INDEX", g_strchomp(extras->str));
    g_autoptr(GString) file = g_string_new(NULL);
    UW_EACH (const UwPypiIndex, index, user->files->settings.indexes) {
        g_autofree char *url = uw_gates_inward(setup->gates, index->url);
        if (url == NULL)
            continue;
        g_string_append_printf(file, "[[index]]\ndefault = %s\nexplicit = %s\n",
                               index->role == UW_PYPI_INDEX_MAIN ? "true" : "false",
                               index->role == UW_PYPI_INDEX_EXPLICIT ? "true" : "false");
        add_line(file, "name", index->name);
        add_line(file, "url", url);
    }
    uw_setup_add_file(setup, "/etc/uv/uv.toml", file->str);
}

static void pass_to_pdm(UwSetup *setup, const UwPypiUser *user)
{
    g_autoptr(GString) file = g_string_new("[pypi]\n");
    UW_EACH (const UwPypiIndex, index, user->files->settings.indexes) {
        g_autofree char *url = uw_url_strip_credentials(index->url, NULL);
        const char *name = index->name ?: "pypi";
        g_autofree char *key = strcmp(name, "pypi") ? g_strconcat(name, ".url", NULL) : NULL;
        if (uw_pypi_is_name(name))
            add_line(file, key ?: "url", url);
    }
    uw_setup_add_file(setup, PDM_FILE, file->str);
    set(setup, "PDM_CONFIG_FILE", PDM_FILE);
}

/* The variable that replaces the index called `pypi`. */
static void pass_mirror(UwSetup *setup, const char *name)
{
    g_autofree char *url = uw_url_strip_credentials(g_getenv(name), NULL);
    set(setup, name, url);
}

static void pass_indexes(UwSetup *setup)
{
    g_autoptr(UwGaps) reported = uw_gaps_new(); /* by the inventory already */
    const UwReading reading = {.gaps = reported};
    g_auto(UwPypiReader) reader = uw_pypi_reader_start(&reading);
    pass_to_uv(setup, uw_pypi_user_of(&reader, "uv"));
    pass_to_pdm(setup, uw_pypi_user_of(&reader, "pdm"));
    pass_mirror(setup, "PDM_PYPI_URL");
    pass_mirror(setup, "PIPENV_PYPI_MIRROR");
}

/* One bundle for all, since each manager has a variable and built-in authorities of its own. */
static bool pass_authorities(UwSetup *setup, const GPtrArray *registries, GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    g_autoptr(GPtrArray) files = uw_strings_new();
    UW_EACH (const UwRegistry, registry, registries)
        if (registry->ca_file != NULL && strcmp(registry->ca_file, SYSTEM_CA_FILE) != 0)
            uw_strings_add_once(files, registry->ca_file);
    UW_EACH (const char, file, files)
        if (!uw_certificates_append(all, file, error))
            return false;
    uw_certificates_append(all, g_getenv("SSL_CERT_FILE"), NULL);
    uw_certificates_append(all, SYSTEM_CA_FILE, NULL);
    if (all->len == 0)
        return true;
    uw_setup_add_file(setup, CA_FILE, all->str);
    for (const char *const *name = UW_STRV("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT");
         *name != NULL; name++)
        set(setup, *name, CA_FILE);
    return true;
}

bool uw_pypi_pass_settings(UwSetup *setup, const UwWorkspace *workspace,
                           const GPtrArray *registries, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(setup->environment, g_strdup(fixed[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        set(setup, harmless[i], g_getenv(harmless[i]));
    pass_to_pip(setup, workspace, registries);
    pass_indexes(setup);
    uw_setup_use_proxy_variables(setup);
    return pass_authorities(setup, registries, error);
}
