/* What the reader and the lowering agree on about names. */
#pragma once

#include "core/base/macros.h"

/* The members that every object has. */
extern const char *const uw_jvm_universal[];

/* The length of the package in a dotted name: the parts before `*` or a later one with a capital.
 */
size_t uw_jvm_package_length(const char *name);
/* "getName" for "get" and "name", as Kotlin names a property's methods. The caller owns it. */
char *uw_jvm_accessor(const char *verb, const char *property);

/* The member of an enum or a sealed type that lists its constants or subclasses. */
#define UW_JVM_CASES "_:cases"
