#include "ecosystems/go/language/outline.h"

#include <string.h>

typedef struct {
    const char *at, *end;
    GString *kept;
    GHashTable *marks;
    unsigned line, code_line, comment_line; /* the last that had code, and a comment */
    unsigned hidden;                        /* open braces, from that of a body or a literal */
    UwGoMark *mark;                         /* of the comment at hand */
    bool is_in_paragraph;
} Cutter;

static void free_mark(void *data)
{
    g_string_free(((UwGoMark *)data)->text, true);
    g_free(data);
}

static void read_comment_line(Cutter *cutter, const char *start, const char *end)
{
    const char *const word = "Deprecated:";
    while (start < end && (g_ascii_isspace(*start) || *start == '*'))
        start++;
    while (end > start && g_ascii_isspace(end[-1]))
        end--;
    if (cutter->line > cutter->comment_line + 1)
        g_clear_pointer(&cutter->mark, free_mark);
    cutter->comment_line = cutter->line;
    const size_t length = end - start;
    const char *const directive = &UW_GO_INLINE[strlen("//")];
    const bool inlines = length == strlen(directive) && memcmp(start, directive, length) == 0;
    const bool deprecates = length >= strlen(word) && memcmp(start, word, strlen(word)) == 0;
    if (cutter->mark == NULL && (inlines || deprecates))
        cutter->mark =
            g_memdup2(&(UwGoMark){g_string_new(UW_GO_INLINE), cutter->line}, sizeof(UwGoMark));
    if (inlines) {
        cutter->mark->is_inlined = true;
        cutter->is_in_paragraph = false;
    } else if (deprecates && strcmp(cutter->mark->text->str, UW_GO_INLINE) == 0) {
        g_string_append_len(g_string_truncate(cutter->mark->text, 0), start, end - start);
        cutter->mark->line = cutter->line;
        cutter->is_in_paragraph = true;
    } else if (cutter->mark != NULL) {
        cutter->is_in_paragraph &= length > 0 && (length < 3 || memcmp(start, "go:", 3) != 0);
        if (cutter->is_in_paragraph)
            g_string_append_len(g_string_append_c(cutter->mark->text, ' '), start, end - start);
    }
    if (cutter->mark != NULL && cutter->code_line == cutter->line)
        g_hash_table_insert(cutter->marks, GUINT_TO_POINTER(cutter->line),
                            g_steal_pointer(&cutter->mark));
}

static void end_line(Cutter *cutter)
{
    g_string_append_c(cutter->kept, '\n');
    cutter->line++;
}

static void cut_comment(Cutter *cutter)
{
    const char *closer = cutter->at[1] == '/' ? "\n" : "*/", *start = cutter->at + 2;
    const char *end = memmem(start, cutter->end - start, closer, strlen(closer)) ?: cutter->end;
    for (const char *stop = NULL; stop != end; start = stop + 1) {
        stop = memchr(start, '\n', end - start) ?: end;
        if (cutter->hidden == 0)
            read_comment_line(cutter, start, stop);
        if (stop != end)
            end_line(cutter);
    }
    g_string_append_c(cutter->kept, ' ');
    cutter->at = *closer == '*' && end < cutter->end ? end + 2 : end;
}

static void pass_string(Cutter *cutter)
{
    const char *start = cutter->at++, quote = *start;
    for (; cutter->at < cutter->end && *cutter->at != quote; cutter->at++) {
        if (*cutter->at == '\\' && quote != '`' && cutter->at + 1 < cutter->end)
            cutter->at++;
        else if (*cutter->at == '\n' && cutter->hidden > 0)
            end_line(cutter);
        else
            cutter->line += *cutter->at == '\n';
    }
    cutter->at += cutter->at < cutter->end;
    if (cutter->hidden == 0)
        g_string_append_len(cutter->kept, start, cutter->at - start);
}

static bool opens_type(const GString *kept)
{
    const char *end = kept->str + kept->len;
    while (end > kept->str && g_ascii_isspace(end[-1]))
        end--;
    const char *start = end;
    while (start > kept->str && (g_ascii_isalnum(start[-1]) || start[-1] == '_'))
        start--;
    return (end - start == 6 && memcmp(start, "struct", 6) == 0) ||
           (end - start == 9 && memcmp(start, "interface", 9) == 0);
}

static void pass_code(Cutter *cutter)
{
    const char c = *cutter->at;
    if (!g_ascii_isspace(c)) {
        cutter->code_line = cutter->line;
        if (cutter->mark != NULL && cutter->line == cutter->comment_line + 1)
            g_hash_table_insert(cutter->marks, GUINT_TO_POINTER(cutter->line),
                                g_steal_pointer(&cutter->mark));
        g_clear_pointer(&cutter->mark, free_mark);
    }
    if (c == '"' || c == '`' || c == '\'') {
        pass_string(cutter);
        return;
    }
    const bool hides = c == '{' && (cutter->hidden > 0 || !opens_type(cutter->kept));
    cutter->hidden -= c == '}' && cutter->hidden > 0;
    if (c == '\n')
        end_line(cutter);
    else if (cutter->hidden == 0)
        g_string_append_c(cutter->kept, c);
    cutter->hidden += hides;
    cutter->at++;
}

UwGoOutline *uw_go_outline_read(GBytes *text, GError **error)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size) ?: "";
    g_autoptr(GHashTable) marks = g_hash_table_new_full(NULL, NULL, NULL, free_mark);
    Cutter cutter = {bytes, bytes + size, g_string_sized_new(size / 4), marks, 1};
    while (cutter.at < cutter.end)
        if (*cutter.at == '/' && cutter.at + 1 < cutter.end &&
            (cutter.at[1] == '/' || cutter.at[1] == '*'))
            cut_comment(&cutter);
        else
            pass_code(&cutter);
    g_clear_pointer(&cutter.mark, free_mark);
    end_line(&cutter);
    g_autoptr(GBytes) kept = g_string_free_to_bytes(cutter.kept);
    UwSyntax *syntax = uw_syntax_parse(tree_sitter_go(), kept, error);
    if (syntax == NULL)
        return NULL;
    return g_memdup2(&(UwGoOutline){syntax, g_steal_pointer(&marks)}, sizeof(UwGoOutline));
}

const UwGoMark *uw_go_outline_mark(const UwGoOutline *outline, TSNode node)
{
    return g_hash_table_lookup(outline->marks, GUINT_TO_POINTER(ts_node_start_point(node).row + 1));
}

void uw_go_outline_free(UwGoOutline *outline)
{
    uw_syntax_free(outline->syntax);
    g_hash_table_unref(outline->marks);
    g_free(outline);
}
