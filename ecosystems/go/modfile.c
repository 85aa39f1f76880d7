#include "ecosystems/go/modfile.h"

#include <string.h>

/* The longest directive, `replace A V => B W`, has six. */
#define MAX_TOKENS 8

typedef struct {
    const char *text;
    UwSpan span;
} Token;

typedef struct {
    Token tokens[MAX_TOKENS];
    unsigned count;
    const char *comment; /* the one that ends the line, trimmed; NULL if there is none */
} Line;

typedef struct Parser Parser;

typedef struct {
    const char *verb;
    const char *form;
    /* False if the arguments do not have the form. NULL where they say nothing of dependencies. */
    bool (*read)(Parser *parser, const Token *arguments, unsigned count);
} Directive;

struct Parser {
    UwGoModFile *file;
    const char *text;
    unsigned number;
    Line line;
    GString *above; /* the comment lines directly above this line */
    const Directive *block;
    const char *block_comment;
};

G_GNUC_PRINTF(2, 3)
static void complain(Parser *parser, const char *format, ...)
{
    if (parser->file->problem != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = uw_text_one_line(what, 200);
    parser->file->problem = g_strdup_printf("line %u: %s", parser->number, shown);
}

static char *keep(Parser *parser, size_t start, size_t end)
{
    return g_string_chunk_insert_len(parser->file->strings, parser->text + start,
                                     (gssize)(end - start));
}

static bool starts_comment(const char *text)
{
    return text[0] == '/' && text[1] == '/';
}

static bool is_punctuation(char c)
{
    return c != '\0' && strchr("()[]{},", c) != NULL;
}

/* Returns where the token ends, or 0 for a string that does not. */
static size_t read_token(Parser *parser, size_t at, size_t end, Token *token)
{
    const char *text = parser->text;
    char quote = text[at] == '"' || text[at] == '`' ? text[at] : '\0';
    size_t stop = at + 1;
    if (quote != '\0') {
        while (stop < end && text[stop] != quote)
            stop += quote == '"' && text[stop] == '\\' ? 2 : 1;
        if (stop >= end)
            return 0;
        *token = (Token){keep(parser, at + 1, stop), {at + 1, stop}};
        if (quote == '"' && strchr(token->text, '\\') != NULL) {
            g_autofree char *decoded = g_strcompress(token->text);
            token->text = g_string_chunk_insert(parser->file->strings, decoded);
        }
        return stop + 1;
    }
    while (!is_punctuation(text[at]) && stop < end && !g_ascii_isspace(text[stop]) &&
           !is_punctuation(text[stop]) && !starts_comment(text + stop))
        stop++;
    *token = (Token){keep(parser, at, stop), {at, stop}};
    return stop;
}

/* Returns what is wrong with the line, or NULL. */
static const char *split_line(Parser *parser, size_t at, size_t end)
{
    Line *line = &parser->line;
    *line = (Line){0};
    if (memchr(parser->text + at, '\0', end - at) != NULL)
        return "this is not UTF-8 text";
    while (at < end) {
        if (g_ascii_isspace(parser->text[at])) {
            at++;
        } else if (starts_comment(parser->text + at)) {
            line->comment = g_strstrip(keep(parser, at + 2, end));
            break;
        } else if (line->count == MAX_TOKENS) {
            return "too many words for one directive";
        } else {
            at = read_token(parser, at, end, &line->tokens[line->count++]);
            if (at == 0)
                return "a quoted string does not end";
        }
    }
    return NULL;
}

static bool is(const Token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

/* The comments above and beside this line, or else those of its block. */
static const char *directive_comment(Parser *parser)
{
    const char *beside = parser->line.comment;
    if (parser->above->len == 0 && beside == NULL && parser->block != NULL)
        return parser->block_comment;
    g_autofree char *all = g_strconcat(parser->above->str, beside, NULL);
    return g_string_chunk_insert(parser->file->strings, g_strstrip(all));
}

static const char *find_deprecation(Parser *parser)
{
    static const char mark[] = "Deprecated:";
    g_auto(GStrv) paragraphs = g_strsplit(directive_comment(parser), "\n\n", -1);
    for (char **paragraph = paragraphs; *paragraph != NULL; paragraph++)
        if (g_str_has_prefix(g_strchug(*paragraph), mark))
            return g_string_chunk_insert(parser->file->strings,
                                         g_strstrip(*paragraph + strlen(mark)));
    return NULL;
}

static bool read_module(Parser *parser, const Token *arguments, unsigned count)
{
    if (count != 1)
        return false;
    parser->file->module = arguments[0].text;
    parser->file->deprecated = find_deprecation(parser);
    return true;
}

static bool read_go(Parser *parser, const Token *arguments, unsigned count)
{
    if (count != 1 || !g_ascii_isdigit(*arguments[0].text))
        return false;
    parser->file->go = arguments[0].text;
    return true;
}

static bool read_toolchain(Parser *parser, const Token *arguments, unsigned count)
{
    if (count == 1)
        parser->file->toolchain = arguments[0].text;
    return count == 1;
}

static UwGoModule module_of(const Token *tokens, unsigned count)
{
    if (count == 1)
        return (UwGoModule){.path = tokens[0].text};
    return (UwGoModule){tokens[0].text, tokens[1].text, tokens[1].span};
}

static bool read_require(Parser *parser, const Token *arguments, unsigned count)
{
    if (count != 2)
        return false;
    const char *comment = parser->line.comment != NULL ? parser->line.comment : "";
    UwGoRequire require = {
        .module = module_of(arguments, count),
        .indirect = strcmp(comment, "indirect") == 0 || g_str_has_prefix(comment, "indirect;"),
    };
    g_ptr_array_add(parser->file->requirements, g_memdup2(&require, sizeof require));
    return true;
}

static bool read_exclude(Parser *parser, const Token *arguments, unsigned count)
{
    if (count != 2)
        return false;
    UwGoModule module = module_of(arguments, count);
    g_ptr_array_add(parser->file->exclusions, g_memdup2(&module, sizeof module));
    return true;
}

static bool is_folder(const char *path)
{
    return *path == '.' || *path == '/' || *path == '\\' ||
           (g_ascii_isalpha(*path) && path[1] == ':');
}

static bool read_replace(Parser *parser, const Token *arguments, unsigned count)
{
    unsigned arrow = count > 1 && is(&arguments[1], "=>") ? 1 : 2;
    if (count < arrow + 2 || count > arrow + 3 || !is(&arguments[arrow], "=>"))
        return false;
    UwGoReplace replace = {module_of(arguments, arrow),
                           module_of(arguments + arrow + 1, count - arrow - 1)};
    if ((replace.new.version == NULL) != is_folder(replace.new.path))
        return false;
    g_ptr_array_add(parser->file->replacements, g_memdup2(&replace, sizeof replace));
    return true;
}

static bool read_retract(Parser *parser, const Token *arguments, unsigned count)
{
    bool is_range =
        count == 5 && is(&arguments[0], "[") && is(&arguments[2], ",") && is(&arguments[4], "]");
    if (count != 1 && !is_range)
        return false;
    UwGoRetract retract = {arguments[is_range ? 1 : 0].text, arguments[is_range ? 3 : 0].text,
                           directive_comment(parser)};
    g_ptr_array_add(parser->file->retractions, g_memdup2(&retract, sizeof retract));
    return true;
}

static bool read_use(Parser *parser, const Token *arguments, unsigned count)
{
    if (count == 1)
        g_ptr_array_add(parser->file->uses, g_strdup(arguments[0].text));
    return count == 1;
}

static bool read_tool(Parser *parser, const Token *arguments, unsigned count)
{
    if (count == 1)
        g_ptr_array_add(parser->file->tools, g_strdup(arguments[0].text));
    return count == 1;
}

static const Directive directives[] = {
    {"require", "PATH VERSION", read_require},
    {"module", "PATH", read_module},
    {"go", "VERSION", read_go},
    {"exclude", "PATH VERSION", read_exclude},
    {"replace", "PATH [VERSION] => PATH VERSION`, or `replace PATH [VERSION] => ./FOLDER",
     read_replace},
    {"retract", "VERSION`, or `retract [LOW, HIGH]", read_retract},
    {"use", "FOLDER", read_use},
    {"tool", "PACKAGE", read_tool},
    {"toolchain", "NAME", read_toolchain},
    {"godebug"},
    {"ignore"},
};

static const Directive *find_directive(Parser *parser, const Token *verb)
{
    static const Directive unknown = {"unknown"};
    for (size_t i = 0; i < G_N_ELEMENTS(directives); i++)
        if (is(verb, directives[i].verb))
            return &directives[i];
    complain(parser, "unknown directive `%s`", verb->text);
    return &unknown;
}

static void apply(Parser *parser, const Directive *directive, const Token *arguments,
                  unsigned count)
{
    parser->file->directives++;
    if (directive->read != NULL && !directive->read(parser, arguments, count))
        complain(parser, "expected `%s %s`", directive->verb, directive->form);
}

static void read_statement(Parser *parser)
{
    const Token *tokens = parser->line.tokens;
    unsigned count = parser->line.count;
    if (parser->block != NULL) {
        if (count == 1 && is(&tokens[0], ")"))
            parser->block = NULL;
        else if (count > 1 && is(&tokens[count - 1], "("))
            complain(parser, "the `%s` block above has no `)`", parser->block->verb);
        else
            apply(parser, parser->block, tokens, count);
        return;
    }
    const Directive *directive = find_directive(parser, &tokens[0]);
    if (count == 2 && is(&tokens[1], "(")) {
        parser->block_comment = directive_comment(parser);
        parser->block = directive;
    } else if (count != 3 || !is(&tokens[1], "(") || !is(&tokens[2], ")")) {
        apply(parser, directive, tokens + 1, count - 1);
    }
}

static void read_line(Parser *parser, size_t start, size_t end)
{
    const char *problem = split_line(parser, start, end);
    if (problem != NULL) {
        complain(parser, "%s", problem);
    } else if (parser->line.count > 0) {
        read_statement(parser);
    } else if (parser->line.comment != NULL) {
        g_string_append_c(g_string_append(parser->above, parser->line.comment), '\n');
        return;
    }
    g_string_truncate(parser->above, 0);
}

UwGoModFile *uw_go_mod_file_read(GBytes *text)
{
    UwGoModFile *file = g_new(UwGoModFile, 1);
    *file = (UwGoModFile){
        .requirements = g_ptr_array_new_with_free_func(g_free),
        .replacements = g_ptr_array_new_with_free_func(g_free),
        .exclusions = g_ptr_array_new_with_free_func(g_free),
        .retractions = g_ptr_array_new_with_free_func(g_free),
        .uses = uw_strings_new(),
        .tools = uw_strings_new(),
        .strings = g_string_chunk_new(1024),
    };
    g_autofree char *copy = uw_text_dup(text);
    g_autoptr(GString) above = g_string_new(NULL);
    Parser parser = {.file = file, .text = copy, .above = above};
    size_t size = g_bytes_get_size(text);
    for (size_t at = uw_text_mark_length(text); at < size;) {
        const char *newline = memchr(copy + at, '\n', size - at);
        size_t end = newline != NULL ? (size_t)(newline - copy) : size;
        parser.number++;
        read_line(&parser, at, end);
        at = end + 1;
    }
    if (parser.block != NULL)
        complain(&parser, "the `%s` block has no `)`", parser.block->verb);
    return file;
}

const char *uw_go_folder_in(const char *module, const char *package)
{
    const char *rest = g_str_has_prefix(package, module) ? package + strlen(module) : "-";
    return *rest == '\0' ? "." : *rest == '/' ? rest + 1 : NULL;
}

const UwGoModule *uw_go_provider(const UwGoModFile *file, const char *package)
{
    const UwGoModule *longest = NULL;
    UW_EACH (const UwGoRequire, require, file->requirements)
        if (uw_go_folder_in(require->module.path, package) != NULL &&
            (longest == NULL || strlen(require->module.path) > strlen(longest->path)))
            longest = &require->module;
    return longest;
}

void uw_go_mod_file_free(UwGoModFile *file)
{
    g_ptr_array_unref(file->requirements);
    g_ptr_array_unref(file->replacements);
    g_ptr_array_unref(file->exclusions);
    g_ptr_array_unref(file->retractions);
    g_ptr_array_unref(file->uses);
    g_ptr_array_unref(file->tools);
    g_string_chunk_free(file->strings);
    g_free(file->problem);
    g_free(file);
}
