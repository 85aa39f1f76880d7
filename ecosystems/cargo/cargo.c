#include "ecosystems/cargo/checks.h"
#include "ecosystems/cargo/manager.h"
#include "ecosystems/cargo/mender.h"
#include "ecosystems/cargo/registry.h"
#include "ecosystems/cargo/rust/language.h"
#include "ecosystems/cargo/versions.h"
#include "ecosystems/cargo/workspaces.h"

const UwEcosystem uw_ecosystem_cargo = {
    .name = "cargo",
    .osv_name = "crates*",
    .purl_type = "cargo",
    .github_name = "rust",
    .versioning = &uw_cargo_versioning,
    .runtime_name = "Rust",
    .supports_floor = uw_cargo_supports_floor,
    .is_manifest = uw_cargo_is_manifest,
    .read = uw_cargo_read,
    .registry = &uw_cargo_registry,
    .manager = &uw_cargo_manager,
    .checks = &uw_cargo_checks,
    .mender = &uw_cargo_mender,
    .language = &uw_rust_language,
};
