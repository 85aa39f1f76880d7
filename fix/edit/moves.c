/* What each site asks of the code and of the imports. */
#include "fix/edit/plan.h"

#include <string.h>

#define UNKNOWN_IMPORT "it is not imported in a way that can be edited"

static const char *intern(const UwEditPlan *plan, UwSpan span)
{
    g_autofree char *text = uw_source_file_text(plan->file, span);
    return g_intern_string(text);
}

static const char *join(const UwEditPlan *plan, const char *home, const char *name)
{
    return uw_import_form("%s%s%s", home, *home != '\0' ? plan->ops->separator : "", name);
}

static const char *first_word(const char *path)
{
    int length = 0;
    while (uw_is_word_byte(path[length]))
        length++;
    return uw_import_form("%.*s", length, path);
}

/* `import a.b`, which is used as `a.b`. */
static bool is_plain(const UwEditPlan *plan, const UwEntry *entry)
{
    return plan->ops->nests_modules && entry->item->kind == UW_IMPORT_MODULE &&
           entry->item->alias.end == 0;
}

static bool sees(const UwEntry *entry, UwSpan use)
{
    return uw_span_holds(uw_entry_scope(entry), use);
}

/* Whether the code has the word for a name of its own; with `may_qualify`, other than before a
 * member. Nothing can be declared under a word that only ever stands there. */
static bool is_spoken(UwEditPlan *plan, const char *word, bool may_qualify)
{
    const GArray *places = uw_source_file_find(plan->file, word);
    for (unsigned i = 0; i < places->len; i++) {
        const UwLexeme *place = &g_array_index(places, UwLexeme, i);
        if (!place->in_import && !uw_source_file_is_member(plan->file, place->span.start) &&
            !(may_qualify &&
              g_str_has_prefix(plan->file->bytes + place->span.end, plan->ops->separator)) &&
            !uw_source_file_in_string(plan->file, place->span))
            return true;
    }
    return false;
}

/* Takes the word for `meaning`, if it is free or was taken for that. */
static bool claim(UwEditPlan *plan, const char *word, const char *meaning)
{
    const char *known = g_hash_table_lookup(plan->claims, word);
    if (known != NULL)
        return strcmp(known, meaning) == 0;
    UW_EACH (const UwEntry, entry, plan->entries)
        if (g_strcmp0(entry->local, word) == 0)
            return false;
    if (g_strv_contains(plan->file->language->reserved_words, word) || is_spoken(plan, word, false))
        return false;
    g_hash_table_insert(plan->claims, (void *)g_intern_string(word),
                        (void *)g_intern_string(meaning));
    return true;
}

const char *uw_edit_plan_module(UwEditPlan *plan, const UwSite *site)
{
    const char *module = g_intern_string(site->replacement);
    bool is_item = false, is_found = false;
    UW_EACH (UwEntry, entry, plan->entries) {
        const UwImportItem *item = entry->item;
        if (item->parts[0].end <= site->span.start || site->span.end <= item->parts[0].start)
            continue;
        is_item = true;
        const char *old = uw_entry_path(plan, entry, uw_entry_module_parts(entry), false);
        if (strcmp(old, site->symbol) != 0 && strcmp(join(plan, old, "*"), site->symbol) != 0)
            continue;
        const bool loses_name = is_plain(plan, entry) && first_word(module) != entry->local;
        if (loses_name && item->count > 1)
            return "the code would lose the name that this import gives it";
        if (loses_name)
            uw_edit_plan_splice(plan, (UwSpan){item->entry.end, item->entry.end},
                                uw_import_form("%s%s", item->joiner, entry->local), false);
        if (site->kept_name != NULL && item->kind == UW_IMPORT_MODULE && item->alias.end == 0) {
            entry->local = site->kept_name;
            uw_edit_plan_splice(plan, (UwSpan){item->entry.start, item->entry.start},
                                uw_import_form("%s ", site->kept_name), false);
        }
        entry->prefix = module;
        entry->replaced = uw_entry_module_parts(entry);
        is_found = true;
    }
    if (is_item)
        return is_found ? NULL : UNKNOWN_IMPORT;
    const UwSpan written = uw_text_find(plan->file->syntax->text, site->span, site->symbol);
    if (written.end == 0 || plan->file->bytes[written.end] == '.')
        return UNKNOWN_IMPORT;
    uw_edit_plan_splice(plan, written, module, true);
    return NULL;
}

/* As in `try: import new` and `except ImportError: import old`. */
static bool has_fallback(const UwEditPlan *plan, const UwEntry *entry, const char *path)
{
    const UwSpan whole = uw_syntax_span(plan->file->syntax->root), own = uw_entry_scope(entry);
    TSNode holder = ts_node_parent(ts_node_parent(entry->item->statement));
    if (uw_span_holds(own, whole) || !g_str_has_suffix(uw_syntax_type(holder), "_clause"))
        holder = ts_node_parent(entry->item->statement);
    const UwSpan branches = uw_syntax_span(ts_node_parent(holder));
    UW_EACH (const UwEntry, other, uw_span_holds(own, whole) ? NULL : plan->entries)
        if (uw_span_holds(branches, other->item->entry) &&
            !uw_span_holds(own, other->item->entry) &&
            uw_entry_path(plan, other, other->item->count, false) == path)
            return true;
    return false;
}

static const char *name_default(UwEditPlan *plan, UwEntry *entry, const UwSite *site)
{
    const UwImportItem *item = entry->item;
    if (item->name_form == NULL || site->home != NULL)
        return UNKNOWN_IMPORT;
    const char *name =
        strcmp(site->replacement, entry->local) == 0
            ? entry->local
            : uw_import_form("%s%s%s", site->replacement, item->joiner, entry->local);
    const char *module = uw_entry_path(plan, entry, item->count, true);
    entry->leaves = true;
    entry->heir = uw_edit_plan_need(plan, (UwNeed){entry, item->name_form, module, name, true});
    return NULL;
}

/* The site is the part at `index` of the entry's path. */
static const char *edit_part(UwEditPlan *plan, UwEntry *entry, unsigned index, const UwSite *site,
                             const char *name)
{
    const bool is_last = index == uw_entry_module_parts(entry);
    if (site->home != NULL && entry->item->name_form == NULL)
        return UNKNOWN_IMPORT;
    if (site->home != NULL && has_fallback(plan, entry, join(plan, site->home, site->replacement)))
        return "the file already allows for both places";
    if (is_last && name != intern(plan, site->span))
        entry->name = name;
    /* A later part's home is complete by itself. */
    if ((site->home != NULL || !is_last) && (entry->prefix == NULL || entry->replaced <= index)) {
        const char *home = site->home ?: uw_entry_path(plan, entry, index, true);
        entry->prefix = is_last ? g_intern_string(home) : join(plan, home, site->replacement);
        entry->replaced = index + !is_last;
    }
    return NULL;
}

/* The names and separators that lead up to `name`; false if it hangs on something else. */
static bool read_qualifier(const UwEditPlan *plan, UwSpan name, UwSpan *path, bool *is_rooted)
{
    const char *bytes = plan->file->bytes;
    const size_t length = strlen(plan->ops->separator);
    for (*path = name; uw_source_file_is_member(plan->file, path->start);) {
        size_t start = path->start - length;
        if (!uw_is_word_byte(bytes[start - 1])) {
            *is_rooted = true;
            return length > 1 && strchr(")]>", bytes[start - 1]) == NULL;
        }
        while (start > 0 && uw_is_word_byte(bytes[start - 1]))
            start--;
        path->start = MAX(start, uw_text_mark_length(plan->file->syntax->text));
    }
    const unsigned index = uw_source_file_seek(plan->file, path->start);
    return index == 0 ||
           !uw_source_file_is_member(
               plan->file, g_array_index(plan->file->lexemes, UwLexeme, index - 1).span.end);
}

/* The innermost import that gives a use its first word. */
static UwEntry *find_binder(const UwEditPlan *plan, const char *word, UwSpan use)
{
    UwEntry *found = NULL;
    UW_EACH (UwEntry, entry, plan->entries)
        if (entry->local == word && sees(entry, use) &&
            (found == NULL || uw_entry_scope(entry).start > uw_entry_scope(found).start))
            found = entry;
    return found;
}

static void release(UwEditPlan *plan, const char *word, UwSpan use, const UwNeed *heir)
{
    UW_EACH (UwEntry, entry, plan->entries) {
        if (entry->local != word || !sees(entry, use))
            continue;
        const char *path = uw_entry_path(plan, entry, entry->item->count, false);
        if (is_plain(plan, entry) && !g_str_has_prefix(plan->file->bytes + use.start, path))
            continue;
        entry->is_released = true;
        entry->heir = entry->heir ?: heir;
    }
}

static bool has_one_meaning(UwEditPlan *plan, const UwEntry *entry)
{
    UW_EACH (const UwEntry, other, plan->entries)
        if (other != entry && other->local == entry->local &&
            !(is_plain(plan, other) && is_plain(plan, entry)))
            return false;
    return !is_spoken(plan, entry->local, true);
}

/* An import of the module that a use can share with its binder's uses; or NULL. */
static UwEntry *find_module(UwEditPlan *plan, const char *module, const UwEntry *binder, UwSpan use)
{
    UW_EACH (UwEntry, entry, plan->entries) {
        const UwImportItem *item = entry->item;
        bool is_module = item->kind == UW_IMPORT_MODULE ||
                         (item->kind == UW_IMPORT_NAME && plan->ops->nests_modules);
        if (is_module && entry->local != NULL && entry->name == NULL && !entry->leaves &&
            uw_entry_path(plan, entry, item->count, true) == module &&
            item->alias_form == binder->item->alias_form && item->entry.end < use.start &&
            (is_plain(plan, entry) || !is_plain(plan, binder)) && sees(entry, use) &&
            has_one_meaning(plan, entry))
            return entry;
    }
    return NULL;
}

/* A free name for the module, made of `natural`. */
static const char *invent_name(UwEditPlan *plan, const char *natural, const char *module)
{
    g_autoptr(GString) stem = g_string_new(g_ascii_isdigit(*natural) ? "_" : "");
    for (const char *c = natural; *c != '\0'; c++)
        if (uw_is_word_byte(*c))
            g_string_append_c(stem,
                              c > natural && !uw_is_word_byte(c[-1]) ? g_ascii_toupper(*c) : *c);
    const char *name = g_intern_string(stem->str);
    for (unsigned number = 2; !claim(plan, name, module); number++)
        name = uw_import_form("%s%u", stem->str, number);
    return name;
}

/* Imports the module beside `binder` and in its style. Gives what qualifies its members. */
static const char *import_module(UwEditPlan *plan, const UwEntry *binder, const char *module,
                                 const char *natural, const UwNeed **need)
{
    const UwImportItem *item = binder->item;
    const bool nests = plan->ops->nests_modules;
    const char *mark = strrchr(module, nests ? '.' : '/'), *head = first_word(module);
    UwNeed wanted = {binder, item->module_form, module};
    const char *local = module;
    if (!is_plain(plan, binder) || (head != binder->local && !claim(plan, head, head))) {
        natural = natural ?: mark != NULL ? mark + 1 : module;
        local = invent_name(plan, natural, module);
        const bool is_natural = strcmp(local, natural) == 0;
        if (nests && mark != NULL && is_natural && item->kind == UW_IMPORT_NAME)
            wanted = (UwNeed){binder, item->name_form,
                              uw_import_form("%.*s", (int)(mark - module), module), local, true};
        else if (!is_natural || item->module_form == NULL || (nests && mark != NULL))
            wanted = (UwNeed){binder, item->alias_form, module, local};
    }
    *need = uw_edit_plan_need(plan, wanted);
    return local;
}

static const char *move_qualified(UwEditPlan *plan, const UwSite *site, UwSpan path, bool is_rooted)
{
    const char *head = first_word(plan->file->bytes + path.start);
    const char *text = join(plan, site->home, site->replacement);
    if (plan->ops->root != NULL || uw_source_file_in_string(plan->file, site->span)) {
        bool may_hide = !is_rooted && first_word(text) != head && plan->ops->root != NULL;
        release(plan, head, path, NULL);
        uw_edit_plan_splice(plan, path,
                            uw_import_form("%s%s", may_hide ? plan->ops->root : "", text), true);
        return NULL;
    }
    const UwEntry *binder = find_binder(plan, head, path);
    if (binder == NULL || binder->item->alias_form == NULL)
        return UNKNOWN_IMPORT;
    const char *module = site->is_module ? text : g_intern_string(site->home), *local = NULL;
    UwEntry *existing = find_module(plan, module, binder, path);
    const UwNeed *need = NULL;
    if (existing != NULL) {
        existing->is_needed = true;
        local = is_plain(plan, existing) ? module : existing->local;
        need = uw_edit_plan_need(
            plan, (UwNeed){binder, NULL, module, .existing = existing->item->parts[0]});
    } else {
        local = import_module(plan, binder, module, site->kept_name, &need);
    }
    release(plan, head, path, need);
    uw_edit_plan_splice(plan, path, site->is_module ? local : join(plan, local, site->replacement),
                        true);
    return NULL;
}

/* A name that a wildcard, or the namespace around the code, brought into scope. */
static const char *move_bare(UwEditPlan *plan, const UwSite *site)
{
    const char *home = g_intern_string(site->home), *name = g_intern_string(site->replacement);
    const UwEntry *beside = NULL;
    bool is_covered = false;
    UW_EACH (const UwEntry, entry, plan->entries) {
        if (entry->item->kind != UW_IMPORT_ALL || !sees(entry, site->span))
            continue;
        is_covered |= entry->prefix == home;
        beside = entry->item->name_form != NULL ? entry : beside;
    }
    const bool has_import = beside != NULL || is_covered;
    if (!has_import ||
        (name != intern(plan, site->span) && !claim(plan, name, join(plan, home, name)))) {
        TSNode node = ts_node_named_descendant_for_byte_range(plan->file->syntax->root,
                                                              site->span.start, site->span.end);
        if (plan->ops->root == NULL ||
            ts_node_eq(uw_syntax_field(ts_node_parent(node), "name"), node))
            return has_import ? "the file has another use for the new name" : UNKNOWN_IMPORT;
        uw_edit_plan_splice(plan, site->span,
                            uw_import_form("%s%s", plan->ops->root, join(plan, home, name)), true);
        return NULL;
    }
    if (!is_covered)
        uw_edit_plan_need(plan, (UwNeed){beside, beside->item->name_form, home, name, true});
    uw_edit_plan_splice(plan, site->span, name, false);
    return NULL;
}

static const char *move_use(UwEditPlan *plan, const UwSite *site)
{
    const UwSplice *last = uw_each_at(plan->splices, plan->splices->len - 1);
    if (last != NULL && last->mends && uw_span_holds(last->span, site->span))
        return NULL; /* a later name of the same path has moved too */
    UwSpan path = {0};
    bool is_rooted = false;
    if (!read_qualifier(plan, site->span, &path, &is_rooted))
        return "its owner is not written as a plain path";
    const bool is_qualified = path.start < site->span.start || is_rooted;
    if (is_qualified && (!site->is_bare || is_rooted))
        return move_qualified(plan, site, path, is_rooted);
    return site->is_bare && !is_qualified ? move_bare(plan, site) : UNKNOWN_IMPORT;
}

const char *uw_edit_plan_name(UwEditPlan *plan, const UwSite *site, const char *name,
                              bool needs_alias)
{
    const unsigned at = uw_source_file_seek(plan->file, site->span.start);
    const bool in_import =
        at < plan->file->lexemes->len && g_array_index(plan->file->lexemes, UwLexeme, at).in_import;
    bool is_found = false;
    name = g_intern_string(name);
    UW_EACH (UwEntry, entry, in_import ? plan->entries : NULL) {
        const UwImportItem *item = entry->item;
        if (item->kind != UW_IMPORT_NAME && item->alias.start == site->span.start)
            return name_default(plan, entry, site);
        for (unsigned i = 0; i < item->count; i++) {
            if (item->parts[i].start != site->span.start)
                continue;
            const char *obstacle = needs_alias && item->joiner == NULL
                                       ? "the file has another use for the new name"
                                       : edit_part(plan, entry, i, site, name);
            if (obstacle != NULL)
                return obstacle;
            is_found = true;
        }
    }
    if (is_found)
        return NULL;
    if (site->is_binding)
        return UNKNOWN_IMPORT;
    if (site->home != NULL && site->follows == NULL)
        return in_import ? UNKNOWN_IMPORT : move_use(plan, site);
    uw_edit_plan_splice(plan, site->span, name, false);
    return NULL;
}
