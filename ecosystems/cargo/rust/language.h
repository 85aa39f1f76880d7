#pragma once

#include "core/language.h"

extern const UwLanguageOps uw_rust_language;
