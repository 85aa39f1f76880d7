#include "notice/notes/words.h"

#include <string.h>

/* How far a closing backtick or bracket is looked for, which keeps the reading linear. */
#define MAX_REACH 512
#define MAX_ROLE 24

typedef struct {
    const char *text;
    size_t at, end;
    bool starts_line;
    GArray *words;
    size_t link_end; /* the backtick that closes the link being read */
} Reader;

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

static bool looks_at(const Reader *reader, size_t at, const char *expected)
{
    size_t length = strlen(expected);
    return at + length <= reader->end && memcmp(reader->text + at, expected, length) == 0;
}

/* The offset of `needle`, or 0 if it is out of reach. */
static size_t find(const Reader *reader, size_t from, const char *needle, size_t length)
{
    const char *found =
        memmem(reader->text + from, MIN(reader->end - from, MAX_REACH), needle, length);
    return found != NULL ? (size_t)(found - reader->text) : 0;
}

static void add(Reader *reader, UwWordKind kind, size_t end, size_t fence)
{
    UwWord word = {reader->text + reader->at + fence,
                   end - reader->at - 2 * fence,
                   {reader->at, end},
                   kind,
                   reader->starts_line};
    g_array_append_val(reader->words, word);
    reader->at = end;
    reader->starts_line = false;
}

static void read_code(Reader *reader)
{
    size_t fence = looks_at(reader, reader->at, "``") ? 2 : 1;
    size_t close = find(reader, reader->at + fence, "``", fence);
    /* The text of reStructuredText's links, "`text <address>`_", is no code. */
    if (fence == 1 && looks_at(reader, reader->at, "`_") && reader->at == reader->link_end &&
        reader->at > 0)
        reader->at += 2 + looks_at(reader, reader->at, "`__");
    else if (fence == 1 && close > 0 && looks_at(reader, close - 1, ">`_")) {
        reader->link_end = close;
        reader->at++;
    } else if (close == 0)
        add(reader, UW_WORD_MARK, reader->at + 1, 0);
    else
        add(reader, UW_WORD_CODE, close + fence, fence);
}

/* reStructuredText's ":meth:`~a.B.c`" and ":func:`c <a.c>`". References to issues are left out. */
static bool read_role(Reader *reader)
{
    size_t start = reader->at, open = start;
    while (open < MIN(reader->end, start + MAX_ROLE) &&
           (g_ascii_islower(reader->text[open]) || reader->text[open] == ':'))
        open++;
    if (reader->text[start] != ':' || open < start + 3 || !looks_at(reader, open - 1, ":`"))
        return false;
    size_t close = find(reader, open + 1, "`", 1);
    if (close == 0)
        return false;
    if (uw_word_is(&(UwWord){reader->text + start, open - start}, ":issue:|:pr:|:ticket:|:gh*")) {
        reader->at = close + 1;
        return true;
    }
    add(reader, UW_WORD_CODE, close + 1, 0);
    UwWord *word = &g_array_index(reader->words, UwWord, reader->words->len - 1);
    const char *target = memchr(reader->text + open, '<', close - open);
    bool has_target = target != NULL && reader->text[close - 1] == '>';
    word->text = has_target ? target + 1 : reader->text + open + 1;
    word->text += is_one_of(*word->text, "~!");
    word->length = (size_t)(reader->text + close - has_target - word->text);
    return true;
}

/* The other ways to set a name apart. Underscores are none: they may be part of it. */
static bool read_quoted(Reader *reader)
{
    static const char *const pairs[][2] = {{"<code>", "</code>"}, {"“", "”"}, {"‘", "’"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (!looks_at(reader, reader->at, pairs[i][0]))
            continue;
        size_t start = reader->at + strlen(pairs[i][0]);
        size_t close = find(reader, start, pairs[i][1], strlen(pairs[i][1]));
        if (close == 0 || memchr(reader->text + start, ' ', close - start) != NULL)
            return false;
        add(reader, UW_WORD_CODE, close + strlen(pairs[i][1]), strlen(pairs[i][0]));
        g_array_index(reader->words, UwWord, reader->words->len - 1).length = close - start;
        return true;
    }
    return false;
}

static void skip_link_target(Reader *reader)
{
    const char *closer = looks_at(reader, reader->at, "](")   ? ")"
                         : looks_at(reader, reader->at, "][") ? "]"
                                                              : NULL;
    size_t close = closer != NULL ? find(reader, reader->at + 2, closer, 1) : 0;
    reader->at = MAX(close, reader->at) + 1;
}

static size_t arrow_length(const Reader *reader, size_t at)
{
    for (const char *const *arrow = UW_STRV("->", "-->", "=>", "→", "➔", "⇒"); *arrow != NULL;
         arrow++)
        if (looks_at(reader, at, *arrow))
            return strlen(*arrow);
    return 0;
}

/* A run without spaces stays whole, so that no name is ever cut out of "b;rm" or "$(b)". */
static void read_plain(Reader *reader)
{
    const char *text = reader->text;
    size_t end = reader->at + 1;
    while (end < reader->end && !g_ascii_isspace(text[end]) && !is_one_of(text[end], "`[]"))
        end++;
    /* AsciiDoc's links: "xref:page.adoc[text]", "{docs}/A.html[text]". */
    if (looks_at(reader, end, "[") &&
        (text[reader->at] == '{' || memchr(text + reader->at, ':', end - reader->at) != NULL)) {
        reader->at = end;
        return;
    }
    size_t run_end = end;
    while (end > reader->at + 1 && is_one_of(text[end - 1], ".,;:!?)*\"'") &&
           !looks_at(reader, end - 2, "()"))
        end--;
    add(reader, UW_WORD_PLAIN, end, 0);
    while (reader->at < run_end)
        if (is_one_of(text[reader->at], "*\"'"))
            reader->at++;
        else
            add(reader, UW_WORD_MARK, reader->at + 1, 0);
}

static void read_next(Reader *reader)
{
    char c = reader->text[reader->at];
    char next = reader->at + 1 < reader->end ? reader->text[reader->at + 1] : ' ';
    size_t arrow = arrow_length(reader, reader->at);
    if (g_ascii_isspace(c) || is_one_of(c, "*[\"'\\") || (c == '>' && reader->starts_line)) {
        reader->starts_line |= c == '\n';
        reader->at++;
    } else if (c == '`')
        read_code(reader);
    else if (c == '<' && reader->at < reader->link_end)
        reader->at = reader->link_end;
    else if (c == ']')
        skip_link_target(reader);
    else if (arrow > 0)
        add(reader, UW_WORD_MARK, reader->at + arrow, 0);
    else if (c == ':' && read_role(reader))
        return;
    else if (is_one_of(c, "(),;:!?/") || (is_one_of(c, ".#-+") && !g_ascii_isalnum(next)))
        add(reader, UW_WORD_MARK, reader->at + 1, 0);
    else if (!read_quoted(reader))
        read_plain(reader);
}

GArray *uw_words_read(const char *text, UwSpan span)
{
    Reader reader = {text, span.start, span.end, true, g_array_new(false, false, sizeof(UwWord))};
    while (reader.at < reader.end)
        read_next(&reader);
    return reader.words;
}

const UwWord *uw_words_at(const GArray *words, size_t index)
{
    static const UwWord stop = {.text = ".", .length = 1, .kind = UW_WORD_MARK};
    return index < words->len ? &g_array_index(words, UwWord, index) : &stop;
}

bool uw_word_is(const UwWord *word, const char *choices)
{
    if (word->kind == UW_WORD_CODE || word->length == 0)
        return false;
    const char next[] = {'|', g_ascii_tolower(*word->text), '\0'};
    for (const char *choice = choices;; choice++) {
        size_t same = 0;
        while (same < word->length && choice[same] != '|' && choice[same] != '\0' &&
               choice[same] == g_ascii_tolower(word->text[same]))
            same++;
        choice += same;
        if (*choice == '*' || (same == word->length && (*choice == '\0' || *choice == '|')))
            return true;
        choice = strstr(choice, next);
        if (choice == NULL)
            return false;
    }
}

bool uw_words_have(const GArray *words, const char *choices)
{
    for (size_t i = 0; i < words->len; i++)
        if (uw_word_is(uw_words_at(words, i), choices))
            return true;
    return false;
}

bool uw_word_is_commit(const UwWord *word)
{
    size_t digits = 0, letters = 0;
    for (size_t i = 0; i < word->length; i++) {
        digits += g_ascii_isdigit(word->text[i]);
        letters += word->text[i] >= 'a' && word->text[i] <= 'f';
    }
    return word->length >= 7 && digits > 0 && digits + letters == word->length;
}
