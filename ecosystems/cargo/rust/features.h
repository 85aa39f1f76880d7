/* A release's Cargo features, and the `cfg` conditions that name them. */
#pragma once

#include "core/syntax/node.h"

/* The crate's name in a Cargo.toml, as code spells it; NULL if it has none. The caller owns it. */
char *uw_rust_library_name(const UwNode *manifest);
/* Adds the entries of every dependency table, as UwNode. */
void uw_rust_dependencies(const UwNode *manifest, GPtrArray *entries);
/* Whether two names are equal but for `-` and `_`. */
bool uw_rust_same_name(const char *a, const char *b);

/* Every feature that can be asked for. The caller owns the list, but not its strings. */
GPtrArray *uw_rust_features(const UwNode *manifest);
/* The set of those that `asked` turns on, with each `dependency/feature`. "*" asks for all. */
GHashTable *uw_rust_enable(const UwNode *manifest, const char *const *asked);

/* Worst last. */
typedef enum {
    UW_CFG_ON,
    UW_CFG_MAYBE, /* it depends on the platform */
    UW_CFG_OFF,   /* until a feature is turned on */
    UW_CFG_NEVER,
} UwCfg;

/* Judges the condition that `text` starts with. For UW_CFG_OFF, sets `feature`, which is interned,
 * to one that is missing. */
UwCfg uw_rust_cfg(const char *text, GHashTable *enabled, const char **feature);
