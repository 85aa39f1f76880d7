/* UW_MODULE_WORDS, by a byte search: most of a release's files are never parsed. */
#include "core/words.h"

#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define WORD_LIMIT 80
#define LIST_LIMIT 4000 /* bytes between parentheses */

typedef struct {
    unsigned declarations; /* the sum of their hashes */
    unsigned counts;
} Word;

typedef struct {
    unsigned count, hash;
} List;

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* The items between the parentheses that open at `at`. Their types and defaults are not hashed. */
static List read_list(const char *at)
{
    List list = {0, 1};
    bool is_due = true, is_name = true;
    int depth = 0;
    for (const char *c = at + 1; *c != '\0' && c < at + LIST_LIMIT; c++) {
        depth += (*c == '(' || *c == '[' || *c == '{') - (*c == ')' || *c == ']' || *c == '}');
        if (depth < 0)
            break;
        if (depth == 0 && *c == ',') {
            is_due = is_name = true;
        } else if (*c > ' ') {
            list.count += is_due;
            is_due = false;
            is_name &= *c != ':' && *c != '=';
            if (is_name || (depth == 0 && *c == '='))
                list.hash = list.hash * 33 + (guchar)*c;
        }
    }
    return list;
}

static bool follows(const char *text, const char *at, const char *before)
{
    size_t length = strlen(before);
    return (size_t)(at - text) >= length && memcmp(at - length, before, length) == 0;
}

/* What else callers notice of the function that is named at `name`: whether it is asynchronous,
 * which decorator it has, and whether it speaks of a deprecation or a removal. */
static unsigned read_traits(const char *text, const char *name)
{
    const char *start = name;
    for (unsigned lines = 0; start > text && name - start < LIST_LIMIT && lines < 2; start--)
        lines += start[-1] == '\n';
    g_autofree char *head = g_strndup(start, name - start),
                    *body = g_strndup(name, strnlen(name, LIST_LIMIT));
    char *next = strstr(body, "def ");
    if (next != NULL)
        *next = '\0';
    const char *decorator = strchr(head, '@');
    if (decorator != NULL)
        head[decorator - head + strcspn(decorator, "(\r\n")] = '\0';
    return g_str_hash(decorator ?: "") + follows(text, name, "async def ") +
           2 * (strstr(body, "eprecat") != NULL) + 4 * (strstr(body, "emoved") != NULL);
}

static void read_word(GHashTable *words, const char *text, const char *start, const char *end)
{
    char before = start > text ? start[-1] : '\n';
    bool is_function = before == ' ' && *end == '(' && follows(text, start, "def ");
    bool is_set = (*end == ':' || (*end == ' ' && end[1] == '=' && end[2] == ' ')) &&
                  (follows(text, start, "self.") || follows(text, start, "\n    "));
    bool is_quoted = (before == '"' || before == '\'') && *end == before;
    if (!is_function && !is_set && !is_quoted && before != '.')
        return;
    char name[WORD_LIMIT] = {0};
    memcpy(name, start, end - start);
    Word *word = g_hash_table_lookup(words, name);
    if (word == NULL)
        g_hash_table_insert(words, g_strdup(name), word = g_new0(Word, 1));
    if (is_function || is_set)
        word->declarations += is_set ? 1 : read_list(end).hash * 31 + read_traits(text, start);
    else if (before == '.' && *end == '(')
        word->counts |= 1U << MIN(read_list(end).count, 31U);
}

void uw_py_add_words(UwPyReader *reader)
{
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, reader->files);
    for (void *path, *bytes; g_hash_table_iter_next(&each, &path, &bytes);) {
        bool is_code = g_str_has_suffix(path, ".py") || g_str_has_suffix(path, ".pyi");
        g_autofree char *text =
            is_code && strstr(path, "/tests/") == NULL ? uw_text_dup(bytes) : g_strdup("");
        for (const char *at = text, *start = text; *at != '\0'; start = at += *at != '\0') {
            while (is_letter(*at))
                at++;
            if (at > start && at - start < WORD_LIMIT && !g_ascii_isdigit(*start))
                read_word(words, text, start, at);
        }
    }
    UwShapeId shape = uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    g_hash_table_iter_init(&each, words);
    for (void *name, *data; g_hash_table_iter_next(&each, &name, &data);) {
        const Word *word = data;
        g_autofree char *hash =
            word->declarations != 0 ? g_strdup_printf("%x", word->declarations) : NULL;
        uw_draft_add(reader->draft, shape,
                     (UwDraftMember){UW_ROLE_VALUE, name, .line = word->counts, .spelling = hash});
    }
    uw_draft_add(reader->draft, UW_DRAFT_MODULES,
                 (UwDraftMember){UW_ROLE_VALUE, UW_MODULE_WORDS, shape});
}
