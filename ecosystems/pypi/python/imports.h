/* Python's imports. */
#pragma once

#include "core/imports.h"

extern const UwImportOps uw_py_imports;
