#include "notice/notes/names.h"

#include <string.h>

#define MAX_NAME_BYTES 200

static const char values[] = "true|false|null|nil|none|undefined|nan|infinity|this";
static const char keywords[] =
    "any|array|async|await|bigint|bool|boolean|buffer|const|enum|float|function|int|interface|let|"
    "never|number|object|optional|private|promise|protected|public|readonly|required|static|str|"
    "string|type|uint8array|unknown|var|void";
static const char prose[] =
    "it|them|that|these|those|the|file*|folder*|variable*|method*|function*|"
    "option*|package*|project|repo*|test*|master|lowercase|uppercase|"
    "camelcase|pascalcase|snake_case";
static const char file_types[] = "cjs|md|mjs|js|jsx|py|rb|rst|ts|tsx|txt|yaml|yml";

bool uw_word_is_code_like(const UwWord *word)
{
    if (word->kind != UW_WORD_PLAIN)
        return word->kind == UW_WORD_CODE;
    for (size_t i = 0; i + 1 < word->length; i++) {
        char c = word->text[i];
        char next = word->text[i + 1];
        if (c == '_' || (c == '(' && next == ')') ||
            (g_ascii_islower(c) && g_ascii_isupper(next)) ||
            ((c == '.' || c == '#') && g_ascii_isalpha(next)))
            return true;
    }
    return false;
}

static bool text_is(const char *text, const char *choices)
{
    return uw_word_is(&(UwWord){.text = text, .length = strlen(text)}, choices);
}

/* Appends "a.b" for "a.b", "a#b", "a::b" and ".a.b". Returns where the identifier ends, or NULL. */
static const char *read_dotted(const char *at, GString *name)
{
    at += *at == '.' || *at == '#';
    for (;;) {
        const char *start = at;
        while (g_ascii_isalnum(*at) || *at == '_' || *at == '$')
            at++;
        if (at == start || g_ascii_isdigit(*start))
            return NULL;
        g_string_append_len(name, start, at - start);
        size_t separator = g_str_has_prefix(at, "::") ? 2 : *at == '.' || *at == '#';
        if (separator == 0)
            return at;
        g_string_append_c(name, '.');
        at += separator;
    }
}

/* `arguments` gets what stands between the call brackets. */
static char *read_name(const UwWord *word, UwClaim claim, char **arguments)
{
    if (word->length > MAX_NAME_BYTES || uw_word_is(word, prose))
        return NULL;
    g_autofree char *text = g_strstrip(g_strndup(word->text, word->length));
    g_autoptr(GString) name = g_string_new(NULL);
    const char *rest = read_dotted(text, name);
    if (rest == NULL)
        return NULL;
    size_t inside = *rest == '(' ? strcspn(rest + 1, "()$;|&`") : 0;
    if (*rest != '\0' && (*rest != '(' || strcmp(rest + 1 + inside, ")") != 0))
        return NULL;
    *arguments = g_strndup(rest + (*rest == '('), inside);

    const char *dot = strrchr(name->str, '.');
    bool is_shell_variable = text[0] == '$' && (text[1] == '(' || g_ascii_isupper(text[1]));
    bool is_other = text_is(name->str, values) || (dot != NULL && text_is(dot + 1, file_types)) ||
                    (claim != UW_CLAIM_RENAME && text_is(name->str, keywords));
    if (is_shell_variable || (is_other && *rest != '('))
        return NULL;
    return g_strdup(name->str);
}

bool uw_names_read(const UwWord *old_word, const UwWord *new_word, UwClaim claim, char **old_name,
                   char **new_name)
{
    g_autofree char *old_arguments = NULL;
    g_autofree char *new_arguments = NULL;
    g_autofree char *from = read_name(old_word, claim, &old_arguments);
    g_autofree char *to = read_name(new_word, claim, &new_arguments);
    if (from == NULL || to == NULL || strcmp(from, to) == 0)
        return false;
    /* From `a(x)` to `b({x})` takes more than a new name. */
    bool only_one_shows_them = *old_arguments == '\0' || *new_arguments == '\0';
    if (strcmp(old_arguments, new_arguments) != 0 &&
        !(claim == UW_CLAIM_RENAME && only_one_shows_them))
        return false;
    *old_name = g_steal_pointer(&from);
    *new_name = g_steal_pointer(&to);
    return true;
}
