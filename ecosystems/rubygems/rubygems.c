#include "ecosystems/rubygems/checks.h"
#include "ecosystems/rubygems/index.h"
#include "ecosystems/rubygems/manager.h"
#include "ecosystems/rubygems/read.h"
#include "ecosystems/rubygems/ruby/language.h"
#include "ecosystems/rubygems/settings.h"
#include "ecosystems/rubygems/version.h"

static bool supports_floor(const char *runtime, const char *floor)
{
    return uw_gem_versioning.admits(runtime, floor) != UW_RANGE_EXCLUDES;
}

static const UwRegistryOps registry = {
    .default_url = uw_gem_default_url,
    .public_url = uw_gem_public_url,
    .look_up = uw_gem_look_up,
    .describe = uw_gem_describe,
    .merges_sources = true,
};

const UwEcosystem uw_ecosystem_rubygems = {
    .name = "rubygems",
    .osv_name = "RubyGems",
    .purl_type = "gem",
    .github_name = "rubygems",
    .versioning = &uw_gem_versioning,
    .runtime_name = "Ruby",
    .supports_floor = supports_floor,
    .is_manifest = uw_gem_is_manifest,
    .read = uw_gem_read,
    .registry = &registry,
    .manager = &uw_gem_manager,
    .checks = &uw_gem_checks,
    .language = &uw_ruby_language,
};
