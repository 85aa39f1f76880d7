/* The shared records as JSON, the same in every command's output and in receipts. Each function
 * returns a new reference. */
#pragma once

#include "core/base/json.h"
#include "core/change.h"
#include "core/gaps.h"
#include "core/site.h"

/* Lists of UwSite, UwEdit, UwHeld and UwAdvisory, which may be NULL. */
json_t *uw_document_sites(const GPtrArray *sites);
json_t *uw_document_edits(const GPtrArray *edits);
json_t *uw_document_held(const GPtrArray *held);
json_t *uw_document_advisory_ids(const GPtrArray *advisories);
json_t *uw_document_advisory(const UwAdvisory *advisory);
json_t *uw_document_change(const UwChange *change);
/* The sorted files that declare or lock what a change moves. Borrows the strings. */
GPtrArray *uw_change_manifests(const UwChange *change);
/* "schema", then the fields of `body`, which is taken and may be NULL, then "gaps" and "notes". */
json_t *uw_document_complete(json_t *body, const UwGaps *gaps);
