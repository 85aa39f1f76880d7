#include "notice/notes/kinds.h"

#include "notice/notes/names.h"

#include <string.h>

#define LOOK_AHEAD 8

#define FAULTS                                                                                    \
    "crash*|fail*|hang*|leak*|panic*|segfault*|deadlock*|incorrect*|wrong*|erroneous*|spurious*|" \
    "mistaken*|unnecessar*|cause*|break*|lose*|corrupt*"
#define PLATFORMS "support|supported|compatibility"

static bool is(const GArray *words, size_t index, const char *choices)
{
    return uw_word_is(uw_words_at(words, index), choices);
}

static bool is_code(const GArray *words, size_t index)
{
    return uw_word_is_code_like(uw_words_at(words, index));
}

/* Within the sentence, and not far. */
static bool is_ahead(const GArray *words, size_t at, const char *choices)
{
    for (size_t i = at + 1; i <= at + LOOK_AHEAD && !is(words, i, ".|;"); i++)
        if (is(words, i, choices))
            return true;
    return false;
}

static bool is_denied(const GArray *words, size_t at)
{
    static const char denials[] = "no|non|not|any|without|avoid*|prevent*|never|isn't|shouldn't";
    return is(words, at - 1, denials) || (is(words, at - 2, denials) && !is(words, at - 1, ".|:"));
}

/* Where a change's own sentence starts: after scopes, hashes and numbers. */
static size_t first_word(const GArray *words)
{
    size_t at = 0;
    while (at < MIN(words->len, LOOK_AHEAD) &&
           (uw_words_at(words, at)->kind != UW_WORD_PLAIN ||
            !g_ascii_isalpha(*uw_words_at(words, at)->text) ||
            uw_word_is_commit(uw_words_at(words, at)) || is(words, at, "thanks|by")))
        at++;
    return at;
}

bool uw_words_announce_break(const GArray *words)
{
    for (size_t i = 0; i < words->len; i++) {
        const UwWord *word = uw_words_at(words, i);
        if (word->kind == UW_WORD_MARK) {
            if (*word->text == '!' && is(words, i + 1, ":") && i <= first_word(words) + 2)
                return true;
            continue;
        }
        if (!is(words, i, "breaking*|backward*|incompatib*|semver-major|💥|:boom*") ||
            is_denied(words, i))
            continue;
        bool is_label =
            i == 0 || (uw_words_at(words, i - 1)->kind == UW_WORD_MARK && !is(words, i - 1, ",")) ||
            is(words, i + 1, ":") || g_ascii_isupper(word->text[0]);
        if (is(words, i, "breaking") ? is_label || is(words, i + 1, "change*|api")
            : is(words, i, "backward*")
                ? is(words, i + 1, "incompatib*") || memmem(word->text, word->length, "incompat", 8)
            : is(words, i, "incompatib*") ? is(words, i + 1, "change*|:")
                                          : true)
            return true;
    }
    for (size_t i = 0; i < words->len; i++)
        if (is(words, i, "not|breaks") && is(words, i + 1, "backward*"))
            return true;
    return false;
}

static bool removes(const GArray *words, size_t at)
{
    if (is(words, at + 1, "support") && !is(words, at - 1, "will|to|may|not"))
        return true;
    if (is(words, at - 1, "been|is|are|was|were|now"))
        return is(words, at, "removed|dropped|deleted") && !is(words, at + 1, "when|if|on") &&
               (!is(words, at + 1, "from") || is(words, at - 1, "been"));
    bool starts = at == 0 || !g_ascii_isalpha(*uw_words_at(words, at - 1)->text) ||
                  is(words, at - 1, "and|we|have|also") || at == first_word(words);
    if (!starts || is_ahead(words, at,
                            "unused|unnecessary|redundant|duplicat*|dead|unneeded|"
                            "warning*|dependency|dependencies|usage|use|private"))
        return false;
    size_t next = at + 1 + is(words, at + 1, "the");
    return is_code(words, next) || is_code(words, next + 1) ||
           is_ahead(words, at,
                    PLATFORMS "|deprecated|legacy|option*|method*|function*|api*|export*|class*|"
                              "parameter*|argument*|flag*|command*|alias*|feature*|module*");
}

static bool breaks_at(const GArray *words, size_t at)
{
    if (is(words, at, "remove|removed|removes|drop|dropped|drops|dropping|delete|deleted"))
        return removes(words, at);
    if (is(words, at, "rename|renamed|renames"))
        return !is(words, at - 1, "be") && (is_code(words, at + 1) || is_code(words, at + 2) ||
                                            is(words, at + 1, "to") || is(words, at + 2, "to"));
    if (is(words, at, "longer"))
        return is(words, at - 1, "no") && !is_ahead(words, at, FAULTS) &&
               is_ahead(words, at,
                        "support*|accept*|allow*|export*|available|exist*|return*|default*|"
                        "provide*|expose*|implement*|work*|possible|permit*|take*|inherit*");
    if (is(words, at, "now"))
        return is(words, at + 1,
                  "require*|raise*|throw*|reject*|default*|mandatory|private|"
                  "async*|esm*|pure") ||
               is(words, at - 1, "must") ||
               (is(words, at + 1, "return*") && is_ahead(words, at, "instead|rather"));
    if (is(words, at, "default|defaults"))
        return is(words, at - 1, "change*") || is(words, at - 2, "change*|switch*") ||
               is_ahead(words, at, "changed|now");
    if (is(words, at, "minimum|msrv"))
        return is(words, at - 1, "bump*|raise*|increase*") ||
               is(words, at - 2, "bump*|raise*|increase*") || is_ahead(words, at, "now");
    return is(words, at, "require|requires") && at == first_word(words) &&
           g_ascii_isdigit(*uw_words_at(words, at + 2)->text);
}

/* "`a` no longer escapes it", "`a` now returns a list": so does many a fix, too. */
static bool alters_at(const GArray *words, size_t at)
{
    bool is_gone = is(words, at, "no") && is(words, at + 1, "longer");
    if (!is_gone && !(is(words, at, "now") && is(words, at + 1, "return|returns")))
        return false;
    return (is_code(words, at - 1) || is_code(words, at - 2)) && !is_ahead(words, at, FAULTS) &&
           !is_ahead(words, at, "correct*|proper*|need*|require*|raise*|throw*|warn*|deprecated");
}

bool uw_words_are_inward(const GArray *words)
{
    size_t first = first_word(words);
    return (is(words, first, "doc|docs|test|tests|chore|ci|build|deps|style|internal|examples") &&
            is(words, first + 1, ":")) ||
           is(words, first, "docs(*|test(*|chore(*|ci(*|build(*|document|documented") ||
           (is(words, first, "bump|bumps") && !uw_words_have(words, "minimum|msrv")) ||
           uw_words_have(words, "internal|readme|typo*|docstring*");
}

bool uw_words_break(const GArray *words, bool is_filed_as_fix)
{
    if (uw_words_announce_break(words))
        return true;
    /* A fix tells of the fault in the same words: "Fixed that `a` was removed". */
    size_t first = first_word(words);
    bool is_fix = is(words, first, "fix|fixed|fixes") && !is(words, first + 1, ":");
    for (size_t i = 0; i < words->len; i++) {
        is_fix &= !is(words, i, ".");
        if (!is_fix && uw_words_at(words, i)->kind == UW_WORD_PLAIN &&
            (breaks_at(words, i) || (!is_filed_as_fix && alters_at(words, i))))
            return !uw_words_are_inward(words);
    }
    return false;
}

bool uw_heading_kind(const GArray *words, UwNoteKind *kind)
{
    bool is_mild = uw_words_have(words, "non-breaking|nonbreaking|non|no");
    if (!is_mild &&
        uw_words_have(words, "breaking*|incompatib*|backwards-incompatib*|major|"
                             "backward-incompatib*|remove|removed|removal*|deleted|expired"))
        *kind = UW_NOTE_BREAKING;
    else if (uw_words_have(words, "add|added|addition*|feat*|new|minor|deprecat*|enhance*|"
                                  "improve*|change|changed|non-breaking"))
        *kind = UW_NOTE_MINOR;
    else if (uw_words_have(words, "fix*|bug*|patch*|security|doc|docs|documentation|chore*|perf*|"
                                  "depend*|internal*|refactor*|misc*|maintenance|test*|revert*"))
        *kind = UW_NOTE_PATCH;
    else
        return false;
    return true;
}

UwNoteKind uw_words_kind(const GArray *words)
{
    size_t first = first_word(words);
    if (is(words, first, "fix*|bug*") || uw_words_are_inward(words))
        return UW_NOTE_PATCH;
    return is(words, first, "feat*|new|support*|allow*|introduc*|implement*|expose*|change*") ||
                   uw_words_have(words, "add|adds|added|deprecat*|now")
               ? UW_NOTE_MINOR
               : UW_NOTE_PATCH;
}
