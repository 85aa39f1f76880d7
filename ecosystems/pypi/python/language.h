#pragma once

#include "core/language.h"

extern const UwLanguageOps uw_pypi_language;
