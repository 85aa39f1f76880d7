#include "notice/notes/listings.h"

#include <string.h>

#define MAX_LISTING_BYTES (8 * UW_KIB)
#define MAX_CAPTION_WORDS 30
#define BEFORE "before|old|previously|from|replace|change"
#define AFTER "after|new|now|becomes|to|with"

/* One state of the code. */
typedef struct {
    GPtrArray *lines; /* strings, each as written */
    GString *whole;
    unsigned line; /* of the first */
    size_t margin; /* a diff's sign */
} Side;

static Side side_new(size_t margin)
{
    return (Side){uw_strings_new(), g_string_new(NULL), .margin = margin};
}

static void side_clear(Side *side)
{
    g_ptr_array_unref(side->lines);
    g_string_free(side->whole, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static bool is_comment(const char *line)
{
    line += strspn(line, " \t");
    return g_str_has_prefix(line, "//") || g_str_has_prefix(line, "# ") ||
           g_str_has_prefix(line, "/*");
}

static void side_add(Side *side, const char *line, unsigned number)
{
    if (line[side->margin + strspn(line + side->margin, " \t")] == '\0' ||
        is_comment(line + side->margin))
        return;
    side->line = side->lines->len == 0 ? number : side->line;
    g_ptr_array_add(side->lines, g_strdup(line));
    g_string_append_c(g_string_append(side->whole, line + side->margin), '\n');
}

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

static bool imports(const char *line)
{
    line += strspn(line, " \t");
    return g_str_has_prefix(line, "import ") || g_str_has_prefix(line, "from ") ||
           g_str_has_prefix(line, "use ") || strstr(line, "require(") != NULL ||
           g_str_has_prefix(line, "require ");
}

/* Names, strings and single marks. In an import a whole path is one name. */
static GArray *read_tokens(const char *line)
{
    GArray *tokens = g_array_new(false, false, sizeof(UwWord));
    const char *joiners = imports(line) ? ".:" : "";
    for (const char *at = line; *(at += strspn(at, " \t;")) != '\0';) {
        const char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL, *end = at;
        while (is_letter(*end) || (end > at && *end != '\0' && strchr(joiners, *end) != NULL))
            end++;
        UwWord token = close != NULL
                           ? (UwWord){at + 1, (size_t)(close - at - 1), .kind = UW_WORD_CODE}
                       : end > at ? (UwWord){at, (size_t)(end - at), .kind = UW_WORD_PLAIN}
                                  : (UwWord){at, 1, .kind = UW_WORD_MARK};
        g_array_append_val(tokens, token);
        at = close != NULL ? close + 1 : at + token.length;
    }
    return tokens;
}

static bool is_same(const UwWord *a, const UwWord *b)
{
    return a->kind == b->kind && a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

static bool spells(const Side *side, const UwWord *name)
{
    const char *text = side->whole->str, *end = text + side->whole->len;
    for (const char *at = text; (at = memmem(at, end - at, name->text, name->length)); at++)
        if ((at == text || !is_letter(at[-1])) && !is_letter(at[name->length]))
            return true;
    return false;
}

/* The one token in which two lines differ, wherever it stands; SIZE_MAX unless there is one. */
static size_t only_difference(const GArray *old, const GArray *new)
{
    size_t at = SIZE_MAX;
    for (size_t i = 0; old->len == new->len &&i < old->len; i++) {
        if (is_same(uw_words_at(old, i), uw_words_at(new, i)))
            continue;
        at = MIN(at, i);
        if (!is_same(uw_words_at(old, i), uw_words_at(old, at)) ||
            !is_same(uw_words_at(new, i), uw_words_at(new, at)))
            return SIZE_MAX;
    }
    return at;
}

static void state(const UwNotesPlace *place, const UwBlock *quoted, UwStatement statement)
{
    UwWord from = *statement.old_word, to = *statement.new_word;
    from.kind = to.kind = UW_WORD_CODE;
    statement.old_word = &from;
    statement.new_word = &to;
    statement.quote = (UwSpan){0, strlen(quoted->text)};
    uw_place_add_rename(place, quoted, &statement);
}

/* The names that an import takes from a module have moved with it. */
static void state_moves(const UwNotesPlace *place, const UwBlock *quoted, const GArray *old,
                        const UwWord *home, size_t at)
{
    bool has_names = false;
    for (size_t i = 0; i < old->len; i++) {
        const UwWord *name = uw_words_at(old, i);
        if (i == at || name->kind != UW_WORD_PLAIN || uw_word_is(name, "import|from|as|type") ||
            !(uw_word_is(uw_words_at(old, i - 1), "{|,|(") ||
              (i > at && uw_word_is(uw_words_at(old, i - 1), "import"))))
            continue;
        state(place, quoted,
              (UwStatement){name, home, UW_CLAIM_MOVE, .owner = uw_words_at(old, at)});
        has_names = true;
    }
    if (!has_names && home->kind == UW_WORD_CODE)
        state(place, quoted,
              (UwStatement){uw_words_at(old, at), home, .subject = UW_RENAME_MODULE});
}

static void compare_lines(const UwNotesPlace *place, const Side *before, const Side *after,
                          size_t index)
{
    const char *old_line = before->lines->pdata[index], *new_line = after->lines->pdata[index];
    g_autoptr(GArray) old = read_tokens(old_line + before->margin);
    g_autoptr(GArray) new = read_tokens(new_line + after->margin);
    size_t at = only_difference(old, new);
    const UwWord *from = uw_words_at(old, at), *to = uw_words_at(new, at);
    if (from->kind == UW_WORD_MARK || from->kind != to->kind)
        return;
    g_autofree char *both = g_strconcat(old_line, before->margin ? " " : " … ", new_line, NULL);
    const UwBlock quoted = {UW_BLOCK_CODE, .line = before->line, .text = both};
    bool is_import = imports(old_line + before->margin);
    const UwWord *previous = uw_words_at(old, at - 1), *next = uw_words_at(old, at + 1);
    if (is_import && (from->kind == UW_WORD_CODE || uw_word_is(previous, "from"))) {
        state_moves(place, &quoted, old, to, at);
        return;
    }
    /* The example's own variables and functions are renamed for no reason. */
    bool is_inner = at == 0 || uw_word_is(previous, "(|,|{");
    bool is_key = is_inner && (uw_word_is(next, ":") || (at > 0 && uw_word_is(next, "=")));
    bool is_used = is_import ? !uw_word_is(previous, "as|const|let|var") &&
                                   !uw_word_is(uw_words_at(old, at + 1), "from")
                             : (at > 0 && uw_word_is(previous, ".|@")) ||
                                   (at > 1 && uw_word_is(uw_words_at(old, at - 2), ":") &&
                                    uw_word_is(previous, ":")) ||
                                   (uw_word_is(next, "(") &&
                                    !uw_word_is(previous, "def|function|fn|func|fun|class|void"));
    if (from->kind == UW_WORD_PLAIN && (is_key || is_used) && !spells(after, from) &&
        !spells(before, to))
        state(place, &quoted,
              (UwStatement){from, to, UW_CLAIM_SUCCESSOR,
                            .subject = is_key && !is_import ? UW_RENAME_KEY : UW_RENAME_SYMBOL});
}

/* Where anything but names has changed, a new name is not the whole of the change. */
static void compare(const UwNotesPlace *place, const Side *before, const Side *after)
{
    if (before->lines->len != after->lines->len)
        return;
    for (size_t i = 0; i < before->lines->len; i++) {
        g_autoptr(GArray) old = read_tokens((char *)before->lines->pdata[i] + before->margin);
        g_autoptr(GArray) new = read_tokens((char *)after->lines->pdata[i] + after->margin);
        if (old->len != new->len)
            return;
    }
    for (size_t i = 0; i < before->lines->len; i++)
        compare_lines(place, before, after, i);
}

static void read_diff(const UwNotesPlace *place, char **lines, unsigned first)
{
    for (unsigned i = 0; lines[i] != NULL;) {
        g_auto(Side) before = side_new(1);
        g_auto(Side) after = side_new(1);
        unsigned start = i;
        for (; lines[i] != NULL && *lines[i] == '-'; i++)
            side_add(&before, lines[i], first + i);
        for (; lines[i] != NULL && *lines[i] == '+'; i++)
            side_add(&after, lines[i], first + i);
        i += i == start;
        compare(place, &before, &after);
    }
}

static bool says(const char *text, const char *choices, const char *opposites, size_t limit)
{
    g_autoptr(GArray) words = uw_words_read(text, (UwSpan){0, strnlen(text, UW_KIB)});
    return words->len <= limit && uw_words_have(words, choices) && !uw_words_have(words, opposites);
}

static void read_halves(const UwNotesPlace *place, char **lines, unsigned first)
{
    for (unsigned i = 0; lines[i] != NULL;) {
        g_auto(Side) before = side_new(0);
        g_auto(Side) after = side_new(0);
        for (Side *side = NULL; lines[i] != NULL; i++) {
            bool may_part = is_comment(lines[i]);
            if (may_part && says(lines[i], "before|old|previously", "after|new", 6)) {
                if (side != NULL)
                    break;
                side = &before;
            } else if (may_part && side != NULL && says(lines[i], "after|new|now", "before|old", 6))
                side = &after;
            else if (side != NULL)
                side_add(side, lines[i], first + i);
        }
        compare(place, &before, &after);
    }
}

static Side side_of(const UwBlock *block)
{
    Side side = side_new(0);
    g_auto(GStrv) lines = g_strsplit(block->text, "\n", -1);
    for (unsigned i = 0; lines[i] != NULL; i++)
        side_add(&side, lines[i], block->line + i);
    return side;
}

static bool is_listing(const UwBlock *block)
{
    return block->kind == UW_BLOCK_CODE &&
           strnlen(block->text, MAX_LISTING_BYTES) < MAX_LISTING_BYTES;
}

void uw_listings_read(const UwNotesPlace *place, const GArray *blocks, size_t index)
{
    const UwBlock *block = &g_array_index(blocks, UwBlock, index);
    if (!is_listing(block))
        return;
    g_auto(GStrv) lines = g_strsplit(block->text, "\n", -1);
    read_diff(place, lines, block->line);
    read_halves(place, lines, block->line);
    if (index < 3 || !is_listing(&block[-2]) || block[-1].kind == UW_BLOCK_CODE ||
        !says(block[-1].text, AFTER, "before|old|or|not|if|also", 6) ||
        !says(block[-3].text, BEFORE, "after|not", MAX_CAPTION_WORDS))
        return;
    g_auto(Side) before = side_of(&block[-2]);
    g_auto(Side) after = side_of(block);
    compare(place, &before, &after);
}
