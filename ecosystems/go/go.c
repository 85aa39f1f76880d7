#include "ecosystems/go/checks.h"
#include "ecosystems/go/language/language.h"
#include "ecosystems/go/manager.h"
#include "ecosystems/go/mender.h"
#include "ecosystems/go/module.h"
#include "ecosystems/go/read.h"
#include "ecosystems/go/releases.h"
#include "ecosystems/go/settings.h"
#include "ecosystems/go/version.h"

static const char *osv_version(const char *version)
{
    return version + (*version == 'v');
}

static const UwRegistryOps registry = {
    .default_url = uw_go_default_url,
    .look_up = uw_go_look_up,
    .describe = uw_go_describe,
};

const UwEcosystem uw_ecosystem_go = {
    .name = "go",
    .osv_name = "Go",
    .purl_type = "golang",
    .github_name = "go",
    .versioning = &uw_go_versioning,
    .osv_version = osv_version,
    .runtime_name = "Go",
    .supports_floor = uw_go_supports_floor,
    .is_manifest = uw_go_is_manifest,
    .read = uw_go_read,
    .registry = &registry,
    .manager = &uw_go_manager,
    .checks = &uw_go_checks,
    .mender = &uw_go_mender,
    .language = &uw_go_language,
};
