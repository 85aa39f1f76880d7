#include "ecosystems/maven/gradle/tokens.h"

#include "core/syntax/node.h"

#include <string.h>

typedef struct {
    const char *start, *at, *end;
    bool is_kotlin, at_line_start;
    unsigned line, depth;
    GArray *tokens;
    GError **error;
} Lexer;

static bool read_code(Lexer *lexer, char closer);

static bool sees(const Lexer *lexer, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(lexer->end - lexer->at) >= length && memcmp(lexer->at, text, length) == 0;
}

static char peek(const Lexer *lexer, size_t ahead)
{
    return ahead < (size_t)(lexer->end - lexer->at) ? lexer->at[ahead] : '\0';
}

static void advance(Lexer *lexer)
{
    lexer->line += *lexer->at++ == '\n';
}

static bool is_name_start(char c)
{
    return g_ascii_isalpha(c) || c == '_' || (guchar)c >= 0x80;
}

static size_t name_length(const Lexer *lexer)
{
    size_t length = 0;
    while (is_name_start(peek(lexer, length)) || g_ascii_isdigit(peek(lexer, length)))
        length++;
    return length;
}

/* Returns its index. */
static unsigned add(Lexer *lexer, char kind, size_t length)
{
    const UwToken token = {lexer->at,    lexer->at - lexer->start,           length, lexer->line,
                           .kind = kind, .starts_line = lexer->at_line_start};
    g_array_append_val(lexer->tokens, token);
    lexer->at_line_start = false;
    lexer->at += length;
    return lexer->tokens->len - 1;
}

static UwToken *token_at(const Lexer *lexer, unsigned index)
{
    return &g_array_index(lexer->tokens, UwToken, index);
}

static void close_group(const Lexer *lexer, unsigned group)
{
    token_at(lexer, group)->inner = lexer->tokens->len - group - 1;
}

static bool fail(const Lexer *lexer, unsigned line, const char *cause)
{
    return uw_fail(lexer->error, UW_ERROR_MALFORMED, "correct the script", "line %u: %s", line,
                   cause);
}

static bool read_group(Lexer *lexer, char closer)
{
    if (++lexer->depth > UW_NESTING_LIMIT)
        return fail(lexer, lexer->line, "nested more than " G_STRINGIFY(UW_NESTING_LIMIT) " deep");
    unsigned line = lexer->line, group = add(lexer, *lexer->at, 1);
    if (!read_code(lexer, closer))
        return false;
    if (lexer->at == lexer->end)
        return fail(lexer, line, "a bracket is never closed");
    lexer->at++;
    lexer->depth--;
    lexer->at_line_start = false;
    close_group(lexer, group);
    return true;
}

/* After the `$`. Only Groovy takes `$a.b` as one reference. */
static bool read_placeholder(Lexer *lexer)
{
    if (peek(lexer, 0) == '{')
        return read_group(lexer, '}');
    unsigned group = add(lexer, '{', 0);
    add(lexer, UW_TOKEN_NAME, name_length(lexer));
    while (!lexer->is_kotlin && peek(lexer, 0) == '.' && is_name_start(peek(lexer, 1))) {
        add(lexer, '.', 1);
        add(lexer, UW_TOKEN_NAME, name_length(lexer));
    }
    close_group(lexer, group);
    return true;
}

static bool sees_placeholder(const Lexer *lexer, const char *quote)
{
    return *lexer->at == '$' && strchr(quote, '"') != NULL &&
           (peek(lexer, 1) == '{' || is_name_start(peek(lexer, 1)));
}

static bool read_string(Lexer *lexer, const char *opener, const char *quote)
{
    bool has_escapes = strlen(quote) == 1 || (strlen(quote) == 3 && !lexer->is_kotlin);
    bool is_one_line = strlen(quote) == 1 && *quote != '/';
    unsigned line = lexer->line, group = add(lexer, UW_TOKEN_STRING, strlen(opener));
    /* Kotlin's `""""` ends a text whose last character is a quote. */
    while (!sees(lexer, quote) || (lexer->is_kotlin && !is_one_line && sees(lexer, "\"\"\"\""))) {
        if (lexer->at == lexer->end || (is_one_line && *lexer->at == '\n'))
            return fail(lexer, line, "a string is never closed");
        if (sees_placeholder(lexer, quote)) {
            lexer->at++;
            if (!read_placeholder(lexer))
                return false;
            continue;
        }
        if (has_escapes && *lexer->at == '\\' && peek(lexer, 1) != '\0' &&
            (*quote != '/' || peek(lexer, 1) == '/'))
            lexer->at++;
        UwToken *text = token_at(lexer, add(lexer, UW_TOKEN_TEXT, 0));
        do
            advance(lexer);
        while (lexer->at < lexer->end && *lexer->at != *quote && !strchr("\\$\n", *lexer->at));
        text->length = lexer->at - text->text;
    }
    lexer->at += strlen(quote);
    close_group(lexer, group);
    return true;
}

static void skip_comment(Lexer *lexer)
{
    unsigned open = 0;
    do {
        bool opens = sees(lexer, "/*") && (open == 0 || lexer->is_kotlin);
        if (opens || sees(lexer, "*/")) {
            open = opens ? open + 1 : open - 1;
            lexer->at++;
        }
        advance(lexer);
    } while (open > 0 && lexer->at < lexer->end);
}

/* Groovy's slash opens a string wherever a division cannot stand. */
static bool sees_slashy_string(const Lexer *lexer)
{
    if (lexer->is_kotlin || *lexer->at != '/')
        return false;
    const char *before = lexer->at;
    while (before > lexer->start && g_ascii_isspace(before[-1]))
        before--;
    return before > lexer->start && strchr("=(,~[:?!&|{+", before[-1]) != NULL;
}

static void read_mark(Lexer *lexer)
{
    if (sees(lexer, "->"))
        add(lexer, UW_TOKEN_BREAK, 2);
    else if (sees(lexer, "+=") || sees(lexer, "<<"))
        add(lexer, UW_TOKEN_APPEND, 2);
    else if (peek(lexer, 1) == '=' && strchr("=!<>-", *lexer->at) != NULL)
        add(lexer, UW_TOKEN_OPERATOR, 2);
    else
        add(lexer, *lexer->at, 1);
}

static bool read_token(Lexer *lexer)
{
    static const char *const quotes[][2] = {
        {"\"\"\"", "\"\"\""}, {"'''", "'''"}, {"\"", "\""}, {"'", "'"}, {"`", "`"}, {"$/", "/$"},
    };
    char c = *lexer->at;
    if (name_length(lexer) > 0) {
        add(lexer, g_ascii_isdigit(c) ? UW_TOKEN_NUMBER : UW_TOKEN_NAME, name_length(lexer));
        return true;
    }
    if (c == '(' || c == '[' || c == '{')
        return read_group(lexer, c == '(' ? ')' : c == '[' ? ']' : '}');
    if (c == ')' || c == ']' || c == '}')
        return fail(lexer, lexer->line, "a bracket closes nothing");
    if (c == '\0')
        return fail(lexer, lexer->line, "the file is not UTF-8 text");
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++)
        if (sees(lexer, quotes[i][0]))
            return read_string(lexer, quotes[i][0], quotes[i][1]);
    if (sees_slashy_string(lexer))
        return read_string(lexer, "/", "/");
    read_mark(lexer);
    return true;
}

/* Stops before `closer`, or at the end. */
static bool read_code(Lexer *lexer, char closer)
{
    while (lexer->at < lexer->end && (closer == '\0' || *lexer->at != closer)) {
        if (*lexer->at == '\\' && g_ascii_isspace(peek(lexer, 1))) {
            do
                advance(lexer);
            while (g_ascii_isspace(peek(lexer, 0)));
        } else if (g_ascii_isspace(*lexer->at)) {
            lexer->at_line_start |= *lexer->at == '\n' || *lexer->at == '\r';
            advance(lexer);
        } else if (sees(lexer, "//") || sees(lexer, "#!")) {
            while (lexer->at < lexer->end && *lexer->at != '\n' && *lexer->at != '\r')
                lexer->at++;
        } else if (sees(lexer, "/*")) {
            skip_comment(lexer);
        } else if (!read_token(lexer)) {
            return false;
        }
    }
    return true;
}

GArray *uw_tokens_read(GBytes *text, bool is_kotlin, GError **error)
{
    g_autoptr(GArray) tokens = g_array_sized_new(false, false, sizeof(UwToken), 64);
    size_t size = 0;
    const char *start = g_bytes_get_data(text, &size);
    if (size == 0)
        return g_steal_pointer(&tokens);
    Lexer lexer = {start,         start + uw_text_mark_length(text),
                   start + size,  is_kotlin,
                   .line = 1,     .tokens = tokens,
                   .error = error};
    return read_code(&lexer, '\0') ? g_steal_pointer(&tokens) : NULL;
}

char uw_tokens_kind(UwTokens run)
{
    return run.at != run.end ? run.at->kind : '\0';
}

UwTokens uw_tokens_rest(UwTokens run)
{
    return run.at != run.end ? (UwTokens){run.at + 1 + run.at->inner, run.end} : run;
}

bool uw_tokens_take(UwTokens *run, char kind, UwTokens *inside)
{
    if (uw_tokens_kind(*run) != kind)
        return false;
    const UwTokens held = {run->at + 1, run->at + 1 + run->at->inner};
    *run = uw_tokens_rest(*run);
    if (inside != NULL)
        *inside = held;
    return true;
}

bool uw_tokens_start_with(UwTokens run, const char *const *words)
{
    for (; uw_tokens_kind(run) == UW_TOKEN_NAME && *words != NULL; words++)
        if (strncmp(*words, run.at->text, run.at->length) == 0 && (*words)[run.at->length] == '\0')
            return true;
    return false;
}

bool uw_tokens_take_any(UwTokens *run, const char *const *words)
{
    return uw_tokens_start_with(*run, words) && uw_tokens_take(run, UW_TOKEN_NAME, NULL);
}

bool uw_tokens_take_word(UwTokens *run, const char *word)
{
    return uw_tokens_take_any(run, UW_STRV(word));
}

bool uw_tokens_take_item(UwTokens *run, char separator, UwTokens *item)
{
    if (run->at == run->end)
        return false;
    item->at = run->at;
    while (run->at != run->end && run->at->kind != separator)
        *run = uw_tokens_rest(*run);
    item->end = run->at;
    uw_tokens_take(run, separator, NULL);
    return true;
}

bool uw_tokens_take_statement(UwTokens *run, UwTokens *statement)
{
    while (uw_tokens_take(run, UW_TOKEN_BREAK, NULL))
        continue;
    if (run->at == run->end)
        return false;
    statement->at = run->at;
    bool goes_on = true;
    while (run->at != run->end && run->at->kind != UW_TOKEN_BREAK &&
           (goes_on || !run->at->starts_line || strchr(".?:{", run->at->kind) != NULL)) {
        bool is_condition = run->at->kind == '(' && run->at == statement->at + 1 &&
                            uw_tokens_start_with((UwTokens){statement->at, run->at}, UW_STRV("if"));
        goes_on = is_condition || strchr(",+=.:&|", run->at->kind) != NULL ||
                  uw_tokens_start_with(*run, UW_STRV("else"));
        *run = uw_tokens_rest(*run);
    }
    statement->end = run->at;
    return true;
}

UwTokens uw_tokens_take_arguments(UwTokens *run)
{
    UwTokens arguments = *run;
    if (uw_tokens_take(run, '(', &arguments))
        return arguments;
    while (run->at != run->end && run->at->kind != '{')
        *run = uw_tokens_rest(*run);
    return (UwTokens){arguments.at, run->at};
}

char *uw_tokens_take_key(UwTokens *run)
{
    const UwToken *key = run->at;
    if (uw_tokens_kind(*run) == UW_TOKEN_STRING && key->inner == 1)
        key++;
    else if (uw_tokens_kind(*run) != UW_TOKEN_NAME)
        return NULL;
    UwTokens rest = uw_tokens_rest(*run);
    if (!uw_tokens_take(&rest, ':', NULL) && !uw_tokens_take(&rest, '=', NULL) &&
        !uw_tokens_take_word(&rest, "to"))
        return NULL;
    *run = rest;
    return g_strndup(key->text, key->length);
}
