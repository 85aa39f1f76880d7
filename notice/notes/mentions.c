#include "notice/notes/mentions.h"

#include "notice/notes/kinds.h"
#include "notice/notes/sentences.h"

#include <string.h>

#define MAX_SENTENCE_WORDS 80
#define MAX_LEAD_WORDS 12
#define MAX_OWNER_WORDS 12
#define REMOVE "remove|removed|removes|drop|dropped|drops|delete|deleted"
#define AUXILIARIES "is|are|was|were|has|have|been|now|also|all|both|finally|deprecated|and"

typedef struct {
    const GArray *words;
    bool is_marked, has_no_successor; /* of its paragraph */
    size_t start, end;
    size_t first, last;       /* the list of names that it is about: [first, last) */
    size_t rest;              /* where what it says of them starts */
    size_t owner, owners_end; /* as in "the `a` option of `b` and `c`"; 0 if there is none */
    bool are_keys;
} Sentence;

static bool is(const Sentence *sentence, size_t index, const char *choices)
{
    return index < sentence->end && uw_word_is(uw_words_at(sentence->words, index), choices);
}

static bool is_code(const Sentence *sentence, size_t index)
{
    const UwWord *word = uw_words_at(sentence->words, index);
    return index < sentence->end && uw_word_is_code_like(word) && !uw_word_is_commit(word);
}

static size_t skip(const Sentence *sentence, size_t at, const char *choices)
{
    while (is(sentence, at, choices))
        at++;
    return at;
}

static size_t find(const Sentence *sentence, size_t at, const char *choices)
{
    while (at < sentence->end && !is(sentence, at, choices))
        at++;
    return at;
}

static bool has(const Sentence *sentence, size_t at, const char *choices)
{
    return find(sentence, at, choices) < sentence->end;
}

/* After labels such as "BREAKING:", "feat(core):", a hash or an issue's number. */
static size_t skip_labels(const Sentence *sentence)
{
    size_t at = sentence->start;
    for (size_t i = at; i < MIN(sentence->start + MAX_LEAD_WORDS, sentence->end); i++) {
        const UwWord *word = uw_words_at(sentence->words, i);
        bool is_label = word->kind == UW_WORD_MARK || uw_word_is_commit(word) ||
                        (word->kind == UW_WORD_PLAIN && !g_ascii_isalpha(*word->text) &&
                         !uw_word_is_code_like(word)) ||
                        uw_word_is(word, "breaking|thanks");
        if ((i == at && is_label) || (i <= at + 2 && is(sentence, i, ":") &&
                                      i + 1 < sentence->end && !is_code(sentence, at)))
            at = i + 1;
    }
    return at;
}

/* Of "`a`, `b` and `c`". */
static size_t end_of_list(const Sentence *sentence, size_t at)
{
    for (size_t next = at; is_code(sentence, next); next = skip(sentence, at, ",|and|or|/|&"))
        at = next + 1;
    return at;
}

/* Reads "the `a`, `b` and `c` options of `d`". */
static bool read_subject(Sentence *sentence, size_t at)
{
    sentence->first = at = skip(sentence, at, UW_MODIFIERS "|calling|long-deprecated|unused");
    if (!is_code(sentence, at))
        return false;
    sentence->last = at = end_of_list(sentence, at);
    sentence->are_keys = is(sentence, at, UW_KEYS) || is(sentence, sentence->first - 1, UW_KEYS);
    sentence->rest = at = skip(sentence, at, UW_KINDS);
    size_t owner = skip(sentence, at + 1, UW_MODIFIERS);
    if (is(sentence, at, "of|to|in|on|for|from") && is_code(sentence, owner) &&
        (sentence->are_keys || is(sentence, at, "of|on|from"))) {
        sentence->owner = owner;
        sentence->owners_end = end_of_list(sentence, owner);
        sentence->rest = skip(sentence, sentence->owners_end, UW_KINDS);
    }
    return true;
}

static bool is_removal(const Sentence *sentence)
{
    size_t verb = skip(sentence, sentence->rest, AUXILIARIES);
    return (is(sentence, verb, "removed|dropped|deleted|gone") &&
            !is(sentence, verb + 1, "when|if")) ||
           (is(sentence, verb, "no") && is(sentence, verb + 2, "exist|exists|exported|available"));
}

/* "now accepts a path" takes nothing away; "now accepts only a path" does. */
static bool is_addition(const Sentence *sentence)
{
    size_t verb = skip(sentence, sentence->rest, AUXILIARIES);
    return is(sentence, verb,
              "accept*|support*|allow*|can|added|new|available|optional|works|"
              "implement*|expose*|correctly|properly|faster|stable") &&
           !has(sentence, verb, "only|instead|longer|must");
}

static bool is_change(const Sentence *sentence, const UwSetting *setting)
{
    if (is_addition(sentence))
        return false;
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(UwWord));
    g_array_append_vals(own, uw_words_at(sentence->words, sentence->start),
                        sentence->end - sentence->start);
    if (sentence->is_marked)
        return has(sentence, sentence->start,
                   "now|longer|change*|only|must|instead|defaults|throws|raises|requires|returns");
    return !setting->is_filed_as_fix && uw_words_break(own, false);
}

static bool denies_successor(const GArray *words)
{
    for (size_t i = 0; i < words->len; i++) {
        size_t next = i + 1 + uw_word_is(uw_words_at(words, i + 1), "a|any|direct");
        if (uw_word_is(uw_words_at(words, i), "no|without") &&
            uw_word_is(uw_words_at(words, next), "replacement*|successor|alternative*|substitute"))
            return !uw_words_have(words, "instead|use");
    }
    return false;
}

/* In "`a` no longer takes the `b` option", calls without `b` are not meant. */
static char *narrowing_key(const Sentence *sentence)
{
    for (size_t i = sentence->rest; i < sentence->end; i++) {
        if (!is_code(sentence, i))
            continue;
        g_auto(UwName) name = uw_name_read(uw_words_at(sentence->words, i), UW_CLAIM_RENAME);
        if (name.dotted != NULL && (name.is_key || is(sentence, i + 1, UW_KEYS) ||
                                    is(sentence, i - 1, UW_KEYS "|defaults")))
            return g_steal_pointer(&name.dotted);
    }
    return NULL;
}

/* Of `a('back')`. */
static char *only_string(const char *arguments)
{
    size_t length = arguments != NULL ? strlen(arguments) : 0;
    bool is_string = length > 2 && strchr("'\"", *arguments) != NULL &&
                     strchr(arguments + 1, *arguments) == arguments + length - 1;
    return is_string ? g_strndup(arguments + 1, length - 2) : NULL;
}

/* `owner` may be NULL. */
static void add_names(const UwNotesPlace *place, const UwBlock *block, const Sentence *sentence,
                      UwMentionKind kind, const char *owner)
{
    const GArray *words = sentence->words;
    UwSpan span = {sentence->start > 0 ? uw_words_at(words, sentence->start)->span.start : 0,
                   uw_words_at(words, MIN(sentence->end, words->len - 1))->span.end};
    for (size_t i = sentence->first; i < sentence->last; i++) {
        g_auto(UwName) name = uw_name_read(uw_words_at(words, i), UW_CLAIM_IMPLIED);
        if (name.dotted == NULL || !is_code(sentence, i))
            continue;
        UwMention mention = {kind, .argument = only_string(name.arguments),
                             .version = g_strdup(place->version),
                             .quote = uw_place_quote(place, block, span)};
        if (sentence->are_keys || name.is_key) {
            mention.name = g_strdup(owner != NULL ? owner : "");
            mention.key = g_steal_pointer(&name.dotted);
        } else {
            mention.name = owner != NULL ? g_strconcat(owner, ".", name.dotted, NULL)
                                         : g_steal_pointer(&name.dotted);
            mention.key = kind < UW_MENTION_REMOVED ? narrowing_key(sentence) : NULL;
        }
        /* The name stays; one way to call it does not. */
        if (mention.argument != NULL)
            mention.kind = UW_MENTION_CHANGED;
        else if (kind == UW_MENTION_CHANGED && mention.key != NULL &&
                 has(sentence, sentence->start, "default*"))
            mention.kind = UW_MENTION_DEFAULT;
        g_ptr_array_add(place->notes->mentions, g_memdup2(&mention, sizeof mention));
    }
}

static void add(const UwNotesPlace *place, const UwBlock *block, const Sentence *sentence,
                UwMentionKind kind)
{
    if (sentence->owner == 0)
        add_names(place, block, sentence, kind, NULL);
    for (size_t i = sentence->owner;
         i < MIN(sentence->owners_end, sentence->owner + MAX_OWNER_WORDS); i++) {
        g_auto(UwName) owner = uw_name_read(uw_words_at(sentence->words, i), UW_CLAIM_RENAME);
        if (owner.dotted != NULL && is_code(sentence, i))
            add_names(place, block, sentence, kind, owner.dotted);
    }
}

static void read_sentence(const UwNotesPlace *place, const UwBlock *block, Sentence *sentence,
                          const UwSetting *setting)
{
    size_t at = skip(sentence, skip_labels(sentence), "we|have|also");
    bool removes = is(sentence, at, REMOVE), changes = is(sentence, at, "change|changed|changes");
    at = skip(sentence, at + (removes || changes),
              removes   ? "support|for"
              : changes ? "the|default|value|return|type|behavior|behaviour|signature|of|for"
                        : "");
    if (!read_subject(sentence, at) || has(sentence, sentence->start, "revert*|future|restor*") ||
        (!removes && is(sentence, sentence->rest, "will") && !has(sentence, at, "now|longer")))
        return;
    size_t rest = sentence->rest;
    bool ends = rest >= sentence->end || uw_words_at(sentence->words, rest)->kind == UW_WORD_MARK ||
                is(sentence, rest, "in|as|since|with|without|which|that|because|#*|by");
    if ((removes && ends) || is_removal(sentence) ||
        (setting->lists_removals && ends && sentence->start == 0))
        add(place, block, sentence,
            sentence->has_no_successor ? UW_MENTION_NO_SUCCESSOR : UW_MENTION_REMOVED);
    else if (!removes && !has(sentence, rest, "deprecat*|renamed|moved|replace*") &&
             is_change(sentence, setting))
        add(place, block, sentence,
            has(sentence, rest, "accept|accepts|invalid|negative") ? UW_MENTION_STRICTER
                                                                   : UW_MENTION_CHANGED);
}

void uw_mentions_read(const UwNotesPlace *place, const UwBlock *block, const GArray *words,
                      const UwSetting *setting)
{
    if (!setting->breaks && !setting->is_filed_as_break && !setting->lists_removals)
        return;
    bool is_marked = setting->is_filed_as_break || uw_words_announce_break(words);
    bool is_final = denies_successor(words);
    for (size_t start = 0, end = 0; start < words->len; start = ++end) {
        while (!uw_word_is(uw_words_at(words, end), ".|;"))
            end++;
        if (end - start <= MAX_SENTENCE_WORDS)
            read_sentence(place, block, &(Sentence){words, is_marked, is_final, start, end},
                          setting);
    }
}
