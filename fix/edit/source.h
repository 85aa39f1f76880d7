/* A source file as the editor sees it: its imports, its comments and the tokens between them. */
#pragma once

#include "core/language.h"

/* A word, or any other byte but a blank, outside the comments. */
typedef struct {
    UwSpan span;
    bool in_import;
} UwLexeme;

typedef struct {
    const UwLanguageOps *language;
    UwSyntax *syntax;
    char *bytes; /* with a NUL after them */
    size_t size;
    GArray *items;     /* UwImportItem, in order */
    GArray *comments;  /* UwSpan */
    GArray *lexemes;   /* UwLexeme */
    GHashTable *words; /* each word to a GArray of its UwLexeme; NULL until it is needed */
} UwSourceFile;

/* Fails if the text does not parse; `when` ends that message. */
UwSourceFile *uw_source_file_read(const UwLanguageOps *language, const char *path, GBytes *text,
                                  const char *when, GError **error);
void uw_source_file_free(UwSourceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSourceFile, uw_source_file_free)

/* The caller owns it. */
char *uw_source_file_text(const UwSourceFile *file, UwSpan span);
/* UwLexeme for each place where the word stands. Borrowed. */
const GArray *uw_source_file_find(UwSourceFile *file, const char *word);
/* The index of the first lexeme that ends after `offset`, or else their number. */
unsigned uw_source_file_seek(const UwSourceFile *file, size_t offset);
bool uw_source_file_in_string(const UwSourceFile *file, UwSpan span);
/* Whether the language's separator ends at `offset`. */
bool uw_source_file_is_member(const UwSourceFile *file, size_t offset);
/* The start of the line, after a byte-order mark, and its end, before the line ending. */
UwSpan uw_source_file_line(const UwSourceFile *file, size_t offset);
/* Whether there are only spaces and tabs. */
bool uw_source_file_is_blank(const UwSourceFile *file, UwSpan span);

/* With the attributes before it. */
UwSpan uw_import_statement_span(const UwImportItem *item);

static inline bool uw_is_word_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

static inline bool uw_span_holds(UwSpan outer, UwSpan inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}
