/* Text: spans, positions, and lists of strings. */
#pragma once

#include "core/base/macros.h"

/* The bytes [start, end) of a file, as it is stored. */
typedef struct {
    size_t start, end;
} UwSpan;

/* Both count from 1. A column counts characters, and a byte-order mark is none. */
typedef struct {
    unsigned line, column;
} UwPosition;

/* The length of the UTF-8 byte-order mark that `text` starts with: 3 or 0. */
size_t uw_text_mark_length(GBytes *text);
/* A NUL-terminated copy, with the same offsets. The caller owns it. */
char *uw_text_dup(GBytes *text);
/* The first place where `word` stands in a part of `text`; {0} if there is none. */
UwSpan uw_text_find(GBytes *text, UwSpan within, const char *word);
/* Copies the string. */
GBytes *uw_text_bytes(const char *text);
/* Valid UTF-8 with every control character but the newline and the tab, and every character that
 * reorders text, replaced: outside text cannot steer a terminal. The caller owns it. */
char *uw_text_printable(const char *text);
/* As uw_text_printable, on one line, and cut with an ellipsis after `characters`. */
char *uw_text_one_line(const char *text, size_t characters);

/* An index of a text's lines, so that each position costs a binary search. */
typedef struct UwLines UwLines;
UwLines *uw_lines_new(GBytes *text);
unsigned uw_lines_number(const UwLines *lines, size_t offset);
/* Also walks the line, to count its characters. */
UwPosition uw_lines_position(const UwLines *lines, size_t offset);
/* A line without its ending; empty past the last. */
UwSpan uw_lines_span(const UwLines *lines, unsigned line);
void uw_lines_free(UwLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwLines, uw_lines_free)

/* Lists of strings that own their elements. */
GPtrArray *uw_strings_new(void);
bool uw_strings_has(const GPtrArray *strings, const char *string);
/* Adds a copy unless the list has it. Linear: for short lists. */
void uw_strings_add_once(GPtrArray *strings, const char *string);
void uw_strings_sort(GPtrArray *strings);
char *uw_strings_join(const GPtrArray *strings, const char *separator);
