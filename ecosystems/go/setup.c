#include "ecosystems/go/setup.h"

#include "core/base/embedded.h"
#include "core/base/process.h"
#include "core/base/url.h"
#include "core/sandbox/command.h"
#include "core/sandbox/system.h"
#include "ecosystems/go/module.h"
#include "ecosystems/go/settings.h"

#include <stdlib.h>
#include <string.h>

#define OLDEST "1.19"
#define CA_FILE "/upwright/go/ca.pem"
#define NETRC_FILE "/upwright/go/netrc"
#define AUTH_FILE "/upwright/go/auth"
/* In the checkout, where checks find it, and in a folder that no tool of a project looks into. */
#define STORE UW_SANDBOX_TREE "/.git/go"

static const char *const *const fixed =
    UW_STRV("GOTOOLCHAIN=local", "GOVCS=*:off", "GOFLAGS=-modcacherw -buildvcs=false",
            "NETRC=" NETRC_FILE, "GOMODCACHE=" STORE "/modules", "GOCACHE=" STORE "/cache");
static const char *const *const passed_on =
    UW_STRV("GOPRIVATE", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "CGO_ENABLED");

/* The release that the project would have the go command switch to, or NULL. The caller owns it. */
static char *wanted_release(const UwGoProject *project)
{
    const UwGoMember *only = uw_each_at(project->members, 0);
    const UwGoModFile *file = project->work ?: only != NULL ? only->file : NULL;
    if (file == NULL)
        return NULL;
    const char *named = file->toolchain != NULL && g_str_has_prefix(file->toolchain, "go")
                            ? file->toolchain + strlen("go")
                            : NULL;
    const char *wanted = named != NULL && uw_go_supports_floor(file->go, named) ? named : file->go;
    if (wanted == NULL || !g_regex_match_simple("\\A1\\.\\d+(\\.\\d+|rc\\d+)?\\z", wanted, 0, 0))
        return NULL;
    return g_strconcat(wanted, g_regex_match_simple("\\A1\\.\\d+\\z", wanted, 0, 0) ? ".0" : "",
                       NULL);
}

/* Where Go's own two ways of getting another release put it. NULL if it is in neither. */
static char *find_release(const char *release, const char *modules, const char *architecture)
{
    g_autofree char *sdk = g_strdup_printf("%s/sdk/go%s", g_get_home_dir(), release);
    g_autofree char *switched = g_strdup_printf("%s/golang.org/toolchain@v0.0.1-go%s.linux-%s",
                                                modules, release, architecture);
    for (const char *const *root = UW_STRV(sdk, switched); *root != NULL; root++) {
        g_autofree char *program = g_build_filename(*root, "bin", "go", NULL);
        if (g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
            return realpath(*root, NULL);
    }
    return NULL;
}

static void add_toolchain(UwSetup *setup, const char *root, const char *release)
{
    uw_strings_add_once(setup->toolchain, root);
    for (const char *const *name = UW_STRV("go", "gofmt"); *name != NULL; name++)
        g_hash_table_insert(setup->programs, g_strdup(*name),
                            g_build_filename(root, "bin", *name, NULL));
    /* Some distributions keep the programs outside, and link to them. */
    const char *go = g_hash_table_lookup(setup->programs, "go");
    g_autofree char *real = realpath(go, NULL);
    if (real != NULL && !g_str_has_prefix(real, root))
        uw_strings_add_once(setup->toolchain, real);
    g_ptr_array_add(setup->environment, g_strconcat("GOROOT=", root, NULL));
    uw_setup_add_tool(setup, "go", release);
}

bool uw_go_find_toolchain(UwSetup *setup, const UwGoProject *project, GError **error)
{
    g_autofree char *answer =
        uw_process_ask(UW_STRV("go", "env", "GOVERSION", "GOROOT", "GOMODCACHE", "GOHOSTARCH"),
                       NULL, UW_STRV("GOTOOLCHAIN=local", "GOFLAGS="), error);
    if (answer == NULL)
        return false;
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    g_autofree char *root = g_strv_length(lines) == 4 ? realpath(lines[1], NULL) : NULL;
    if (root == NULL || !g_str_has_prefix(lines[0], "go"))
        return uw_fail(error, UW_ERROR_MISSING, "install a release of Go", "`go` names no release");
    g_autofree char *release = g_strndup(lines[0] + 2, strcspn(lines[0] + 2, " -"));
    if (!uw_go_supports_floor(OLDEST, release))
        return uw_fail(error, UW_ERROR_MISSING, "install Go " OLDEST " or later",
                       "Go %s is too old", release);
    g_autofree char *wanted = wanted_release(project);
    const bool suffices = wanted == NULL || uw_go_supports_floor(wanted, release);
    g_autofree char *other = suffices ? NULL : find_release(wanted, lines[2], lines[3]);
    if (!suffices && other == NULL)
        g_ptr_array_add(setup->notes,
                        g_strdup_printf("The project asks for Go %s, which is not installed, so Go "
                                        "%s ran.",
                                        wanted, release));
    add_toolchain(setup, other ?: root, other != NULL ? wanted : release);
    return true;
}

/* Go takes a password from .netrc, and any other header only from a GOAUTH command. */
static void add_credential(GString *netrc, GString *auth, const UwRegistry *registry)
{
    if (registry->authorization == NULL)
        return;
    if (!g_str_has_prefix(registry->authorization, "Basic ")) {
        g_string_append_printf(auth, "%s\n\nAuthorization: %s\n\n", registry->url,
                               registry->authorization);
        return;
    }
    size_t size = 0;
    g_autofree guchar *decoded = g_base64_decode(registry->authorization + strlen("Basic "), &size);
    g_autofree char *pair = g_strndup((const char *)decoded, size);
    char *password = pair;
    const char *user = strsep(&password, ":");
    g_autofree char *host = uw_url_host(registry->url);
    g_autofree char *origin = uw_url_origin(registry->url);
    /* Releases differ over whether the port is part of the name. */
    for (const char *const *name = UW_STRV(strstr(origin, "//") + 2, host); *name != NULL; name++)
        g_string_append_printf(netrc, "machine %s login %s password %s\n", *name, user ?: "",
                               password ?: "");
}

static void add_proxies(UwSetup *setup, const UwWorkspace *workspace, const GPtrArray *registries)
{
    g_autoptr(GString) netrc = g_string_new(NULL);
    g_autoptr(GString) auth = g_string_new(NULL);
    GString *list = g_string_new("GOPROXY=");
    for (unsigned i = 0; i < registries->len; i++) {
        const UwRegistry *registry = registries->pdata[i];
        const UwSource *source = workspace->sources->pdata[i];
        g_string_append(list, registry->url);
        if (i + 1 < registries->len)
            g_string_append_c(list, source->skip_on_error ? '|' : ',');
        add_credential(netrc, auth, registry);
    }
    g_string_append(list, registries->len == 0 ? "off" : "");
    g_ptr_array_add(setup->environment, g_string_free(list, false));
    g_hash_table_insert(setup->sealed_files, g_strdup(NETRC_FILE), uw_text_bytes(netrc->str));
    g_hash_table_insert(setup->sealed_files, g_strdup(AUTH_FILE), uw_text_bytes(auth->str));
}

bool uw_go_pass_settings(UwSetup *setup, const UwWorkspace *workspace, const GPtrArray *registries,
                         GError **error)
{
    g_autoptr(GString) authorities = g_string_new(NULL);
    uw_certificates_append(authorities, g_getenv("SSL_CERT_FILE"), NULL); /* as Go ignores it */
    UW_EACH (const UwRegistry, registry, registries)
        if (!uw_certificates_append(authorities, registry->ca_file, error))
            return false;
    if (authorities->len > 0) {
        uw_setup_add_file(setup, CA_FILE, authorities->str);
        g_ptr_array_add(setup->environment, g_strdup("SSL_CERT_FILE=" CA_FILE));
    }
    for (const char *const *variable = fixed; *variable != NULL; variable++)
        g_ptr_array_add(setup->environment, g_strdup(*variable));
    for (const char *const *name = passed_on; *name != NULL; name++) {
        g_autofree char *value = uw_go_setting(*name);
        if (*value != '\0')
            g_ptr_array_add(setup->environment, g_strconcat(*name, "=", value, NULL));
    }
    add_proxies(setup, workspace, registries);
    uw_setup_use_proxy_variables(setup);
    uw_setup_add_file(setup, UW_GO_SCRIPT, uw_embedded("ecosystems/go/data/manager.sh"));
    uw_setup_add_file(setup, UW_SANDBOX_HOME "/.config/go/telemetry/mode", "off\n");
    return true;
}
