#include "ecosystems/cargo/rust/expand.h"

#include "core/base/macros.h"
#include "ecosystems/cargo/rust/syntax.h"

#include <string.h>

#define STEP_LIMIT 200000
#define NESTING_LIMIT 64
#define OUTPUT_LIMIT (128 * UW_KIB)

typedef struct {
    const char *text;
    size_t length;
    size_t size; /* the tokens up to its closing bracket, with both; else 1 */
    bool is_spaced;
} Token;

typedef struct {
    const Token *start, *end;
} Run;

/* What a pattern, or one round of a repetition, has bound. */
typedef struct Frame Frame;
struct Frame {
    GArray *bindings; /* Binding */
    const Frame *outer;
};

typedef struct {
    const Token *name; /* NULL for a repetition */
    Run run;           /* what the name matched, or the repetition's pattern */
    GPtrArray *rounds; /* Frame, of a repetition */
} Binding;

typedef struct {
    GPtrArray *frames;
    GString *output;
    unsigned steps, depth;
} Expander;

static const char *skip_blank(const char *at)
{
    for (unsigned open = 0; *at != '\0';) {
        if (at[0] == '/' && at[1] == '*')
            open++, at += 2;
        else if (open > 0 && at[0] == '*' && at[1] == '/')
            open--, at += 2;
        else if (open == 0 && at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n");
        else if (open > 0 || g_ascii_isspace(*at))
            at++;
        else
            break;
    }
    return at;
}

static const char *end_of_token(const char *at)
{
    size_t hashes = *at == 'r' ? strspn(at + 1, "#") : 0;
    const char *end = at + 1;
    if (*at == 'r' && at[hashes + 1] == '"') {
        for (end = at + hashes + 2; *end != '\0'; end++)
            if (*end == '"' && strspn(end + 1, "#") >= hashes)
                return end + 1 + hashes;
        return end;
    }
    bool is_character = *at == '\'' && at[1] != '\0' && (at[1] == '\\' || at[2] == '\'');
    if (*at == '"' || is_character) {
        while (*end != '\0' && *end != *at)
            end += 1 + (*end == '\\' && end[1] != '\0');
        return end + (*end != '\0');
    }
    if (*at != '\'' && !uw_rust_is_letter(*at))
        return end + (g_str_has_prefix(at, "::") || (strchr("-=", *at) != NULL && *end == '>'));
    for (end += MIN(hashes, 1); uw_rust_is_letter(*end);)
        end++;
    return end;
}

/* NULL if the brackets do not pair up. */
static GArray *split(const char *text)
{
    g_autoptr(GArray) tokens = g_array_new(true, true, sizeof(Token));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(unsigned));
    for (const char *at = NULL, *last = text; *(at = skip_blank(last)) != '\0';) {
        const Token token = {at, end_of_token(at) - at, 1, at > last};
        last = at + token.length;
        if (strchr("([{", *at) != NULL)
            g_array_append_val(open, tokens->len);
        g_array_append_val(tokens, token);
        if (strchr(")]}", *at) == NULL)
            continue;
        if (open->len == 0)
            return NULL;
        unsigned first = g_array_index(open, unsigned, open->len - 1);
        g_array_index(tokens, Token, first).size = tokens->len - first;
        g_array_set_size(open, open->len - 1);
    }
    return open->len == 0 ? g_steal_pointer(&tokens) : NULL;
}

static Run whole(const GArray *tokens)
{
    const Token *first = (const Token *)(void *)tokens->data;
    return (Run){first, first + tokens->len};
}

static Run inside(const Token *group)
{
    return (Run){group + 1, group + group->size - 1};
}

static bool is_same(const Token *a, const Token *b)
{
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

static bool is(const Token *token, const Token *end, const char *text)
{
    return token < end && is_same(token, &(Token){text, strlen(text)});
}

static bool is_any(const Token *token, const Token *end, const char *const *texts)
{
    while (*texts != NULL && !is(token, end, *texts))
        texts++;
    return *texts != NULL;
}

/* `$( body ) separator count`, where the count is `*`, `+` or `?` */
typedef struct {
    Run body;
    const Token *separator, *count; /* the first may be NULL */
} Repetition;

static bool read_repetition(const Token *at, const Token *end, Repetition *found)
{
    if (!is(at, end, "$") || !is(at + 1, end, "("))
        return false;
    const Token *after = at + 1 + at[1].size;
    const char *const *operators = UW_STRV("*", "+", "?");
    bool is_separated =
        after < end && (!is_any(after, end, operators) ||
                        (!is(after, end, "?") && is_any(after + 1, end, operators)));
    *found = (Repetition){inside(at + 1), is_separated ? after : NULL, after + is_separated};
    return found->count < end;
}

/* A type, an expression or their like ends at what may follow it. */
static const Token *end_of_phrase(Run input, bool is_type)
{
    const Token *at = input.start;
    for (unsigned angles = 0; at < input.end; at += at->size) {
        bool ends =
            is_any(at, input.end, UW_STRV(",", ";", "=>")) ||
            (is_type && is_any(at, input.end, UW_STRV("=", ":", ">", "|", "{", "as", "where")));
        if (angles == 0 &&
            (ends || (is_type && at > input.start && is(at, input.end, "[") &&
                      !is_any(at - 1, at, UW_STRV("&", "mut", "const")) && *at[-1].text != '\'')))
            break;
        if (is(at, input.end, "<") &&
            (is_type || angles > 0 || at == input.start || is(at - 1, at, "::")))
            angles++;
        else if (is(at, input.end, ">") && angles > 0)
            angles--;
    }
    return at;
}

static const Token *end_of_item(Run input)
{
    bool has_value = false;
    for (const Token *at = input.start; at < input.end; at += at->size) {
        has_value |= is(at, input.end, "use") ||
                     (is(at, input.end, "=") && is(at + at->size + 1, input.end, "{"));
        if (is(at, input.end, ";") || (is(at, input.end, "{") && !has_value))
            return at + at->size;
    }
    return NULL;
}

/* NULL if the input does not start with one of that kind. */
static const Token *end_of_fragment(const Token *kind, Run input)
{
    const Token *at = input.start, *last = kind + 1;
    if (is(kind, last, "vis"))
        return !is(at, input.end, "pub") ? at
                                         : at + 1 + (is(at + 1, input.end, "(") ? at[1].size : 0);
    if (at == input.end)
        return NULL;
    if (is(kind, last, "tt") || (is(kind, last, "block") && *at->text == '{'))
        return at + at->size;
    if (is(kind, last, "ident"))
        return uw_rust_is_letter(*at->text) && !g_ascii_isdigit(*at->text) ? at + 1 : NULL;
    if (is(kind, last, "lifetime") || is(kind, last, "block"))
        return *at->text == '\'' ? at + 1 : NULL;
    if (is(kind, last, "item"))
        return end_of_item(input);
    if (is(kind, last, "literal"))
        return g_ascii_isdigit(*at->text) || strchr("\"'-", *at->text) != NULL ||
                       is_any(at, input.end, UW_STRV("true", "false"))
                   ? end_of_phrase(input, true)
                   : NULL;
    const Token *end = end_of_phrase(input, is_any(kind, last, UW_STRV("ty", "path")));
    return end > at && strchr("#@", *at->text) == NULL ? end : NULL;
}

static void clear_binding(void *data)
{
    g_clear_pointer(&((Binding *)data)->rounds, g_ptr_array_unref);
}

static Frame *new_frame(Expander *expander)
{
    Frame *frame = g_memdup2(&(Frame){g_array_new(false, false, sizeof(Binding))}, sizeof(Frame));
    g_array_set_clear_func(frame->bindings, clear_binding);
    g_ptr_array_add(expander->frames, frame);
    return frame;
}

static void free_frame(void *data)
{
    g_array_unref(((Frame *)data)->bindings);
    g_free(data);
}

static const Token *match(Expander *expander, Run pattern, Run input, Frame *frame);

static const Token *match_rounds(Expander *expander, Repetition repetition, Run input, Frame *frame)
{
    const Binding binding = {NULL, repetition.body, g_ptr_array_new()};
    g_array_append_val(frame->bindings, binding);
    char sign = *repetition.count->text;
    while (input.start < input.end && (sign != '?' || binding.rounds->len == 0)) {
        bool needs_separator = binding.rounds->len > 0 && repetition.separator != NULL;
        if (needs_separator && !is_same(input.start, repetition.separator))
            break;
        Frame *round = new_frame(expander);
        const Token *end = match(expander, repetition.body,
                                 (Run){input.start + needs_separator, input.end}, round);
        if (end == NULL || end == input.start)
            break;
        g_ptr_array_add(binding.rounds, round);
        input.start = end;
    }
    return sign != '+' || binding.rounds->len > 0 ? input.start : NULL;
}

/* Where the input goes on after the pattern; NULL if it does not start with it. */
static const Token *match(Expander *expander, Run pattern, Run input, Frame *frame)
{
    expander->depth++;
    for (const Token *at = pattern.start; at < pattern.end && input.start != NULL;) {
        Repetition repetition = {0};
        if (++expander->steps > STEP_LIMIT || expander->depth > NESTING_LIMIT) {
            expander->steps = STEP_LIMIT + 1;
            input.start = NULL;
        } else if (read_repetition(at, pattern.end, &repetition)) {
            input.start = match_rounds(expander, repetition, input, frame);
            at = repetition.count + 1;
        } else if (is(at, pattern.end, "$") && at + 3 < pattern.end &&
                   is(at + 2, pattern.end, ":")) {
            const Binding binding = {at + 1, {input.start, end_of_fragment(at + 3, input)}};
            g_array_append_val(frame->bindings, binding);
            expander->steps += (binding.run.end != NULL ? binding.run.end - input.start : 0) / 16;
            input.start = binding.run.end;
            at += 4;
        } else {
            bool fits = input.start < input.end && is_same(at, input.start) &&
                        (at->size == 1 || match(expander, inside(at), inside(input.start), frame) ==
                                              inside(input.start).end);
            input.start = fits ? input.start + input.start->size : NULL;
            at += at->size;
        }
    }
    expander->depth--;
    return input.start;
}

static bool names(Run run, const Token *name)
{
    for (const Token *at = run.start; at + 1 < run.end; at++)
        if (*at->text == '$' && is_same(at + 1, name))
            return true;
    return false;
}

/* The innermost binding of the name, or the repetition that has it; NULL if there is none. */
static const Binding *find(const Frame *frame, const Token *name)
{
    for (; frame != NULL; frame = frame->outer) {
        for (unsigned i = 0; i < frame->bindings->len; i++) {
            const Binding *binding = &g_array_index(frame->bindings, Binding, i);
            if (binding->name != NULL ? is_same(binding->name, name) : names(binding->run, name))
                return binding;
        }
    }
    return NULL;
}

static void write_token(Expander *expander, const Token *token, bool is_spaced)
{
    GString *output = expander->output;
    if (is_spaced || (output->len > 0 && uw_rust_is_letter(output->str[output->len - 1]) &&
                      uw_rust_is_letter(*token->text)))
        g_string_append_c(output, ' ');
    g_string_append_len(output, token->text, (gssize)token->length);
}

static bool write_run(Expander *expander, Run body, const Frame *frame);

/* All the repetitions that the body names go round together. */
static bool write_rounds(Expander *expander, Repetition repetition, const Frame *frame)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    for (const Token *at = repetition.body.start; at + 1 < repetition.body.end; at++) {
        const Binding *binding = *at->text == '$' ? find(frame, at + 1) : NULL;
        if (binding != NULL && binding->rounds != NULL &&
            !g_ptr_array_find(lists, binding->rounds, NULL))
            g_ptr_array_add(lists, binding->rounds);
    }
    unsigned count = G_MAXUINT;
    UW_EACH (const GPtrArray, rounds, lists)
        count = MIN(count, rounds->len);
    bool is_written = lists->len > 0;
    for (unsigned i = 0; is_written && i < count; i++) {
        g_autofree Frame *frames = g_new(Frame, lists->len);
        for (unsigned j = 0; j < lists->len; j++) {
            const Frame *round = g_ptr_array_index((GPtrArray *)lists->pdata[j], i);
            frames[j] = (Frame){round->bindings, j > 0 ? &frames[j - 1] : frame};
        }
        if (i > 0 && repetition.separator != NULL)
            write_token(expander, repetition.separator, false);
        is_written = write_run(expander, repetition.body, &frames[lists->len - 1]);
    }
    return is_written;
}

static bool write_run(Expander *expander, Run body, const Frame *frame)
{
    bool is_written = ++expander->depth <= NESTING_LIMIT;
    for (const Token *at = body.start; is_written && at < body.end; at++) {
        Repetition repetition = {0};
        const Binding *binding = *at->text == '$' && at + 1 < body.end ? find(frame, at + 1) : NULL;
        if (read_repetition(at, body.end, &repetition)) {
            is_written = write_rounds(expander, repetition, frame);
            at = repetition.count;
        } else if (binding != NULL) {
            is_written = binding->name != NULL;
            for (const Token *given = binding->run.start; given < binding->run.end; given++)
                write_token(expander, given,
                            given == binding->run.start ? at->is_spaced : given->is_spaced);
            at++;
        } else if (*at->text == '$' && is(at + 1, body.end, "crate")) {
            write_token(expander, ++at, true);
        } else {
            write_token(expander, at, at->is_spaced);
        }
        is_written &= ++expander->steps <= STEP_LIMIT && expander->output->len <= OUTPUT_LIMIT;
    }
    expander->depth--;
    return is_written;
}

char *uw_rust_expand(const char *definition, const char *input)
{
    g_autoptr(GArray) macro = split(definition);
    g_autoptr(GArray) given = split(input);
    const unsigned head = 3; /* `macro_rules`, `!` and the name */
    if (macro == NULL || given == NULL || macro->len <= head)
        return NULL;
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func(free_frame);
    g_autoptr(GString) output = g_string_new("");
    Expander expander = {frames, output};
    const Run rules = inside(whole(macro).start + head);
    for (const Token *rule = rules.start; rule < rules.end && rule->size > 1;) {
        const Token *body = rule + rule->size + 1;
        if (body >= rules.end || body->size == 1 || expander.steps > STEP_LIMIT)
            return NULL;
        Frame *frame = new_frame(&expander);
        if (match(&expander, inside(rule), whole(given), frame) == whole(given).end)
            return write_run(&expander, inside(body), frame)
                       ? g_strdelimit(g_strdup(output->str), "\r\n", ' ')
                       : NULL;
        rule = body + body->size + 1;
    }
    return NULL;
}
