/* A sheet: advisory records cut down to what matching needs, whichever source they came from. It is
 * a run of fields, each a tag, a text and a NUL, and is what the cache keeps. */
#pragma once

#include "core/ecosystem.h"

typedef enum {
    UW_TAG_ID = 'I', /* starts a record */
    UW_TAG_WITHDRAWN = 'W',
    UW_TAG_ALIAS = 'A',
    UW_TAG_SUMMARY = 'S',
    UW_TAG_RISK = 'K',
    UW_TAG_PUBLISHED = 'D',
    UW_TAG_PACKAGE = 'P', /* a uw_sheet_key; the fields up to the next are about it */
    UW_TAG_SYMBOL = 'Y',
    UW_TAG_VERSION = 'V',
    UW_TAG_RANGE = 'R', /* the events up to the next belong together */
    UW_TAG_INTRODUCED = 'i',
    UW_TAG_INTRODUCED_AFTER = 'a',
    UW_TAG_FIXED = 'f',
    UW_TAG_LAST_AFFECTED = 'l',
    UW_TAG_LIMIT = 'm',
} UwTag;

/* `field` points at the tag, and the text follows it. */
#define UW_SHEET_EACH(field, start, end) \
    for (const char *(field) = (start); (field) < (end); (field) += strlen(field) + 1)

/* "ECOSYSTEM NAME", in the canonical spelling. The caller owns it. */
char *uw_sheet_key(const UwEcosystem *ecosystem, const char *name);
/* Appends one OSV record. */
bool uw_sheet_add_osv(GString *sheet, GBytes *json, GError **error);
/* Appends every OSV record in a zip. */
bool uw_sheet_add_zip(GString *sheet, GBytes *zip, GError **error);
/* Appends a page of GitHub's advisories. */
bool uw_sheet_add_github(GString *sheet, GBytes *json, GError **error);
