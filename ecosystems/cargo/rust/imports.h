/* Rust's `use` declarations. */
#pragma once

#include "core/imports.h"

extern const UwImportOps uw_rust_imports;
