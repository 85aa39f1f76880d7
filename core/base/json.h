/* Writing JSON documents, with jansson. Files from outside are read by core/syntax/json.h. */
#pragma once

#include "core/base/macros.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string, made valid UTF-8; JSON's null for NULL. For json_pack's "o". */
json_t *uw_json_string(const char *text);
/* An array of such strings; empty for NULL. */
json_t *uw_json_strings(const GPtrArray *strings);
/* An ISO 8601 string; null for zero. */
json_t *uw_json_moment(gint64 moment);
/* The string under `key`, or NULL. Borrowed. */
const char *uw_json_get(const json_t *object, const char *key);
/* Indented or compact text, with a final newline. The caller owns it. */
GBytes *uw_json_dump(const json_t *value, bool indented);
/* Reads what uw_json_dump wrote; NULL if `text` is NULL or no JSON. */
json_t *uw_json_load(GBytes *text);
