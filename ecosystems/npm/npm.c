#include "ecosystems/npm/npm.h"

#include "ecosystems/npm/checks.h"
#include "ecosystems/npm/inventory.h"
#include "ecosystems/npm/js/language.h"
#include "ecosystems/npm/managers/npm.h"
#include "ecosystems/npm/projects.h"
#include "ecosystems/npm/range.h"
#include "ecosystems/npm/registry.h"

static bool supports_floor(const char *runtime, const char *floor)
{
    return uw_npm_range_admits(runtime, floor) != UW_RANGE_EXCLUDES;
}

const UwEcosystem uw_ecosystem_npm = {
    .name = "npm",
    .osv_name = "npm",
    .purl_type = "npm",
    .github_name = "npm",
    .versioning = &uw_npm_versioning,
    .runtime_name = "Node.js",
    .supports_floor = supports_floor,
    .nests_copies = true,
    .is_manifest = uw_npm_is_manifest,
    .read = uw_npm_read,
    .registry = &uw_npm_registry,
    .checks = &uw_npm_checks,
    .manager = &uw_npm_manager,
    .language = &uw_npm_language,
};
