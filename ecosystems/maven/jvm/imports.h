/* The imports of Java and Kotlin. */
#pragma once

#include "core/imports.h"

extern const UwImportOps uw_jvm_imports;
