/* Ruby's namespaces. */
#pragma once

#include "core/imports.h"

extern const UwImportOps uw_ruby_imports;
