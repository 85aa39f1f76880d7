#include "core/syntax/json_sieve.h"

#include <string.h>

/* Each step takes where something starts, and returns where it ends, or NULL to give up. */
typedef struct {
    const char *data, *end;
    GArray *cuts;
} Sieve;

static char peek(const Sieve *sieve, const char *at)
{
    return at != NULL && at < sieve->end ? *at : '\0';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static bool is_literal(char c)
{
    return g_ascii_isalnum(c) || c == '-' || c == '+' || c == '.';
}

static const char *skip_blanks(const Sieve *sieve, const char *at)
{
    while (is_blank(peek(sieve, at)))
        at++;
    return at;
}

static inline const char *skip_string(const Sieve *sieve, const char *at)
{
    while ((at = memchr(at + 1, '"', (size_t)(sieve->end - at - 1))) != NULL) {
        const char *backslashes = at;
        while (backslashes[-1] == '\\')
            backslashes--;
        if ((at - backslashes) % 2 == 0)
            return at + 1;
    }
    return NULL;
}

static const char *skip_container(const Sieve *sieve, const char *at, unsigned depth)
{
    char closers[UW_NESTING_LIMIT];
    unsigned open = 0;
    do {
        char c = peek(sieve, at);
        if (c == '"') {
            at = skip_string(sieve, at);
            continue;
        }
        if (c == '{' || c == '[') {
            if (depth + open >= UW_NESTING_LIMIT)
                return NULL;
            closers[open++] = c == '{' ? '}' : ']';
        } else if (open > 0 && c == closers[open - 1]) {
            open--;
        } else if (c != ':' && c != ',' && !is_blank(c) && !is_literal(c)) {
            return NULL;
        }
        at++;
    } while (open > 0);
    return at;
}

static const char *skip_value(const Sieve *sieve, const char *at, unsigned depth)
{
    char first = peek(sieve, at);
    if (first == '"')
        return skip_string(sieve, at);
    if (first == '{' || first == '[')
        return skip_container(sieve, at, depth);
    while (is_literal(peek(sieve, at)))
        at++;
    return is_literal(first) ? at : NULL;
}

/* NULL if the member is dropped. */
static const UwJsonFilter *find_row(const UwJsonFilter *row, const char *key, size_t length)
{
    static const UwJsonFilter whole = {"*"};
    for (; row->key != NULL; row++)
        if (*row->key == '*' ||
            (*row->key == *key && strlen(row->key) == length && memcmp(row->key, key, length) == 0))
            return row;
    /* Only the parser can tell what an escaped key spells. */
    return memchr(key, '\\', length) != NULL ? &whole : NULL;
}

static void cut(const Sieve *sieve, const char *start, const char *end)
{
    UwSpan span = {(size_t)(start - sieve->data), (size_t)(end - sieve->data)};
    GArray *cuts = sieve->cuts;
    if (cuts->len > 0 && g_array_index(cuts, UwSpan, cuts->len - 1).end == span.start)
        g_array_index(cuts, UwSpan, cuts->len - 1).end = span.end;
    else
        g_array_append_val(cuts, span);
}

static const char *sift(const Sieve *sieve, const char *at, const UwJsonFilter *filter,
                        unsigned depth);

/* A dropped member takes the comma before it along, or the one after it while none was kept. */
static const char *sift_map(const Sieve *sieve, const char *at, const UwJsonFilter *filter,
                            unsigned depth)
{
    const char *comma = NULL;
    at = skip_blanks(sieve, at + 1);
    while (peek(sieve, at) == '"') {
        const char *key = at;
        const char *key_end = skip_string(sieve, key);
        at = skip_blanks(sieve, key_end);
        if (peek(sieve, at) != ':')
            return NULL;
        const UwJsonFilter *row = find_row(filter, key + 1, (size_t)(key_end - key) - 2);
        const char *end = skip_blanks(
            sieve, sift(sieve, skip_blanks(sieve, at + 1), row ? row->inside : NULL, depth));
        bool more = peek(sieve, end) == ',';
        at = more ? skip_blanks(sieve, end + 1) : end;
        if (peek(sieve, at) != (more ? '"' : '}'))
            return NULL;
        if (row == NULL)
            cut(sieve, comma != NULL ? comma : key, comma != NULL ? end : at);
        if (row != NULL || comma != NULL)
            comma = end;
    }
    return peek(sieve, at) == '}' ? at + 1 : NULL;
}

static const char *sift_list(const Sieve *sieve, const char *at, const UwJsonFilter *filter,
                             unsigned depth)
{
    do {
        at = skip_blanks(sieve, at + 1);
        if (peek(sieve, at) != ']')
            at = skip_blanks(sieve, sift(sieve, at, filter, depth));
    } while (peek(sieve, at) == ',');
    return peek(sieve, at) == ']' ? at + 1 : NULL;
}

static const char *sift(const Sieve *sieve, const char *at, const UwJsonFilter *filter,
                        unsigned depth)
{
    char first = peek(sieve, at);
    if (filter == NULL || (first != '{' && first != '[') || depth == UW_NESTING_LIMIT)
        return skip_value(sieve, at, depth);
    return first == '{' ? sift_map(sieve, at, filter, depth + 1)
                        : sift_list(sieve, at, filter, depth + 1);
}

GArray *uw_json_sieve(const char *data, UwSpan whole, const UwJsonFilter *filter)
{
    const Sieve sieve = {data, data + whole.end, g_array_new(false, false, sizeof(UwSpan))};
    if (filter != NULL)
        sift(&sieve, skip_blanks(&sieve, data + whole.start), filter, 0);
    return sieve.cuts;
}
