#include "notice/notes/sentences.h"

#include <string.h>

/* A statement is judged by its whole sentence, so one in a longer sentence is passed over. */
#define MAX_SENTENCE_WORDS 150
#define MAX_RUN 6
#define MAX_LIST 30

#define AUXILIARIES "is|was|has|have|been|got|now|also|being|finally"
#define RETIRED "removed|deprecated|dropped|deleted|gone|obsolete"
#define RETIRE "remove|removed|removes|deprecate|deprecated|deprecates|drop|dropped|drops"
#define BREAKS ".|;|!|?"
#define PAUSES BREAKS "|,|:|(|)|-|--|–|—|#|+|•"

typedef enum {
    STEP_END,
    STEP_WORD,
    STEP_RUN, /* none, or up to MAX_RUN */
    STEP_OLD,
    STEP_NEW,
    STEP_NOUN,  /* a plain word for what the code after it is */
    STEP_OWNER, /* optional: one of the choices, and the name of what holds the old one */
} StepKind;

typedef struct {
    StepKind kind;
    const char *choices;
} Step;

/* clang-format off */
#define WORD(choices) {STEP_WORD, choices}
#define RUN(choices) {STEP_RUN, choices}
#define OLD RUN(UW_MODIFIERS), {STEP_OLD}, RUN(UW_KINDS), {STEP_OWNER, "of|in|on|for|to|from"}
#define NEW RUN(UW_MODIFIERS), {STEP_NEW}, RUN(UW_KINDS)
#define STEPS(...) ((const Step[]){__VA_ARGS__, {STEP_END}})
#define IN_FAVOUR_OF RUN(","), WORD("in"), WORD("favor|favour"), WORD("of"), RUN("using")
#define AND_WILL_GO RUN("and|will|be|removed|soon")
#define USE RUN(PAUSES "|please|so|just|you|should"), WORD("use")
#define REPLACED WORD("replaced|superseded"), WORD("by|with")
#define WE RUN("in|this|release|version|we|we've|we’ve|have|also")
#define NAME_OF RUN("the"), WORD("name"), WORD("of")
#define OLD_HOME {STEP_OWNER, "from"}
#define NO_LONGER \
    RUN("is"), WORD("no"), WORD("longer"), WORD("exists|exported|available|supported")

static const struct Pattern {
    UwClaim claim;
    const Step *steps;
} patterns[] = {
    {UW_CLAIM_RENAME, STEPS(OLD, RUN(AUXILIARIES), WORD("renamed"), RUN("to|as|into"), NEW)},
    {UW_CLAIM_RENAME, STEPS(WE, WORD("rename|renamed|renames|renaming"), RUN(":|from"),
                            OLD, WORD("to|as|into|" UW_ARROWS), NEW)},
    {UW_CLAIM_RENAME, STEPS(WE, WORD("rename|renamed"), RUN("the"), {STEP_NOUN}, OLD,
                            WORD("to|" UW_ARROWS), NEW)},
    {UW_CLAIM_RENAME, STEPS(NEW, RUN(AUXILIARIES), WORD("renamed"), WORD("from"), OLD)},
    {UW_CLAIM_RENAME, STEPS(OLD, WORD("is"), WORD("now"), WORD("called|named"), NEW)},
    {UW_CLAIM_RENAME, STEPS(OLD, WORD("is"), WORD("now"), WORD("known|exported|available"),
                            WORD("as"), NEW)},
    {UW_CLAIM_RENAME, STEPS(WE, WORD("change|changed"), NAME_OF, OLD, WORD("to"), NEW)},
    {UW_CLAIM_RENAME, STEPS(NAME_OF, OLD, RUN(AUXILIARIES), WORD("changed"), WORD("to"), NEW)},
    {UW_CLAIM_RENAME, STEPS(WE, WORD(RETIRE), OLD, RUN(PAUSES "|it|" AUXILIARIES), WORD("renamed"),
                            WORD("to"), NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(WE, WORD(RETIRE), OLD, RUN(PAUSES "|it|" AUXILIARIES), REPLACED, NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(NEW, RUN("now"), WORD("replaces|supersedes"), OLD)},
    {UW_CLAIM_SUCCESSOR, STEPS(RUN("please|you|should|must|now"), WORD("use"), NEW, WORD("instead"),
                               WORD("of"), OLD)},
    {UW_CLAIM_SUCCESSOR, STEPS(OLD, NO_LONGER, USE, NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(OLD, RUN(AUXILIARIES "|and|,|" RETIRED), REPLACED, NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(OLD, WORD("should|must"), WORD("be"), REPLACED, NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(RUN("we|have|please"), WORD("replace|replaced|replaces"),
                               RUN("all|any|use|uses|usage|usages|calls|occurrences|of|to"), OLD,
                               WORD("with|by"), NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(OLD, RUN(AUXILIARIES), WORD(RETIRED), IN_FAVOUR_OF, NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(WE, WORD(RETIRE), OLD, IN_FAVOUR_OF, NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(OLD, RUN(AUXILIARIES), WORD(RETIRED), AND_WILL_GO, USE, NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(WE, WORD(RETIRE), RUN(":"), OLD, USE, NEW)},
    {UW_CLAIM_SUCCESSOR, STEPS(OLD, USE, NEW, WORD("instead"))},
    {UW_CLAIM_MOVE, STEPS(OLD, RUN(AUXILIARIES), WORD("moved|relocated"), OLD_HOME,
                          WORD("to|into|under"), NEW)},
    {UW_CLAIM_MOVE, STEPS(WE, WORD("move|moved|moves"), OLD, WORD("to|into|under"), NEW)},
    {UW_CLAIM_MOVE, STEPS(OLD, RUN(AUXILIARIES), WORD("lives|resides|located|exported|imported"),
                          WORD("in|from|under"), NEW)},
    {UW_CLAIM_MOVE, STEPS(OLD, WORD("must|should"), RUN("now|be"), WORD("imported"), WORD("from"),
                          NEW)},
    {UW_CLAIM_IMPLIED, STEPS(OLD, WORD("is"), WORD("now"), {STEP_NEW})},
    {UW_CLAIM_IMPLIED, STEPS(OLD, WORD(UW_ARROWS), {STEP_NEW})},
    {UW_CLAIM_IMPLIED, STEPS(OLD, RUN(AUXILIARIES), WORD("becomes|became|become"), {STEP_NEW})},
    {UW_CLAIM_IMPLIED, STEPS(OLD, RUN(AUXILIARIES), WORD("changed"), WORD("to"), {STEP_NEW})},
    {UW_CLAIM_IMPLIED, STEPS(WE, WORD("change|changed"), OLD, WORD("to"), {STEP_NEW})},
    {UW_CLAIM_IMPLIED, STEPS(NEW, WORD("("), WORD("formerly|previously|was"),
                             RUN("called|named|known|as"), {STEP_OLD}, WORD(")"))},
};
/* What may follow a statement: "renamed a to b, c to d and e to f". */
static const Step *const sequel = STEPS(WORD(",|and"), RUN("and"), OLD, WORD("to|" UW_ARROWS), NEW);
static const Step *const items[] = {
    [UW_LISTS_RENAMES] = STEPS(OLD, WORD("to"), NEW),
    [UW_LISTS_REMOVALS] = STEPS(OLD, USE, NEW),
};
/* clang-format on */

/* Every pattern holds one of these, and few paragraphs do. */
static const char cues[] = "renam*|replace*|supersede*|now|use|favor|favour|change|changed|becam*|"
                           "becom*|move*|relocated|imported|formerly|previously|was|" UW_ARROWS;
static const char reversals[] = "revert*|undo|undoes|undid|undone|rollback|rolled|undeprecat*|"
                                "un-deprecat*|~~*|<del>*|<s>*|<!--*";
static const char doubts[] =
    "not|never|nor|cannot|don't|doesn't|didn't|isn't|wasn't|won't|haven't|hasn't|shouldn't|don’t|"
    "isn’t|wasn’t|won’t|restor*|reinstat*|if|unless|whether|might|would|could|consider*|"
    "plan|plans|planned|propos*|todo|rejected|accidental*|mistake*|internal*|?|"
    "invert*|inverse|opposite|revers*|negat*|flip*|seconds|milliseconds";
/* Only "rename" outweighs these: the sentence is about the package's own files, or says that the
 * successor is used in another way. */
static const char caveats[] = "docs|docs(*|readme|example*|test|tests|test(*|chore|chore(*|takes|"
                              "accepts|expects|requires|returns|signature|differ*";
static const char other_subjects[] = "default*|return*|value*|bump*|deps|dependenc*|throw*";
static const char no_symbols[] = "feature*|file*|folder*|director*|branch*|flag*|command*|test*|"
                                 "variable*|private|event*|header*|label*|script*|job*|workflow*";
/* After anything else, such as "with" or "plus", the new name is not the whole replacement. */
static const char afterwords[] =
    PAUSES "|instead|for|to|in|on|which|because|since|so|as|and|but|by|see|thanks|across|"
           "throughout|everywhere|now|#*|@*|http*";

typedef struct {
    size_t start, end; /* indices of words */
    size_t old_at, new_at;
    size_t owner_at; /* 0 if there is none */
    UwClaim claim;
} Match;

static bool is(const GArray *words, size_t index, const char *choices)
{
    return uw_word_is(uw_words_at(words, index), choices);
}

static bool is_code(const GArray *words, size_t index)
{
    return uw_word_is_code_like(uw_words_at(words, index));
}

static size_t skip(const GArray *words, size_t at, const char *choices)
{
    size_t end = MIN(at + MAX_RUN, words->len);
    while (at < end && is(words, at, choices))
        at++;
    return at;
}

/* Returns where "of the `a` class" ends. "`a` to `b`" names an owner only if more is to come. */
static size_t take_owner(const GArray *words, size_t at, const char *choices, Match *match)
{
    size_t owner = skip(words, at + 1, UW_MODIFIERS), end = skip(words, owner + 1, UW_KINDS);
    bool is_key = is(words, at - 1, UW_KEYS) || is(words, match->old_at - 1, UW_KEYS);
    if (match->owner_at > 0 || !is(words, at, choices) || !is_code(words, owner) ||
        (is(words, at, "to") && !(is_key && is(words, end, AUXILIARIES))) ||
        (is(words, at, "for|in|on") && !is_key && !is(words, at - 1, UW_KINDS)))
        return at;
    match->owner_at = owner;
    return end;
}

static bool follow(const GArray *words, const Step *steps, Match *match)
{
    size_t at = match->start;
    for (const Step *step = steps; step->kind != STEP_END; step++) {
        if (step->kind == STEP_RUN || step->kind == STEP_OWNER) {
            at = step->kind == STEP_RUN ? skip(words, at, step->choices)
                                        : take_owner(words, at, step->choices, match);
            continue;
        }
        if (step->kind == STEP_NOUN) {
            if (!is_code(words, skip(words, at + 1, UW_KINDS)) || is_code(words, at) ||
                is(words, at, no_symbols))
                return false;
            at++;
            continue;
        }
        if (step->kind == STEP_WORD ? !is(words, at, step->choices)
                                    : uw_words_at(words, at)->kind == UW_WORD_MARK)
            return false;
        if (step->kind != STEP_WORD)
            *(step->kind == STEP_OLD ? &match->old_at : &match->new_at) = at;
        at++;
    }
    match->end = at;
    return true;
}

/* In "the limit of `a` is now `b`" and "`c` and `a` became `b`", `a` is not the subject. */
static bool starts_clause(const GArray *words, size_t at)
{
    if (is(words, at - 1, ",|and"))
        return !is_code(words, at - 2) && !(is(words, at - 2, ",") && is_code(words, at - 3));
    const UwWord *before = uw_words_at(words, at - 1);
    bool is_emoji = before->kind == UW_WORD_PLAIN && (guchar)before->text[0] >= 0xe2;
    return is_emoji || uw_word_is_commit(before) || uw_word_is(before, PAUSES "|breaking");
}

static bool starts_statement(const GArray *words, size_t at)
{
    return is(words, skip(words, at + 1, UW_KINDS), "to|renamed|" AUXILIARIES "|" UW_ARROWS);
}

/* In "use `b` or `c`" and "use `b` with a flag", `b` is not the whole answer. */
static bool ends_clause(const GArray *words, const Match *match)
{
    size_t at = skip(words, match->end, "instead");
    if (uw_word_is_commit(uw_words_at(words, at)) || is(words, match->end - 1, ")"))
        return true;
    size_t next = skip(words, at, ",|(|and");
    if (is(words, next, "or|then|plus|with|depending|when|only|except"))
        return false;
    next = skip(words, next, "the");
    if (is_code(words, next) && !is(words, at, "("))
        return (next > at || uw_words_at(words, at)->starts_line) && starts_statement(words, next);
    return is(words, at, match->claim == UW_CLAIM_IMPLIED ? PAUSES "|and" : afterwords);
}

static bool range_has(const GArray *words, size_t start, size_t end, const char *choices)
{
    for (size_t i = start; i < end; i++)
        if (is(words, i, choices))
            return true;
    return false;
}

/* Plain English words are names only in a sentence that says "rename" and nothing else. */
static bool names_stand_out(const GArray *words, const Match *match)
{
    if (is_code(words, match->old_at) && is_code(words, match->new_at))
        return true;
    return match->claim == UW_CLAIM_RENAME && is(words, match->end, BREAKS "|(|,");
}

static UwRenameKind subject_of(const GArray *words, const Match *match)
{
    size_t at = match->old_at;
    return is(words, at - 1, UW_KEYS) || is(words, at + 1, UW_KEYS)         ? UW_RENAME_KEY
           : is(words, at - 1, UW_MODULES) || is(words, at + 1, UW_MODULES) ? UW_RENAME_MODULE
                                                                            : UW_RENAME_SYMBOL;
}

static bool add_statement(const GArray *words, const Match *match, GArray *statements)
{
    if (!names_stand_out(words, match) || !ends_clause(words, match))
        return false;
    size_t start = match->start;
    size_t end = match->end;
    while (!is(words, start - 1, BREAKS) && end - start < MAX_SENTENCE_WORDS)
        start--;
    while (!is(words, end, BREAKS) && end - start < MAX_SENTENCE_WORDS)
        end++;
    if (end - start >= MAX_SENTENCE_WORDS || range_has(words, start, end + 1, doubts) ||
        range_has(words, start, match->start, "longer") ||
        (match->claim != UW_CLAIM_RENAME && range_has(words, start, end, caveats)) ||
        (match->claim == UW_CLAIM_IMPLIED && range_has(words, start, end, other_subjects)))
        return false;
    size_t last = match->end - !(match->end < words->len && is(words, match->end, "instead"));
    last += last + 1 < words->len && is(words, last + 1, ".|)");
    UwStatement statement = {
        uw_words_at(words, match->old_at),
        uw_words_at(words, match->new_at),
        match->claim,
        {uw_words_at(words, match->start)->span.start, uw_words_at(words, last)->span.end},
        match->owner_at > 0 ? uw_words_at(words, match->owner_at) : NULL,
        subject_of(words, match)};
    g_array_append_val(statements, statement);
    return true;
}

/* Returns where the statements that start at `at` end, which is `at` if there is none. */
static size_t read_clause(const GArray *words, size_t at, GArray *statements)
{
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        Match match = {.start = at, .claim = patterns[i].claim};
        if (!follow(words, patterns[i].steps, &match) || !add_statement(words, &match, statements))
            continue;
        for (;;) {
            Match more = {.start = match.end, .claim = match.claim};
            if (match.claim == UW_CLAIM_SUCCESSOR || match.claim == UW_CLAIM_MOVE ||
                !follow(words, sequel, &more))
                return match.end;
            more.start = at;
            if (!add_statement(words, &more, statements))
                return match.end;
            match = more;
        }
    }
    return at;
}

/* Adds the indices of "`a`, `b` and `c`" to `names`, and returns where that ends. */
static size_t read_list(const GArray *words, size_t at, GArray *names)
{
    size_t end = at = skip(words, at, UW_MODIFIERS);
    while (is_code(words, at) && names->len < MAX_LIST) {
        g_array_append_val(names, at);
        end = at + 1;
        at = is(words, end, ",|and") ? skip(words, end, ",|and") : words->len;
    }
    return skip(words, end, UW_KINDS);
}

static bool holds(const UwWord *whole, const UwWord *part)
{
    return memmem(whole->text, whole->length, part->text, part->length) != NULL;
}

/* Two lists pair off in order if the note says so, or if each new name is spelt with its old one.
 */
static bool pair_off(const GArray *words, const GArray *old, const GArray *new, size_t end)
{
    bool is_told = range_has(words, end, end + 3, "respectively");
    for (size_t i = 0; !is_told && i < MIN(old->len, new->len); i++)
        if (!holds(uw_words_at(words, g_array_index(new, size_t, i)),
                   uw_words_at(words, g_array_index(old, size_t, i))))
            return false;
    return old->len == new->len;
}

/* "`a` and `b` moved to `c`"; "Removed `a` and `b`. Use `aError` and `bError`". Returns as
 * read_clause does. */
static size_t read_lists(const GArray *words, size_t start, GArray *statements)
{
    size_t at = skip(words, start, "we|have|also");
    bool has_verb = is(words, at, RETIRE "|rename|renamed|move|moved");
    if (!is(words, skip(words, at + has_verb, UW_MODIFIERS) + 1, ",|and"))
        return start;
    g_autoptr(GArray) old = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) new = g_array_new(false, false, sizeof(size_t));
    size_t link = read_list(words, at + has_verb, old);
    size_t rest = skip(words, skip(words, link, AUXILIARIES "|are|were|renamed|moved|" RETIRED),
                       ".|,|;|please");
    bool is_advice = is(words, rest, "use");
    bool moves = is(words, at, "move|moved") || range_has(words, link, rest, "moved");
    bool renames = is(words, at, "rename*") || range_has(words, link, rest, "renamed");
    if (old->len < 2 || !(is_advice ? !moves && (has_verb || range_has(words, link, rest, RETIRED))
                                    : is(words, rest, "to") && (moves || renames)))
        return start;
    size_t end = read_list(words, rest + 1, new);
    if ((moves ? new->len != 1 : !pair_off(words, old, new, end)) ||
        !is(words, end, PAUSES "|instead|respectively") || range_has(words, start, end + 1, doubts))
        return start;
    for (size_t i = 0; i < old->len; i++) {
        UwStatement statement = {
            uw_words_at(words, g_array_index(old, size_t, i)),
            uw_words_at(words, g_array_index(new, size_t, moves ? 0 : i)),
            moves ? UW_CLAIM_MOVE : UW_CLAIM_SUCCESSOR,
            {uw_words_at(words, start)->span.start, uw_words_at(words, end - 1)->span.end}};
        g_array_append_val(statements, statement);
    }
    return end;
}

/* Returns where such an item ends if the paragraph starts with one, and else 0. */
static size_t read_item(const GArray *words, const Step *item, GArray *statements)
{
    Match match = {.start = skip(words, 0, "-|+"), .claim = UW_CLAIM_IMPLIED};
    return follow(words, item, &match) && add_statement(words, &match, statements) ? match.end : 0;
}

GArray *uw_sentences_read(const GArray *words, UwListing listing)
{
    GArray *statements = g_array_new(false, false, sizeof(UwStatement));
    size_t start = items[listing] != NULL ? read_item(words, items[listing], statements) : 0;
    if (start == 0 && !uw_words_have(words, cues))
        return statements;
    bool follows_statement = false;
    for (size_t at = start; at < words->len;) {
        bool may_start = follows_statement || starts_clause(words, at);
        size_t end = may_start ? read_clause(words, at, statements) : at;
        end = may_start && end == at ? read_lists(words, at, statements) : end;
        follows_statement = end > at || (follows_statement && is(words, at, ",|and"));
        at = MAX(end, at + 1);
    }
    if (statements->len > 0 && uw_words_have(words, reversals))
        g_array_set_size(statements, 0);
    return statements;
}

bool uw_sentences_deny(const GArray *words)
{
    return uw_words_have(words, reversals) ||
           uw_words_have(words, "not|never|longer|planned|propos*|rejected|todo|roadmap|future");
}
