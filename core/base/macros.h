/* Small spellings used everywhere. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A NULL-terminated list of strings, as a literal. */
#define UW_STRV(...) ((const char *const[]){__VA_ARGS__, NULL})

#define UW_KIB ((size_t)1024)
#define UW_MIB (1024 * UW_KIB)

/* Runs the next statement for each element of a GPtrArray, which may be NULL, may grow meanwhile
 * and holds no NULL: `UW_EACH (const UwRule, rule, rules) { ... }`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UW_EACH(Type, item, array)                                          \
    for (Type *item##_turn = NULL, *item = uw_each_at((array), 0); item;    \
         item##_turn = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(item##_turn) + 1), \
              item = uw_each_at((array), GPOINTER_TO_SIZE(item##_turn)))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void *uw_each_at(const GPtrArray *array, size_t index)
{
    return array != NULL && index < array->len ? array->pdata[index] : NULL;
}
