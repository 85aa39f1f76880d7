#include "core/trace/tracer.h"

#include "core/base/embedded.h"
#include "core/base/path.h"

#include <string.h>

typedef struct {
    size_t offset;
    size_t rank; /* at one offset, closers come first, and then what encloses more */
    char *text;
} Insertion;

struct UwTracing {
    const UwTracer *tracer;
    unsigned file, marks, probe;
    GString *pairs;      /* lines of "MARK PROBE" */
    GArray *insertions;  /* Insertion, of this file */
    GHashTable *numbers; /* a place in this file to the number of its mark */
};

static void take_insertion(UwTracing *tracing, size_t offset, size_t rank, char *text)
{
    g_array_append_vals(tracing->insertions, &(Insertion){offset, rank, text}, 1);
}

void uw_tracing_insert(UwTracing *tracing, size_t offset, const char *text)
{
    take_insertion(tracing, offset, 0, g_strdup(text));
}

void uw_tracing_mark(UwTracing *tracing, UwSpan span, const char *before, const char *after,
                     const char *closer)
{
    g_autofree char *place = g_strdup_printf("%zu %zu %s", span.start, span.end, before);
    void *number = NULL;
    if (!g_hash_table_lookup_extended(tracing->numbers, place, NULL, &number)) {
        g_autofree char *code = tracing->tracer->mark(tracing->file, tracing->marks);
        number = GUINT_TO_POINTER(tracing->marks++);
        g_hash_table_insert(tracing->numbers, g_steal_pointer(&place), number);
        take_insertion(tracing, span.start, *closer == '\0' ? 1 : G_MAXSIZE - span.end,
                       g_strconcat(before, code, after, NULL));
        uw_tracing_insert(tracing, span.end, closer);
    }
    g_string_append_printf(tracing->pairs, "%u %u\n", GPOINTER_TO_UINT(number), tracing->probe);
}

static int by_place(const void *left, const void *right)
{
    const Insertion *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset)
               ?: (a->rank > b->rank) - (a->rank < b->rank);
}

static GBytes *insert_all(GBytes *text, GArray *insertions)
{
    size_t size = 0, copied = 0;
    const char *data = g_bytes_get_data(text, &size);
    GString *marked = g_string_new(NULL);
    g_array_sort(insertions, by_place);
    for (unsigned i = 0; i < insertions->len; i++) {
        const Insertion *insertion = &g_array_index(insertions, Insertion, i);
        g_string_append_len(marked, data + copied, (gssize)(insertion->offset - copied));
        g_string_append(marked, insertion->text);
        copied = insertion->offset;
    }
    g_string_append_len(marked, data + copied, (gssize)(size - copied));
    return g_string_free_to_bytes(marked);
}

static void clear_insertion(void *data)
{
    g_free(((Insertion *)data)->text);
}

static void put_text(UwTree *tree, const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    uw_tree_put(tree, path, bytes);
}

/* Takes the probes from `tracing->probe` on that share a file. */
static void trace_file(UwTracing *tracing, const UwWatch *watch, UwTree *helpers)
{
    const UwTracer *tracer = tracing->tracer;
    const UwProbe *probes = (const void *)watch->probes->data;
    const char *path = probes[tracing->probe].file;
    g_autoptr(GBytes) text = g_str_has_suffix(path, tracer->suffix)
                                 ? uw_tree_read(watch->tree, path, UW_SOURCE_LIMIT, NULL)
                                 : NULL;
    g_autoptr(UwSyntax) syntax = text ? uw_syntax_parse(tracer->grammar(), text, NULL) : NULL;
    g_array_set_size(tracing->insertions, 0);
    g_hash_table_remove_all(tracing->numbers);
    for (; tracing->probe < watch->probes->len && g_str_equal(probes[tracing->probe].file, path);
         tracing->probe++) {
        const uint32_t at = (uint32_t)probes[tracing->probe].offset;
        if (syntax != NULL)
            tracer->locate(tracing, syntax,
                           ts_node_descendant_for_byte_range(syntax->root, at, at + 1));
    }
    if (tracing->insertions->len == 0)
        return;
    if (tracer->finish != NULL)
        tracer->finish(tracing, syntax, tracing->file, tracing->marks);
    g_autoptr(GBytes) marked = insert_all(text, tracing->insertions);
    g_autofree char *marked_path = g_strconcat("marked/", path, NULL);
    g_autofree char *plain_path = g_strconcat("plain/", path, NULL);
    uw_tree_put(helpers, marked_path, marked);
    uw_tree_put(helpers, plain_path, text);
}

UwTree *uw_tracer_helpers(const UwTracer *tracer, const UwWatch *watch, const char *const *files)
{
    UwTree *helpers = uw_tree_new(NULL);
    put_text(helpers, "tracer.sh", uw_embedded("core/trace/data/tracer.sh"));
    for (; *files != NULL; files++) {
        g_autofree char *name = g_strndup(uw_path_name(*files), strcspn(uw_path_name(*files), "."));
        put_text(helpers, name, uw_embedded(*files));
    }
    g_autoptr(GString) pairs = g_string_new(NULL);
    g_autoptr(GArray) insertions = g_array_new(false, false, sizeof(Insertion));
    g_array_set_clear_func(insertions, clear_insertion);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UwTracing tracing = {tracer, .pairs = pairs, insertions, numbers};
    for (; watch->probes != NULL && tracing.probe < watch->probes->len; tracing.file++)
        trace_file(&tracing, watch, helpers);
    put_text(helpers, "marks", pairs->str);
    return helpers;
}

static void read_each(const UwOutput *output, const char *suffix, UwTraceReader read,
                      UwReport *report)
{
    UW_EACH (const char, path, uw_tree_paths(output->reports)) {
        g_autoptr(GBytes) bytes = g_str_has_suffix(path, suffix)
                                      ? uw_tree_read(output->reports, path, G_MAXSSIZE, NULL)
                                      : NULL;
        g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : NULL;
        if (text != NULL)
            read(text, report);
    }
}

static void read_ran(char *text, UwReport *report)
{
    guint64 probe = 0;
    for (const char *line; (line = strsep(&text, "\n")) != NULL;)
        if (g_ascii_string_to_unsigned(line, 10, 0, G_MAXUINT, &probe, NULL))
            g_hash_table_add(report->ran, GUINT_TO_POINTER(probe));
}

void uw_tracer_read(const UwOutput *output, UwTraceReader tests, UwTraceReader uses,
                    UwReport *report)
{
    read_each(output, ".tests", tests, report);
    read_each(output, ".uses", uses, report);
    read_each(output, ".ran", read_ran, report);
}
