/* Shared by kotlin.c (expressions) and kotlin_declarations.c. Each of these is a row's function. */
#pragma once

#include "ecosystems/maven/jvm/lower.h"

UwTerm *uw_kotlin_lower_type(UwJvmCode at, TSNode node);
UwTerm *uw_kotlin_lower_type_parameter(UwJvmCode at, TSNode node);
UwTerm *uw_kotlin_lower_class(UwJvmCode at, TSNode node);
UwTerm *uw_kotlin_lower_function(UwJvmCode at, TSNode node);
UwTerm *uw_kotlin_lower_property(UwJvmCode at, TSNode node);
UwTerm *uw_kotlin_lower_alias(UwJvmCode at, TSNode node);
UwTerm *uw_kotlin_lower_entry(UwJvmCode at, TSNode node);

/* The class that a type names. */
UwTerm *uw_kotlin_class_of(UwJvmCode at, TSNode type);
/* Declares one name with or without a type, or several in parentheses, for `value`. */
UwTerm *uw_kotlin_bind(UwJvmCode at, TSNode pattern, UwTerm *value);
/* `arguments` may be the null node. */
UwTerm *uw_kotlin_call(UwJvmCode at, TSNode name, UwTerm *callee, TSNode arguments);
/* A call without arguments of a method that only some types have. */
UwTerm *uw_kotlin_ask(UwJvmCode at, TSNode node, UwTerm *owner, const char *name);
