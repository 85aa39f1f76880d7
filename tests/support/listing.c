#include "tests/support/listing.h"

#include "notice/inventory.h"

#include <string.h>

#define DAMAGED_COPIES 40

static void add_fact(GString *out, const char *label, const char *value)
{
    if (value != NULL)
        g_string_append_printf(out, " %s%s", label, value);
}

static void add_place(GString *out, UwTree *tree, const UwDependency *dependency)
{
    const UwPlace *place = &dependency->place;
    if (place->path == NULL)
        return;
    g_autoptr(GBytes) bytes = uw_tree_read(tree, place->path, UW_MIB, NULL);
    g_assert_cmpuint(place->span.start, <=, place->span.end);
    g_assert_cmpuint(place->span.end, <=, g_bytes_get_size(bytes));
    g_autofree char *text = uw_text_dup(bytes);
    text[place->span.end] = '\0';
    if (place->span.start < place->span.end)
        g_string_append_printf(out, " <%s>", text + place->span.start);
    add_fact(out, "at=", strcmp(place->path, dependency->manifest) != 0 ? place->path : NULL);
}

static void add_dependency(GString *out, UwTree *tree, const UwDependency *dependency)
{
    g_string_append(out, dependency->name);
    add_fact(out, "", dependency->version != NULL ? dependency->version : "-");
    add_place(out, tree, dependency);
    bool is_registry = dependency->origin == UW_ORIGIN_REGISTRY;
    g_assert_true(!is_registry || dependency->sources != NULL);
    add_fact(out, "", is_registry ? NULL : uw_origin_name(dependency->origin));
    add_fact(out, "", dependency->direct ? NULL : "transitive");
    add_fact(out, "", dependency->follows ? "follows" : NULL);
    if (dependency->direct &&
        !g_strv_contains(UW_STRV("dependencies", "require"), dependency->section))
        add_fact(out, "", dependency->section);
    add_fact(out, "alias=", dependency->alias);
    add_fact(out, "train=", dependency->train);
    add_fact(out, "limit=", dependency->limit);
    UW_EACH (const char, version, dependency->excluded)
        add_fact(out, "not=", version);
    UW_EACH (const UwSource, source, dependency->sources)
        add_fact(out, "from=", source->url);
    g_string_append_c(out, '\n');
}

static char *list(UwContext *context, UwTree *tree, UwGaps *gaps)
{
    g_autoptr(UwConfig) config = uw_config_read(NULL, NULL);
    g_autoptr(UwInventory) inventory = uw_inventory_read(context, tree, config, NULL, gaps);
    GString *out = g_string_new(NULL);
    UW_EACH (const UwWorkspace, workspace, inventory->workspaces) {
        const char *root = strcmp(workspace->root, workspace->path) != 0 ? workspace->root : NULL;
        if (root == NULL && workspace->floor == NULL)
            continue;
        g_string_append_printf(out, "%s:", workspace->manifest);
        add_fact(out, "floor=", workspace->floor);
        add_fact(out, "root=", root);
        g_string_append_c(out, '\n');
    }
    UW_EACH (const UwDependency, dependency, inventory->dependencies)
        add_dependency(out, tree, dependency);
    return g_string_free(out, false);
}

static void check(UwContext *context, UwTree *tree, const UwListingCase *c)
{
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    g_autofree char *listing = list(context, tree, gaps);
    g_assert_cmpstr(listing, ==, c->expected);
    UW_EACH (const UwRemark, gap, gaps->gaps) {
        g_autofree char *said = g_strconcat(gap->source, ": ", gap->reason, NULL);
        if (c->gap == NULL || !g_pattern_match_simple(c->gap, said))
            g_assert_cmpstr(said, ==, c->gap);
    }
    g_assert_cmpuint(gaps->gaps->len, ==, c->gap != NULL);
}

static void save_on_windows(GString *text, GRand *random G_GNUC_UNUSED)
{
    g_string_replace(text, "\n", "\r\n", 0);
    g_string_prepend(text, "\xEF\xBB\xBF");
}

static void damage(GString *text, GRand *random)
{
    for (int edits = g_rand_int_range(random, 0, 4); edits > 0 && text->len > 0; edits--) {
        int size = (int)text->len;
        int at = g_rand_int_range(random, 0, size);
        int other = g_rand_int_range(random, 0, size);
        int length = g_rand_int_range(random, 1, 12);
        if (length == 1)
            text->str[at] = (char)g_rand_int(random);
        else if (g_rand_boolean(random))
            g_string_erase(text, at, MIN(length, size - at));
        else
            g_string_insert_len(text, at, text->str + other, MIN(length, size - other));
    }
}

static UwTree *changed(const UwListingCase *c, void (*change)(GString *, GRand *), GRand *random)
{
    UwTree *tree = uw_tree_new(NULL);
    for (const char *const *at = c->files; at[0] != NULL; at += 2) {
        GString *text = g_string_new(at[1]);
        change(text, random);
        g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
        uw_tree_put(tree, at[0], bytes);
    }
    return tree;
}

void uw_test_check_listing(const void *data)
{
    const UwListingCase *c = data;
    g_autoptr(UwContext) context = uw_test_context();
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(UwTree) clean = uw_test_tree_of(c->files);
    check(context, clean, c);
    g_autoptr(UwTree) saved = changed(c, save_on_windows, random);
    check(context, saved, c);
    for (int turn = 0; turn < DAMAGED_COPIES; turn++) {
        g_autoptr(UwTree) tree = changed(c, damage, random);
        g_autoptr(UwGaps) gaps = uw_gaps_new();
        g_free(list(context, tree, gaps));
    }
}
