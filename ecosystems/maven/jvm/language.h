/* Java and Kotlin. */
#pragma once

#include "core/language.h"

extern const UwLanguageOps uw_jvm_language;
