#include "notice/marks.h"

#include "notice/notes/words.h"

#include <string.h>

#define MARK_LIMIT 4000

#define KINDS                                                                                    \
    "function|method|class|option|property|type|interface|constant|field|hook|helper|parameter|" \
    "param|argument|keyword|attribute|decorator|getter|setter|macro|trait|struct|callback|alias"
#define ARTICLES "the|its|new|equivalent|static|instance|" KINDS
#define BREAKS ".|;|!|?"
#define PAUSES BREAKS "|,|:|(|)|-|--|–|—"

/* The words before a successor. An order must start its clause: "set `a` and use `b`" asks for
 * more. */
static const struct Lead {
    const char *first, *second;
    bool is_order;
} leads[] = {
    {"use|call|prefer", NULL, true},
    {"switch|migrate|change|rename", "to", true},
    {"replace", "with|by", true},
    {"renamed|moved", "to|as"},
    {"replaced|superseded|superceded", "by|with"},
    {"favor|favour", "of"},
    {"alias", "of|for"},
    {"now", "called|named"},
};
static const char cues[] =
    "use|using|call|prefer*|instead|switch|migrate|renam*|moved|replaced|replace|"
    "superseded|favor|favour|pass|set|try|alternative*";
/* In the successor's sentence, and anywhere in the mark. */
static const char conditions[] =
    "if|unless|when|whenever|depending|otherwise|except|only|not|don't|"
    "never|then|plus|but|e.g|example|takes|accepts|expects|returns";
static const char caveats[] = "differ*|unlike|behav*|semantic*|invert*|inverse|opposite|negat*|"
                              "beware|careful*|otherwise";
static const char *const successor_labels[] = {
    "new",         "new_name", "new_arg_name", "new_arg",     "new_api",   "new_target",
    "use_instead", "instead",  "replacement",  "alternative", "successor", NULL};

static GRegex *compile(GRegex **kept, const char *pattern)
{
    if (g_once_init_enter(kept))
        g_once_init_leave(kept, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
    return *kept;
}

/* Fills in the name and the arguments, if `text` is nothing but those. */
static bool read_name(const char *text, UwAdvice *advice)
{
    static GRegex *kept;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(compile(&kept,
                               "^\\s*(?:[~.#:@]|::)?(?:(?:self|Self|this|cls)(?:\\.|::))?"
                               "((?:[A-Za-z_$][\\w$]*+(?:::|[.#/]))*+[A-Za-z_$][\\w$]*+[?!]?)"
                               "(?:[=:]|(\\([^()]*\\)))?\\s*$"),
                       text, 0, &match))
        return false;
    g_autofree char *written = g_match_info_fetch(match, 1), *list = g_match_info_fetch(match, 2);
    GString *name = g_string_new(g_strdelimit(written, "#", '.'));
    g_string_replace(name, "::", ".", 0);
    g_string_replace(name, ".prototype.", ".", 1);
    advice->name = g_string_free(name, false);
    if (list == NULL || *list == '\0')
        return true;
    GString *arguments = g_string_new_len(list + 1, (gssize)strlen(list) - 2);
    g_string_replace(arguments, " ", "", 0);
    advice->arguments = g_string_free(arguments, false);
    return true;
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

/* From "reader.a(x)" to "reader.b(x)", only the last part changes. */
static void drop_common(UwAdvice *advice, const UwAdvice *old)
{
    size_t length = old->name != NULL ? (size_t)(last_part(old->name) - old->name) : 0;
    if (length > 0 && last_part(advice->name) == advice->name + length &&
        strncmp(old->name, advice->name, length) == 0)
        memmove(advice->name, advice->name + length, strlen(advice->name + length) + 1);
    if (g_strcmp0(advice->arguments, old->arguments) == 0)
        g_clear_pointer(&advice->arguments, g_free);
}

static bool read_word(const GArray *words, size_t at, UwAdvice *advice)
{
    const UwWord *word = uw_words_at(words, at);
    g_autofree char *text = g_strndup(word->text, word->length);
    return word->kind != UW_WORD_MARK && read_name(text, advice);
}

static bool is(const GArray *words, size_t at, const char *choices)
{
    return uw_word_is(uw_words_at(words, at), choices);
}

static size_t skip(const GArray *words, size_t at, const char *choices)
{
    while (at < words->len && is(words, at, choices))
        at++;
    return at;
}

static bool stands_out(const GArray *words, size_t at)
{
    const UwWord *word = uw_words_at(words, at);
    for (size_t i = 1; word->kind == UW_WORD_PLAIN && i < word->length; i++)
        if (strchr("_.#:(", word->text[i]) != NULL ||
            (g_ascii_isupper(word->text[i]) && g_ascii_islower(word->text[i - 1])))
            return true;
    return word->kind == UW_WORD_CODE;
}

/* Where the successor's words start, if a lead starts at `at`; else 0. */
static size_t follow_lead(const GArray *words, size_t at)
{
    size_t before = at - 1;
    while (is(words, before, "please|just|simply|you|users|callers|should|must|can|now|instead"))
        before--;
    bool starts_clause = is(words, before, PAUSES "|@deprecated|deprecated|so") ||
                         g_ascii_isupper(*uw_words_at(words, at)->text) ||
                         g_ascii_isdigit(*uw_words_at(words, before)->text);
    for (const struct Lead *lead = leads; lead < leads + G_N_ELEMENTS(leads); lead++)
        if (is(words, at, lead->first) && (starts_clause || !lead->is_order) &&
            (lead->second == NULL || is(words, at + 1, lead->second)))
            return at + 1 + (lead->second != NULL);
    return 0;
}

/* Whether the sentence around `at` makes the successor only a part of the answer. */
static bool is_qualified(const GArray *words, size_t lead, size_t end, const char *name)
{
    size_t next = skip(words, end, KINDS "|instead|directly");
    if (is(words, next, "of")) {
        g_auto(UwAdvice) other = {0};
        next = skip(words, next + 1, ARTICLES "|this");
        if (!is(words, next, PAUSES) &&
            (!read_word(words, next++, &other) || strcmp(last_part(other.name), name) != 0))
            return true;
    }
    bool gives_reason = is(words, next, "because|since|as") ||
                        (is(words, next, "in") && !stands_out(words, next + 1)) ||
                        (is(words, next, "to|for") && is(words, lead, "renamed")) ||
                        (is(words, next, "and") && is(words, next + 1, "will|is"));
    if (!gives_reason && (!is(words, next, PAUSES) || is(words, next + 1, "and|or|with|which") ||
                          (is(words, next, ",") && stands_out(words, next + 1))))
        return true;
    size_t start = lead;
    while (!is(words, start - 1, BREAKS "|@deprecated"))
        start--;
    for (size_t i = start; i <= end || !is(words, i, BREAKS); i++)
        if ((is(words, i, conditions) && !is(words, i + 1, "use|be|supported|recommended")) ||
            ((i == start || is(words, i - 1, ":")) && is(words, i, "for|to")))
            return true;
    return false;
}

/* What "`a` is deprecated" speaks of, in the words before `end`. */
static UwAdvice read_subject(const GArray *words, size_t end)
{
    UwAdvice subject = {0};
    for (size_t at = 0; at < end && subject.name == NULL; at++)
        if (stands_out(words, at) && is(words, skip(words, at + 1, KINDS), "is|was|has|are|will"))
            read_word(words, at, &subject);
    return subject;
}

/* Puts each way to set a name apart into backticks. */
static char *plain_markup(const char *text)
{
    static GRegex *kept;
    const char *pattern =
        "(?|\\{@(?:link|linkplain|linkcode|code)\\s+([^\\s(|}]+(?:\\([^)]*\\))?)[^}]*\\}"
        "|(?::\\w+)+:`([^`]+)`|\\[`([^`]+)`\\](?:\\([^)]*\\))?|`{1,2}([^`]+)`{1,2}"
        "|(?<!\\w)(?|\\[([\\w.]+)\\]|\\{([#.A-Z][\\w.#:?!]*)\\}|\\+([\\w.#:?!]+)\\+"
        "|'([^'\\s]+)'|\"([^\"\\s]+)\")(?!\\w))";
    return g_regex_replace(compile(&kept, pattern), text, -1, 0, " `\\1`", 0, NULL);
}

static void offer(UwAdvice *advice, UwAdvice *found)
{
    if (advice->name == NULL) {
        advice->name = g_steal_pointer(&found->name);
        advice->arguments = g_steal_pointer(&found->arguments);
    } else if (advice->rival == NULL && strcmp(advice->name, found->name) != 0) {
        advice->rival = g_steal_pointer(&found->name);
    }
}

/* "Use `b` instead: `b(() => x)`". The arguments are no news if the old call is shown with them. */
static bool shows_other_call(const char *text, const char *successor, const char *name)
{
    g_autofree char *start = g_strconcat(last_part(successor), "(", NULL);
    for (const char *at = text; (at = strstr(at, start)) != NULL; at++) {
        const char *arguments = at + strlen(start);
        g_autofree char *old =
            g_strdup_printf("%s(%.*s)", name, (int)strcspn(arguments, ")"), arguments);
        bool is_word = at == text || !(g_ascii_isalnum(at[-1]) || at[-1] == '_');
        if (is_word && !g_str_has_prefix(arguments, ")") && strstr(text, old) == NULL)
            return true;
        if (is_word && g_str_has_prefix(arguments, "("))
            return true;
    }
    return false;
}

static void read_prose(const char *prose, const char *name, UwAdvice *advice)
{
    g_autofree char *text = plain_markup(prose);
    if (text == NULL)
        return;
    g_autoptr(GArray) words = uw_words_read(text, (UwSpan){0, strlen(text)});
    bool is_partial = uw_words_have(words, caveats);
    advice->advises |= uw_words_have(words, cues);
    for (size_t lead = 0; lead < words->len; lead++) {
        size_t start = follow_lead(words, lead), at = skip(words, start, ARTICLES "|using|:");
        g_auto(UwAdvice) found = {0}, other = {0};
        if (start == 0 || (is(words, lead - 1, "not|don't") && is(words, lead, "use|call")) ||
            (at > start && !stands_out(words, at)) || !read_word(words, at, &found))
            continue;
        g_auto(UwAdvice) subject = read_subject(words, lead);
        size_t next = skip(words, at + 1, KINDS "|instead|,");
        if (is(words, next, "or|/") && stands_out(words, skip(words, next + 1, ARTICLES)) &&
            read_word(words, skip(words, next + 1, ARTICLES), &other)) {
            offer(advice, &found);
            offer(advice, &other);
        } else if (is_qualified(words, lead, at + 1, name) ||
                   (subject.name != NULL && strcmp(last_part(subject.name), name) != 0)) {
            is_partial |= stands_out(words, at);
        } else {
            drop_common(&found, &subject);
            offer(advice, &found);
        }
    }
    is_partial |= advice->name != NULL && advice->arguments == NULL &&
                  shows_other_call(text, advice->name, name);
    if (is_partial && advice->rival == NULL)
        g_clear_pointer(&advice->name, g_free);
    if (strstr(prose, "{@link") != NULL)
        advice->arguments_kind = UW_ARGUMENTS_TYPES;
}

/* A string or a symbol among a call's arguments. */
typedef struct {
    char *label; /* empty if it is passed by position */
    GString *text;
} Literal;

static void free_literal(void *data)
{
    Literal *literal = data;
    g_free(literal->label);
    g_string_free(literal->text, true);
    g_free(literal);
}

/* Strings that stand side by side, or are added up, are one. */
static GPtrArray *read_literals(const char *code)
{
    static GRegex *kept;
    const char *pattern = "(?:(\\w+[?!]?)(?:\\s*=>?\\s*|:\\s+))?(?|[rfu]?#?\"{3}(.*?)\"{3}"
                          "|[rfu]?#?\"((?:[^\"\\\\]|\\\\.)*+)\"|[rfu]?'((?:[^'\\\\]|\\\\.)*+)'"
                          "|(?<![\\w:]):(\\w++[?!]?)(?!\\s*=>))";
    GPtrArray *literals = g_ptr_array_new_with_free_func(free_literal);
    g_autoptr(GMatchInfo) match = NULL;
    Literal *last = NULL;
    int start = 0, end = 0;
    for (g_regex_match(compile(&kept, pattern), code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        const char *gap = code + end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if (last == NULL || gap + strspn(gap, " \t\r\n+\\") < code + start) {
            last = g_new(Literal, 1);
            *last = (Literal){g_match_info_fetch(match, 1), g_string_new(NULL)};
            g_ptr_array_add(literals, last);
        }
        g_autofree char *text = g_match_info_fetch(match, 2);
        for (const char *c = text; *c != '\0'; c++) {
            bool is_escaped = *c == '\\' && c[1] != '\0';
            c += is_escaped;
            g_string_append_c(last->text, is_escaped && strchr("nt\r\n", *c) != NULL ? ' ' : *c);
        }
    }
    return literals;
}

/* A helper that is given the old name and the new one, or the new one under a label. */
static bool read_arguments(const GPtrArray *literals, const char *name, UwAdvice *advice)
{
    g_auto(UwAdvice) old = {0};
    bool follows_old = false;
    UW_EACH (const Literal, literal, literals) {
        const char *label = literal->label, *text = literal->text->str;
        bool is_exact = strcmp(label, "expression") == 0 && *text != '\0';
        bool is_labelled =
            is_exact || strcmp(label, name) == 0 || g_strv_contains(successor_labels, label);
        bool is_version = g_ascii_isdigit(text[*text == 'v']) || strcmp(text, "none") == 0;
        if ((is_labelled || (follows_old && *label == '\0')) && !is_version) {
            advice->advises = true;
            advice->arguments_kind = is_exact ? UW_ARGUMENTS_EXACT : UW_ARGUMENTS_SHOWN;
            if (read_name(text, advice))
                drop_common(advice, &old);
            if (advice->name != NULL || is_exact || strchr(text, ' ') == NULL)
                return true;
        }
        uw_advice_clear(&old);
        follows_old = read_name(text, &old) && strcmp(last_part(old.name), name) == 0;
    }
    return false;
}

static bool is_comment(const char *mark)
{
    mark += strspn(mark, "# ");
    return g_str_has_prefix(mark, "Deprecated:") || strstr(mark, "<<") != NULL ||
           (g_str_has_prefix(mark, "@deprecated") &&
            strchr("(_", mark[strlen("@deprecated")]) == NULL);
}

UwAdvice uw_mark_read(const char *mark, const char *name)
{
    UwAdvice advice = {.advises = strlen(mark) > MARK_LIMIT};
    if (advice.advises)
        return advice;
    if (is_comment(mark)) {
        static GRegex *kept;
        g_autofree char *joined =
            g_regex_replace_literal(compile(&kept, "\\n\\s*# "), mark, -1, 0, " ", 0, NULL);
        read_prose(joined ?: "", name, &advice);
        return advice;
    }
    g_autoptr(GPtrArray) literals = read_literals(mark);
    if (read_arguments(literals, name, &advice)) {
        /* The helper also turns the old values into new ones. */
        if (strstr(mark, "mapping") != NULL || strstr(mark, "lambda") != NULL)
            g_clear_pointer(&advice.name, g_free);
        return advice;
    }
    g_autoptr(GString) prose = g_string_new(NULL);
    UW_EACH (const Literal, literal, literals)
        g_string_append_printf(prose, "%s ; ", literal->text->str);
    read_prose(prose->str, name, &advice);
    return advice;
}

bool uw_prose_advises(const char *text)
{
    g_autoptr(GArray) words = uw_words_read(text, (UwSpan){0, strlen(text)});
    return uw_words_have(words, cues);
}

void uw_advice_clear(UwAdvice *advice)
{
    g_clear_pointer(&advice->name, g_free);
    g_clear_pointer(&advice->arguments, g_free);
    g_clear_pointer(&advice->rival, g_free);
}
