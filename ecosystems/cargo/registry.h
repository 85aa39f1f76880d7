/* Cargo's sparse index protocol. */
#pragma once

#include "core/ecosystem.h"

extern const UwRegistryOps uw_cargo_registry;
