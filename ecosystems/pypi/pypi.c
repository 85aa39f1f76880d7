/* Python: pip, uv, Poetry, PDM and Pipenv. */
#include "ecosystems/pypi/checks.h"
#include "ecosystems/pypi/floor.h"
#include "ecosystems/pypi/inventory.h"
#include "ecosystems/pypi/layout.h"
#include "ecosystems/pypi/manager.h"
#include "ecosystems/pypi/python/language.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/registry.h"
#include "ecosystems/pypi/requirement.h"
#include "ecosystems/pypi/version.h"

static const UwVersioning versioning = {
    .is_valid = uw_pypi_is_valid,
    .compare = uw_pypi_compare,
    .is_stable = uw_pypi_is_stable,
    .is_breaking = uw_pypi_is_breaking,
    .admits = uw_pypi_admits,
    .lowest = uw_pypi_lowest,
    .succeeds = uw_pypi_succeeds,
};

const UwEcosystem uw_ecosystem_pypi = {
    .name = "pypi",
    .osv_name = "PyPI",
    .purl_type = "pypi",
    .github_name = "pip",
    .versioning = &versioning,
    .canonical_name = uw_pypi_canonical_name,
    .runtime_name = "Python",
    .supports_floor = uw_pypi_supports_floor,
    .is_manifest = uw_pypi_is_manifest,
    .read = uw_pypi_read,
    .registry = &uw_pypi_registry,
    .manager = &uw_pypi_manager,
    .language = &uw_pypi_language,
    .checks = &uw_pypi_checks,
};
