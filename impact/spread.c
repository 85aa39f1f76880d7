#include "impact/spread.h"

#include "core/base/interrupt.h"

#include <string.h>

#define CHAIN_LIMIT 8

/* Files that share a namespace. */
typedef struct {
    const char *name;
    UwTerm *exports;      /* of all of its files that are loaded */
    GHashTable *used;     /* the words that were looked for among its importers; "" is any */
    GHashTable *declared; /* and among its own files */
} Unit;

static void free_import(void *data)
{
    g_free(((UwImported *)data)->key);
    g_free(data);
}

static void add_import(GPtrArray *imports, UwTerm *term, char *key)
{
    g_ptr_array_add(imports, g_memdup2(&(UwImported){term, key}, sizeof(UwImported)));
}

static GHashTable *words_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void free_unit(void *data)
{
    Unit *unit = data;
    g_hash_table_unref(unit->used);
    g_hash_table_unref(unit->declared);
    g_free(unit);
}

static Unit *unit_named(UwSpread *spread, const char *name, UwGraph *graph)
{
    Unit *unit = g_hash_table_lookup(spread->units, name);
    if (unit == NULL) {
        UwTerm *exports = uw_flow_add_whole(spread->flow, graph, (UwTerm){.name = name});
        unit = g_memdup2(&(Unit){exports->name, exports, words_new(), words_new()}, sizeof(Unit));
        g_hash_table_insert(spread->units, (void *)unit->name, unit);
    }
    return unit;
}

/* Whether a string other than an import's could be, or start, a specifier of the package. */
static bool spells_package(const UwSpread *spread, const UwGraph *graph)
{
    UW_EACH (const UwTerm, term, graph->terms)
        UW_EACH (const char, name,
                 term->kind == UW_TERM_LITERAL && term->detail != NULL ? spread->search->names
                                                                       : NULL)
            if (g_str_has_prefix(term->detail, name))
                return true;
    return false;
}

static char *module_key(const UwSpread *spread, const UwImport *import)
{
    char *key = NULL;
    for (size_t i = 0; key == NULL && import->specifier != NULL && i < spread->search->names->len;
         i++)
        key = spread->language->module_key(import, spread->search->names->pdata[i]);
    return key;
}

static void import_local(UwSpread *spread, UwTerm *term, const UwImport *import)
{
    bool is_guess = false;
    g_autofree char *key = spread->language->local_file(import, &is_guess);
    term->flags |= is_guess ? UW_TERM_UNKNOWN : 0;
    if (key != NULL && spread->language->unit == NULL)
        add_import(spread->waiting, term, g_steal_pointer(&key));
    else if (key != NULL && uw_code_members(spread->search->code, key) != NULL)
        uw_flow_connect(spread->flow, unit_named(spread, key, term->graph)->exports, term);
}

/* Only in the first round do a file's own imports of the package count. */
static void load(UwSpread *spread, const char *path, UwSlice *slice)
{
    UwCode *code = spread->search->code;
    UwGraph *graph = uw_code_lower(code, path);
    g_hash_table_insert(spread->graphs, g_strdup(path), graph);
    if (graph == NULL)
        return;
    uw_slices_count(spread->slices, slice, graph->terms->len);
    const bool is_first = spread->slices->depth == 1;
    if (spread->language->unit != NULL)
        uw_flow_merge(spread->flow, unit_named(spread, uw_code_unit(code, path), graph)->exports,
                      graph->exports);
    uw_flow_add_graph(spread->flow, graph);
    bool may_compute = is_first && spells_package(spread, graph);
    UW_EACH (UwTerm, term, graph->terms) {
        if (term->kind != UW_TERM_IMPORT)
            continue;
        const UwImport import = {code->tree, path, term->name, term->detail};
        char *key = is_first ? module_key(spread, &import) : NULL;
        if (key != NULL || (may_compute && term->name == NULL))
            add_import(spread->imports, term, key);
        /* A unit's name may be a module's of the package too. */
        if ((key == NULL || spread->language->unit != NULL) && term->name != NULL &&
            !(term->flags & UW_TERM_GUESSED))
            import_local(spread, term, &import);
    }
}

/* Loads this walk's slice of the sorted paths. */
static void load_round(UwSpread *spread, const GPtrArray *paths)
{
    UwSlice *slice = uw_slices_begin(spread->slices, paths->len);
    for (; slice->end < paths->len && uw_interrupt_check(NULL); slice->end++) {
        if (g_hash_table_contains(spread->graphs, paths->pdata[slice->end]))
            continue;
        if (!uw_slices_admit(spread->slices, slice))
            break;
        load(spread, paths->pdata[slice->end], slice);
    }
}

void uw_spread_start(UwSpread *spread)
{
    spread->graphs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    spread->imports = g_ptr_array_new_with_free_func(free_import);
    spread->waiting = g_ptr_array_new_with_free_func(free_import);
    spread->holders = g_hash_table_new(NULL, NULL);
    spread->units = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_unit);
    spread->callees = words_new();
    load_round(spread, spread->search->paths);
    if (spread->slices->overflowed)
        return;
    uw_flow_run(spread->flow);
    /* A function of the repository's own that is called `require` imports nothing. */
    for (size_t i = spread->imports->len; i-- > 0;)
        if (uw_flow_locals(((const UwImported *)spread->imports->pdata[i])->term->of) != NULL)
            g_ptr_array_remove_index_fast(spread->imports, i);
}

static void connect_files(UwSpread *spread)
{
    for (size_t i = spread->waiting->len; i-- > 0;) {
        const UwImported *import = spread->waiting->pdata[i];
        const UwGraph *graph = g_hash_table_lookup(spread->graphs, import->key);
        if (graph != NULL) {
            uw_flow_connect(spread->flow, graph->exports, import->term);
            g_ptr_array_remove_index_fast(spread->waiting, i);
        }
    }
    uw_flow_run(spread->flow);
}

/* One round of looking for files. */
typedef struct {
    UwSpread *spread;
    GHashTable *barren;  /* see uw_flow_holds */
    GHashTable *files;   /* the term of each waiting import to its file */
    GHashTable *callees; /* each Unit to the new words that its own files may declare */
    GPtrArray *wanted;
} Round;

/* Adds the first word of a name, such as `valid` of `valid?`, unless it was looked for before. */
static void add_word(GHashTable *words, GHashTable *done, const char *name)
{
    size_t length = 0;
    while (*name != '\0' && !uw_code_is_letter(*name))
        name++;
    while (uw_code_is_letter(name[length]))
        length++;
    if (g_hash_table_add(done, g_strndup(name, length)))
        g_hash_table_add(words, g_strndup(name, length));
}

static void want_spellers(Round *round, const GPtrArray *paths, GHashTable *words)
{
    UW_EACH (const char, path, g_hash_table_size(words) > 0 ? paths : NULL)
        if (!g_hash_table_contains(round->spread->graphs, path) &&
            (g_hash_table_contains(words, "") ||
             uw_code_spells(round->spread->search->code, path, words)))
            g_ptr_array_add(round->wanted, g_strdup(path));
}

/* The names by which code gets at the package through `whole`, which is called `own`. What only
 * contains such names, as a namespace does, need not be spelt. */
static void gather_words(Round *round, Unit *unit, const UwTerm *whole, const char *own,
                         GHashTable *words)
{
    UW_EACH (const UwTerm, field, whole->parts) {
        bool is_named = field->role <= UW_ROLE_TYPE;
        if (!uw_flow_holds(field, round->barren))
            continue;
        if (is_named && field->stored != NULL)
            gather_words(round, unit, field->stored, field->name, words);
        else
            add_word(words, unit->used, is_named && whole == unit->exports ? field->name : own);
        if (is_named && field->stored == NULL && field->flags & UW_TERM_DECLARED)
            add_word(words, unit->used, field->name);
    }
}

static void want_importers(Round *round)
{
    UwSpread *spread = round->spread;
    UwCode *code = spread->search->code;
    UW_EACH (UwGraph, graph, spread->flow->graphs) {
        if (g_hash_table_contains(spread->holders, graph) ||
            !uw_flow_holds(graph->exports, round->barren))
            continue;
        g_hash_table_add(spread->holders, graph);
        const GPtrArray *importers = uw_code_importers(code, graph->path);
        UW_EACH (const char, path, spread->language->unit == NULL ? importers : NULL)
            g_ptr_array_add(round->wanted, g_strdup(path));
    }
    g_autoptr(GList) units = g_hash_table_get_values(spread->units);
    for (const GList *each = units; each != NULL; each = each->next) {
        Unit *unit = each->data;
        g_autoptr(GHashTable) words = words_new();
        gather_words(round, unit, unit->exports, "", words);
        want_spellers(round, uw_code_importers(code, unit->name), words);
    }
}

/* Notes the name, if `owner` is a unit or one of its types. */
static void want_declarer(Round *round, const UwTerm *owner, const char *name)
{
    UW_EACH (const UwTerm, object, name != NULL ? uw_flow_locals(owner) : NULL) {
        Unit *unit = object->kind == UW_TERM_OBJECT && object->name != NULL
                         ? g_hash_table_lookup(round->spread->units, object->name)
                         : NULL;
        if (unit == NULL || !uw_flow_is_whole(object))
            continue;
        if (!g_hash_table_contains(round->callees, unit))
            g_hash_table_insert(round->callees, unit, words_new());
        add_word(g_hash_table_lookup(round->callees, unit), unit->declared, name);
    }
}

/* Wants the file that a callee such as `helpers.run` comes from. */
static void want_callee(Round *round, const UwTerm *term)
{
    for (unsigned steps = 0; term != NULL && steps < CHAIN_LIMIT; steps++) {
        const char *file = g_hash_table_lookup(round->files, term);
        if (file != NULL && g_hash_table_add(round->spread->callees, g_strdup(file)))
            g_ptr_array_add(round->wanted, g_strdup(file));
        for (const UwTerm *asked = term; asked != NULL; asked = asked->rival) {
            if (asked->kind == UW_TERM_MEMBER)
                want_declarer(round, asked->of, asked->name);
            if (asked != term)
                want_callee(round,
                            g_hash_table_contains(round->files, asked->of) ? asked->of : NULL);
        }
        bool is_bound = term->kind == UW_TERM_NAME && term->variable != NULL;
        term = term->kind == UW_TERM_MEMBER ? term->of : is_bound ? term->variable->stored : NULL;
    }
}

static bool is_handed_something(Round *round, const UwTerm *call)
{
    UW_EACH (const UwTerm, argument, call->parts)
        if (uw_flow_holds(argument, round->barren))
            return true;
    return call->keywords != NULL && uw_flow_holds(call->keywords, round->barren);
}

/* Nothing says what implements an interface, so it may be declared far from the package. Where an
 * interface or a callback has changed, all that the file names is looked up, and so are the
 * methods. */
static void want_implementers(Round *round)
{
    UwFlow *flow = round->spread->flow;
    g_autoptr(GHashTable) graphs = g_hash_table_new(NULL, NULL);
    UW_EACH (const UwOffer, expected, flow->expected) {
        const UwView *view = expected->value->new;
        if ((uw_view_find(view, UW_ROLE_CALL, NULL).view == NULL && !uw_view_is_interface(view)) ||
            uw_diff_anything(flow->diff, expected->value, true) == NULL)
            continue;
        g_autoptr(GPtrArray) names = uw_view_names(view, UW_ROLE_VALUE);
        UW_EACH (const char, name, names)
            want_declarer(round, expected->term, name);
        const UwGraph *graph = expected->term->graph;
        const bool is_new = g_hash_table_add(graphs, (void *)graph);
        UW_EACH (const UwTerm, term, is_new ? graph->terms : NULL)
            if (term->kind == UW_TERM_MEMBER)
                want_declarer(round, term->of, term->name);
    }
}

/* Adds the files whose functions are handed something of the package's. */
static void want_callees(Round *round)
{
    UwSpread *spread = round->spread;
    UW_EACH (const UwImported, import, spread->waiting)
        g_hash_table_insert(round->files, import->term, import->key);
    UW_EACH (const UwGraph, graph, spread->flow->graphs)
        UW_EACH (const UwTerm, call, graph->terms)
            if (call->kind == UW_TERM_CALL && uw_flow_values(call->of) == NULL &&
                uw_flow_locals(call->of) == NULL && is_handed_something(round, call))
                want_callee(round, call->of);
    if (spread->language->implements_implicitly)
        want_implementers(round);
    g_autoptr(GList) units = g_hash_table_get_keys(round->callees);
    for (const GList *each = units; each != NULL; each = each->next)
        want_spellers(round, uw_code_members(spread->search->code, ((Unit *)each->data)->name),
                      g_hash_table_lookup(round->callees, each->data));
}

void uw_spread_follow(UwSpread *spread)
{
    for (unsigned known = 0; known < spread->flow->graphs->len && !spread->slices->overflowed &&
                             uw_interrupt_check(NULL);) {
        known = spread->flow->graphs->len;
        connect_files(spread);
        g_autoptr(GHashTable) barren = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) callees =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
        g_autoptr(GPtrArray) wanted = uw_strings_new();
        Round round = {spread, barren, files, callees, wanted};
        want_importers(&round);
        want_callees(&round);
        uw_strings_sort(wanted);
        load_round(spread, wanted);
    }
}

void uw_spread_load(UwSpread *spread, GHashTable *words)
{
    g_autoptr(GPtrArray) wanted = uw_strings_new();
    want_spellers(&(Round){spread, .wanted = wanted}, spread->search->governed, words);
    load_round(spread, wanted);
    uw_flow_run(spread->flow);
}

void uw_spread_clear(UwSpread *spread)
{
    g_clear_pointer(&spread->graphs, g_hash_table_unref);
    g_clear_pointer(&spread->imports, g_ptr_array_unref);
    g_clear_pointer(&spread->waiting, g_ptr_array_unref);
    g_clear_pointer(&spread->holders, g_hash_table_unref);
    g_clear_pointer(&spread->callees, g_hash_table_unref);
    g_clear_pointer(&spread->units, g_hash_table_unref);
}
