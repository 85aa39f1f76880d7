/* The tokens of Groovy and Kotlin, as far as build scripts need them. */
#pragma once

#include "core/base/error.h"

/* A kind is one of these, a bracket that opens a group, or any other mark as itself. */
enum {
    UW_TOKEN_NAME = 'a',
    UW_TOKEN_NUMBER = '0',
    UW_TOKEN_STRING = '"', /* a group of texts, and of a `{` group for each `$` */
    UW_TOKEN_TEXT = 't',
    UW_TOKEN_BREAK = ';',    /* also `->` */
    UW_TOKEN_OPERATOR = '~', /* one that ends in `=`, but for `=` and `+=` */
    UW_TOKEN_APPEND = 'p',   /* `+=` and `<<` */
};

/* A group's tokens follow it, with none for the closing bracket. */
typedef struct {
    const char *text;
    unsigned offset, length, line;
    unsigned inner; /* how many tokens the group holds, at any depth */
    char kind;
    bool starts_line;
} UwToken;

/* Neighbours in one group. Functions that take a pointer to a run consume what they match. */
typedef struct {
    const UwToken *at, *end;
} UwTokens;

/* The tokens point into `text`. The caller owns the array. A message starts with the line. */
GArray *uw_tokens_read(GBytes *text, bool is_kotlin, GError **error);

/* The first token's kind; 0 if there is none. */
char uw_tokens_kind(UwTokens run);
/* Without the first token, and what that holds. */
UwTokens uw_tokens_rest(UwTokens run);
/* `inside` may be NULL. */
bool uw_tokens_take(UwTokens *run, char kind, UwTokens *inside);
bool uw_tokens_take_word(UwTokens *run, const char *word);
bool uw_tokens_take_any(UwTokens *run, const char *const *words);
/* Whether the run starts with one of these names. */
bool uw_tokens_start_with(UwTokens run, const char *const *words);
/* Up to the next `separator`, which is consumed too. */
bool uw_tokens_take_item(UwTokens *run, char separator, UwTokens *item);
bool uw_tokens_take_statement(UwTokens *run, UwTokens *statement);
/* What follows a method's name: its arguments, in brackets or up to a closure. */
UwTokens uw_tokens_take_arguments(UwTokens *run);
/* `key:`, `key =` or `"key" to`. The caller owns the result; NULL if there is none. */
char *uw_tokens_take_key(UwTokens *run);
