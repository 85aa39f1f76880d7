/* The imports of JavaScript and TypeScript. */
#pragma once

#include "core/imports.h"

extern const UwImportOps uw_js_imports;
