/* Evaluates the strings of a script, and remembers where each part is written. */
#include "ecosystems/maven/gradle/build.h"

#include <string.h>

/* Past either limit a value is unknown, which ends cycles too. */
#define REFERENCE_LIMIT 100
#define LENGTH_LIMIT (4 * UW_KIB)

typedef struct {
    size_t start, end; /* in the string */
    const char *path;
    size_t offset; /* in the file */
} Piece;

struct UwGradleText {
    UwMavenReader *reader;
    GString *string;
    GArray *pieces;
    unsigned references;
};

typedef struct {
    const char *name;
    bool skips_locals, starts_at_root;
} Reference;

static const char *const *const holders =
    UW_STRV("project", "rootProject", "ext", "extra", "gradle", "properties", "providers",
            "settings", "this");
static const char *const *const getters =
    UW_STRV("property", "findProperty", "getProperty", "gradleProperty", "get", "getValue");
static const char *const *const conversions =
    UW_STRV("get", "toString", "asProvider", "trim", "getOrNull");

static bool evaluate(UwGradleText *text, UwGradleCode code);

bool uw_gradle_take_collection(UwTokens *run, UwTokens *items)
{
    UwTokens rest = *run;
    bool is_call = uw_tokens_take_any(
        &rest, UW_STRV("listOf", "setOf", "arrayOf", "mapOf", "mutableMapOf", "hashMapOf"));
    if (!uw_tokens_take(&rest, is_call ? '(' : '[', items) || rest.at != rest.end)
        return false;
    *run = rest;
    return true;
}

static bool append_literal(GString *name, UwTokens run)
{
    UwTokens inside;
    if (!uw_tokens_take(&run, UW_TOKEN_STRING, &inside) || run.at != run.end ||
        inside.end - inside.at != 1 || inside.at->kind != UW_TOKEN_TEXT)
        return false;
    g_string_append_len(g_string_append_c(name, '.'), inside.at->text, inside.at->length);
    return true;
}

/* Takes what leaves a value as it is: `!!`, `as String`, and the `?` of `?.`. */
static void skip_decoration(UwTokens *run)
{
    while (uw_tokens_take(run, '!', NULL) ||
           (uw_tokens_take_word(run, "as") && uw_tokens_take_word(run, "String")) ||
           (uw_tokens_kind(uw_tokens_rest(*run)) != ':' && uw_tokens_take(run, '?', NULL)))
        continue;
}

static bool read_step(UwTokens *run, GString *name, Reference *reference)
{
    UwTokens word = *run, inside;
    if (uw_tokens_kind(word) == UW_TOKEN_STRING && name->len > 0) {
        *run = uw_tokens_rest(word);
        return append_literal(name, (UwTokens){word.at, run->at});
    }
    if (!uw_tokens_take(run, UW_TOKEN_NAME, NULL))
        return false;
    if (uw_tokens_take(run, '(', &inside)) {
        reference->skips_locals |= name->len == 0;
        return inside.at == inside.end
                   ? uw_tokens_start_with(word, conversions)
                   : uw_tokens_start_with(word, getters) && append_literal(name, inside);
    }
    if (name->len == 0 && uw_tokens_start_with(word, holders)) {
        reference->skips_locals = true;
        reference->starts_at_root |= uw_tokens_start_with(word, UW_STRV("rootProject"));
    } else {
        g_string_append_len(g_string_append_c(name, '.'), word.at->text, word.at->length);
    }
    return true;
}

static Reference read_reference(UwGradleCode code)
{
    Reference reference = {0};
    g_autoptr(GString) name = g_string_new(NULL);
    UwTokens run = code.tokens, inside;
    do {
        if (!read_step(&run, name, &reference))
            return (Reference){0};
        while (uw_tokens_take(&run, '[', &inside))
            if (!append_literal(name, inside))
                return (Reference){0};
        skip_decoration(&run);
    } while (uw_tokens_take(&run, '.', NULL));
    if (run.at == run.end && name->len > 0 && name->len < LENGTH_LIMIT)
        reference.name = uw_maven_keep(code.script->reader, name->str + 1);
    return reference;
}

const char *uw_gradle_reference(UwGradleCode code)
{
    return read_reference(code).name;
}

/* Of a project's scripts it is not known which are applied, so two that define a name leave it
 * unknown, unless one of them asks. */
static const UwGradleCode *find_shared(const UwGradleProject *project, const UwGradleScript *asking,
                                       const char *name)
{
    static const UwGradleCode unknown;
    const UwGradleCode *found = NULL;
    if (asking->project == project && g_hash_table_contains(asking->shared, name))
        return g_hash_table_lookup(asking->shared, name);
    UW_EACH (const UwGradleScript, script, project->scripts) {
        const UwGradleCode *definition = g_hash_table_lookup(script->shared, name);
        if (definition != NULL)
            found = found == NULL ? definition : &unknown;
    }
    if (found == NULL && project->properties != NULL)
        return g_hash_table_lookup(project->properties->shared, name);
    return found;
}

static const UwGradleCode *find_in_scope(UwGradleCode code, Reference reference)
{
    for (size_t length = strlen(code.scope) + 1; length-- > 0;) {
        if (length > 0 && code.scope[length - 1] != '.')
            continue;
        g_autofree char *name = g_strdup_printf("%.*s%s", (int)length, code.scope, reference.name);
        const UwGradleCode *found =
            reference.skips_locals ? NULL : g_hash_table_lookup(code.script->locals, name);
        const UwGradleProject *project = code.script->project;
        for (project = reference.starts_at_root ? project->root : project;
             found == NULL && project != NULL; project = project->parent)
            found = find_shared(project, code.script, name);
        if (found != NULL)
            return found;
    }
    return NULL;
}

/* `deps.test.junit` is also found where `deps.test = test` and `test.junit` is set. */
static const UwGradleCode *find(UwGradleCode code, Reference reference, unsigned *budget)
{
    const UwGradleCode *found = find_in_scope(code, reference);
    g_autofree char *prefix = g_strdup(reference.name);
    for (char *dot; found == NULL && *budget > 0 && (dot = strrchr(prefix, '.')) != NULL;) {
        (*budget)--;
        *dot = '\0';
        Reference holder = reference;
        holder.name = prefix;
        const UwGradleCode *alias = find_in_scope(code, holder);
        Reference target = alias && alias->tokens.at ? read_reference(*alias) : (Reference){0};
        if (target.name == NULL)
            continue;
        g_autofree char *name = g_strconcat(target.name, reference.name + (dot - prefix), NULL);
        target.name = name;
        found = find(*alias, target, budget);
    }
    return found;
}

const UwGradleCode *uw_gradle_definition(UwGradleCode code)
{
    Reference reference = read_reference(code);
    unsigned budget = REFERENCE_LIMIT;
    const UwGradleCode *found = reference.name != NULL ? find(code, reference, &budget) : NULL;
    return found != NULL && found->tokens.at != NULL ? found : NULL;
}

static bool evaluate_reference(UwGradleText *text, UwGradleCode code)
{
    const UwGradleCode *definition = uw_gradle_definition(code);
    unsigned first = text->pieces->len;
    if (definition == NULL || !evaluate(text, *definition))
        return false;
    /* No upgrade may edit the project's own version. */
    if (definition != g_hash_table_lookup(code.script->locals, "version") &&
        strcmp(uw_gradle_reference(code), "version") == 0)
        for (unsigned i = first; i < text->pieces->len; i++)
            g_array_index(text->pieces, Piece, i).path = NULL;
    return true;
}

static bool evaluate_string(UwGradleText *text, UwGradleCode code)
{
    for (UwTokens run = code.tokens, inside; run.at != run.end;) {
        const UwToken *token = run.at;
        if (uw_tokens_take(&run, '{', &inside)) {
            if (!evaluate(text, uw_gradle_code(code, inside)))
                return false;
            continue;
        }
        size_t start = text->string->len;
        if (start + token->length > LENGTH_LIMIT)
            return false;
        const Piece piece = {start, start + token->length, code.script->path, token->offset};
        g_array_append_val(text->pieces, piece);
        g_string_append_len(text->string, token->text, token->length);
        run = uw_tokens_rest(run);
    }
    return true;
}

static bool evaluate_term(UwGradleText *text, UwGradleCode code)
{
    UwTokens run = code.tokens, inside;
    char kind = uw_tokens_kind(run);
    if (kind != UW_TOKEN_STRING && kind != '(')
        return evaluate_reference(text, code);
    uw_tokens_take(&run, kind, &inside);
    skip_decoration(&run);
    if (uw_tokens_take(&run, '.', NULL) &&
        !(uw_tokens_take_any(&run, conversions) && uw_tokens_take(&run, '(', NULL)))
        return false;
    code.tokens = inside;
    return run.at == run.end && (kind == '(' ? evaluate(text, code) : evaluate_string(text, code));
}

static bool evaluate(UwGradleText *text, UwGradleCode code)
{
    UwTokens run = code.tokens;
    bool is_known = run.at != run.end && ++text->references <= REFERENCE_LIMIT;
    while (is_known && uw_tokens_take_item(&run, '+', &code.tokens))
        is_known = evaluate_term(text, code);
    return is_known;
}

static void free_text(UwGradleText *text)
{
    g_string_free(text->string, true);
    g_array_unref(text->pieces);
    g_free(text);
}

const UwGradleText *uw_gradle_evaluate(UwGradleCode code)
{
    UwGradleText *text = uw_maven_own(code.script->reader, g_new(UwGradleText, 1), free_text);
    *text = (UwGradleText){code.script->reader, g_string_new(NULL),
                           g_array_new(false, false, sizeof(Piece))};
    return evaluate(text, code) ? text : NULL;
}

const char *uw_gradle_string(const UwGradleText *text)
{
    return text->string->str;
}

UwMavenValue uw_gradle_part(const UwGradleText *text, size_t start, size_t end)
{
    UwMavenValue value = {
        uw_maven_take(text->reader, g_strndup(text->string->str + start, end - start))};
    for (unsigned i = 0; i < text->pieces->len; i++) {
        const Piece *piece = &g_array_index(text->pieces, Piece, i);
        if (piece->end <= start || piece->start >= end)
            continue;
        if (piece->path == NULL)
            return (UwMavenValue){value.text};
        value.path = piece->path;
        size_t offset = piece->offset + start - piece->start;
        if (piece->start <= start && end <= piece->end)
            value.span = (UwSpan){offset, offset + end - start};
    }
    return value;
}

UwMavenValue uw_gradle_value(UwGradleCode code)
{
    const UwGradleText *text = uw_gradle_evaluate(code);
    return text != NULL ? uw_gradle_part(text, 0, text->string->len) : (UwMavenValue){0};
}
