#include "notice/notes/names.h"

#include <string.h>

#define MAX_NAME_BYTES 200
#define TYPE_PARAMETERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ, "

static const char values[] = "true|false|null|nil|none|undefined|nan|infinity|this";
static const char keywords[] =
    "any|array|async|await|bigint|bool|boolean|buffer|const|enum|float|function|int|interface|let|"
    "never|number|object|optional|private|promise|protected|public|readonly|required|static|str|"
    "string|type|uint8array|unknown|var|void";
static const char prose[] =
    "has|have|is|was|been|it|them|that|these|those|the|file*|folder*|variable*|method*|function*|"
    "option*|package*|project|repo*|test*|master|lowercase|uppercase|"
    "camelcase|pascalcase|snake_case";
static const char declarers[] = "fn|func|fun|def|class|struct|enum|trait";
static const char file_types[] = "cjs|md|mjs|js|jsx|py|rb|rs|rst|toml|ts|tsx|txt|yaml|yml";

bool uw_word_is_code_like(const UwWord *word)
{
    if (word->kind != UW_WORD_PLAIN)
        return word->kind == UW_WORD_CODE;
    for (size_t i = 0; i + 1 < word->length; i++) {
        char c = word->text[i];
        char next = word->text[i + 1];
        if (c == '_' || (c == '\\' && next == '_') || (c == '(' && next == ')') ||
            (g_ascii_islower(c) && g_ascii_isupper(next)) ||
            ((c == '.' || c == '#' || c == ':') && g_ascii_isalpha(next)))
            return true;
    }
    return false;
}

static bool text_is(const char *text, const char *choices)
{
    return uw_word_is(&(UwWord){.text = text, .length = strlen(text)}, choices);
}

/* Appends "a.b" for "a.b", "a#b", "a::b", "a<T>::b", "(*a).b" and ".a.b". Returns where the name
 * ends, or NULL. */
static const char *read_dotted(const char *at, GString *name)
{
    bool has_receiver = g_str_has_prefix(at, "(*");
    at += has_receiver || g_str_has_prefix(at, "::") ? 2 : *at == '.' || *at == '#' || *at == '@';
    for (;; has_receiver = false) {
        const char *start = at;
        while (g_ascii_isalnum(*at) || *at == '_' || *at == '$')
            at++;
        if (at == start || g_ascii_isdigit(*start))
            return NULL;
        g_string_append_len(name, start, at - start);
        if (*at == '<' && at[1 + strspn(at + 1, TYPE_PARAMETERS)] == '>')
            at = strchr(at, '>') + 1;
        at += has_receiver && *at == ')';
        size_t separator = g_str_has_prefix(at, "::") ? 2 : *at == '.' || *at == '#';
        if (separator == 0) {
            bool has_ending = *at == '?' || *at == '!';
            g_string_append_len(name, at, has_ending);
            return at + has_ending;
        }
        g_string_append_c(name, '.');
        at += separator;
    }
}

static char *text_of(const UwWord *word)
{
    GString *text =
        g_string_new_len(word->text, word->length <= MAX_NAME_BYTES ? (gssize)word->length : 0);
    g_string_replace(text, "\\_", "_", 0);
    size_t first = strcspn(text->str, " ");
    if (text->str[first] == ' ' && uw_word_is(&(UwWord){text->str, first}, declarers))
        g_string_erase(text, 0, (gssize)first);
    return g_strstrip(g_string_free(text, false));
}

UwName uw_name_read(const UwWord *word, UwClaim claim)
{
    g_autofree char *text = text_of(word);
    g_autoptr(GString) name = g_string_new(NULL);
    bool is_symbol = text[0] == ':' && text[1] != ':';
    const char *rest = uw_word_is(word, prose) ? NULL : read_dotted(text + is_symbol, name);
    if (rest == NULL)
        return (UwName){0};
    bool is_key = strcmp(rest, "=") == 0 || strcmp(rest, ":") == 0, is_call = *rest == '(';
    size_t inside = is_call ? strcspn(rest + 1, "()$;|&`") : 0;
    if (*rest != '\0' && !is_key && (!is_call || strcmp(rest + 1 + inside, ")") != 0))
        return (UwName){0};

    const char *dot = strrchr(name->str, '.');
    bool is_shell_variable = text[0] == '$' && (text[1] == '(' || g_ascii_isupper(text[1]));
    bool is_other =
        (dot != NULL && text_is(dot + 1, file_types)) ||
        (claim != UW_CLAIM_RENAME && (text_is(name->str, keywords) || text_is(name->str, values)));
    if (is_shell_variable || (is_other && !is_call))
        return (UwName){0};
    return (UwName){g_strdup(name->str),
                    is_call ? g_utf8_make_valid(rest + 1, (gssize)inside) : NULL,
                    is_key || is_symbol};
}

void uw_name_clear(UwName *name)
{
    g_free(name->dotted);
    g_free(name->arguments);
}

/* An import path or a package's name, as written: "@a/b-c", "example.org/a/v2". Else NULL. */
static char *read_path(const UwWord *word)
{
    g_autofree char *text = text_of(word);
    const char *start = text + (*text == '@'), *dot = strrchr(text, '.');
    if (!g_ascii_isalpha(*start) || strstr(text, "..") != NULL || strstr(text, "//") != NULL ||
        (dot != NULL && text_is(dot + 1, file_types)) || word->kind != UW_WORD_CODE)
        return NULL;
    for (const char *c = start; *c != '\0'; c++)
        if (!g_ascii_isalnum(*c) && (strchr("_-./:", *c) == NULL || c[1] == '\0'))
            return NULL;
    return g_steal_pointer(&text);
}

static const char *last_part(const char *name)
{
    return strrchr(name, '.') != NULL ? strrchr(name, '.') + 1 : name;
}

static bool take(UwRename *rename, UwRenameKind kind, const char *from, const char *to)
{
    if (from == NULL || to == NULL || strcmp(from, to) == 0)
        return false;
    *rename = (UwRename){g_strdup(from), g_strdup(to), .kind = kind};
    return true;
}

static bool read_paths(const UwStatement *statement, const char *old_name, UwRename *rename)
{
    g_autofree char *from = read_path(statement->old_word);
    g_autofree char *to = read_path(statement->new_word);
    if (to == NULL)
        return false;
    if (old_name != NULL && statement->claim == UW_CLAIM_MOVE &&
        statement->subject != UW_RENAME_MODULE) {
        g_autofree char *moved = g_strconcat(to, ".", last_part(old_name), NULL);
        return take(rename, UW_RENAME_MOVE, old_name, moved);
    }
    bool is_path = statement->subject == UW_RENAME_MODULE ||
                   (from != NULL && strchr(from, '/') != NULL && strchr(to, '/') != NULL);
    return is_path && take(rename, UW_RENAME_MODULE, from, to);
}

/* From `a(x)` to `b({x})` takes more than a new name. */
static bool is_called_alike(const UwName *from, const UwName *to, UwClaim claim)
{
    const char *a = from->arguments ? from->arguments : "", *b = to->arguments ? to->arguments : "";
    return strcmp(a, b) == 0 || (claim >= UW_CLAIM_RENAME && (*a == '\0' || *b == '\0'));
}

/* Whether a word of the name, as in `noCache` or `allow_retry`, is one of the choices. */
static bool has_word(const char *name, const char *choices)
{
    for (const char *start = last_part(name), *end = NULL; *start != '\0'; start = end) {
        for (end = start + 1;
             g_ascii_islower(*end) || (g_ascii_isupper(*end) && g_ascii_isupper(end[-1]));)
            end++;
        start += *start == '_';
        if (uw_word_is(&(UwWord){start, (size_t)(end - start)}, choices))
            return true;
    }
    return false;
}

/* From `allow_mutation` to `frozen`, the value has to change too. */
static bool may_invert(const char *from, const char *to, UwClaim claim)
{
    static const char denials[] = "no|not|dont|disable*|disallow*|skip|ignore|exclude|hide|without";
    static const char grants[] = "allow|enable*";
    return has_word(from, denials) != has_word(to, denials) ||
           (claim != UW_CLAIM_RENAME && has_word(from, grants) != has_word(to, grants));
}

bool uw_names_read(const UwStatement *statement, UwRename *rename)
{
    UwClaim claim = statement->claim;
    g_auto(UwName) from =
        uw_name_read(statement->old_word, claim == UW_CLAIM_IMPLIED ? claim : UW_CLAIM_RENAME);
    g_auto(UwName) to = uw_name_read(statement->new_word, claim);
    g_auto(UwName) owner =
        statement->owner != NULL ? uw_name_read(statement->owner, claim) : (UwName){0};
    g_autofree char *old_home =
        claim == UW_CLAIM_MOVE && statement->owner != NULL ? read_path(statement->owner) : NULL;
    if (statement->owner != NULL && owner.dotted == NULL && old_home == NULL)
        return false;
    const char *holder = owner.dotted != NULL ? owner.dotted : old_home;
    g_autofree char *old_name = holder != NULL && from.dotted != NULL && !strchr(from.dotted, '.')
                                    ? g_strconcat(holder, ".", from.dotted, NULL)
                                    : g_strdup(from.dotted);
    if (from.dotted == NULL || to.dotted == NULL)
        return read_paths(statement, old_name, rename);
    if (!is_called_alike(&from, &to, claim) ||
        (claim != UW_CLAIM_MOVE && may_invert(from.dotted, to.dotted, claim)))
        return false;
    bool keeps_name = strcmp(last_part(from.dotted), last_part(to.dotted)) == 0;
    if (statement->subject == UW_RENAME_KEY || from.is_key || to.is_key)
        return claim != UW_CLAIM_MOVE && !keeps_name &&
               take(rename, UW_RENAME_KEY, old_name, to.dotted);
    if (keeps_name)
        return strchr(to.dotted, '.') != NULL && take(rename, UW_RENAME_MOVE, old_name, to.dotted);
    /* "`a.b` moved to `c.d()`" names no home, and "module `a` moved to `b`" a new name. */
    if (claim != UW_CLAIM_MOVE || to.arguments != NULL || statement->subject == UW_RENAME_MODULE)
        return take(rename, UW_RENAME_SYMBOL, old_name, to.dotted);
    g_autofree char *moved = g_strconcat(to.dotted, ".", last_part(from.dotted), NULL);
    return take(rename, UW_RENAME_MOVE, old_name, moved);
}
