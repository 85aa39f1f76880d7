/* The repository's source files: which ones can matter, and their graphs. */
#pragma once

#include "core/config.h"
#include "core/language.h"

typedef struct {
    UwTree *tree;
    const UwLanguageOps *language;
    const UwConfig *config;
    UwGaps *gaps;
    GPtrArray *paths; /* of the files that may be source, borrowed from the tree */
    /* These are NULL until they are needed. */
    GHashTable *importers;  /* a unit to the paths that import it */
    GHashTable *members;    /* a unit to its paths, where the language has units */
    GHashTable *units;      /* and each path to its unit */
    GHashTable *unresolved; /* a specifier that leads to no file, to a path that has it */
    GHashTable *words;      /* all that the files spell */
    GHashTable *generated;  /* the paths of the UW_FILE_GENERATED_SOURCE that were parsed */
} UwCode;

UwCode *uw_code_open(UwTree *tree, const UwConfig *config, const UwLanguageOps *language);
/* Sets where the faults of files go, and adds there the folders that could not be listed. */
void uw_code_report_to(UwCode *code, UwGaps *gaps);
void uw_code_free(UwCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwCode, uw_code_free)

/* A source file's text, for byte searches; NULL if it cannot be searched, or is no source. */
GBytes *uw_code_read(const UwCode *code, const char *path, bool *is_source);
/* Whether the text may import one of the names. */
bool uw_code_mentions(const UwCode *code, GBytes *text, const GPtrArray *names);
/* The closed graph of a file. Whatever keeps it from being read is a gap. The caller owns it. */
UwGraph *uw_code_lower(UwCode *code, const char *path);
/* What an import of the file names: its unit, or where the language has none its path. Borrowed. */
const char *uw_code_unit(UwCode *code, const char *path);
/* The paths that may import a unit, and those that make it up. Each may be NULL. Borrowed. */
const GPtrArray *uw_code_importers(UwCode *code, const char *unit);
const GPtrArray *uw_code_members(UwCode *code, const char *unit);
/* Whether a file spells any of a set of names, as a word of its own. */
bool uw_code_spells(UwCode *code, const char *path, GHashTable *words);
/* The set of the words in all of the files. Borrowed. */
GHashTable *uw_code_words(UwCode *code);

static inline bool uw_code_is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}
