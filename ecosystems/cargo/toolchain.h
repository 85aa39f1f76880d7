/* The Rust toolchain that a project runs with. */
#pragma once

#include "core/manager.h"

/* The channel that the nearest rust-toolchain file names, or NULL. The caller owns it. */
char *uw_cargo_channel(UwTree *tree, const char *folder);
/* That channel if rustup has it, and else the default toolchain. Nothing is downloaded. */
bool uw_cargo_find_toolchain(UwSetup *setup, UwTree *tree, const char *folder, GError **error);
