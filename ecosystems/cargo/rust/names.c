#include "ecosystems/cargo/rust/crate.h"

#include <string.h>

UwItem *uw_item_child(const UwItem *owner, const char *name)
{
    return owner->names != NULL ? g_hash_table_lookup(owner->names, name) : NULL;
}

bool uw_item_has_role(const UwItem *item, UwMemberRole role)
{
    bool has_named_fields =
        uw_syntax_is(uw_syntax_field(item->node, "body"), "field_declaration_list");
    switch (item->kind) {
    case UW_ITEM_STRUCT:
        return role == UW_ROLE_TYPE || !has_named_fields;
    case UW_ITEM_VARIANT:
        return (role == UW_ROLE_TYPE) == has_named_fields;
    case UW_ITEM_EXTERNAL:
        return role == UW_ROLE_TYPE || item->parent->parent != NULL;
    case UW_ITEM_MADE:
        return true;
    case UW_ITEM_FUNCTION:
    case UW_ITEM_CONSTANT:
    case UW_ITEM_FIELD:
    case UW_ITEM_MACRO:
        return role == UW_ROLE_VALUE;
    default:
        return role == UW_ROLE_TYPE && item->kind < UW_ITEM_IMPL;
    }
}

UwItem *uw_item_crate(UwItem *external)
{
    while (external->parent->parent != NULL)
        external = external->parent;
    return external;
}

static UwItem *external_child(UwCrate *crate, UwItem *owner, const char *name)
{
    UwItem *child = uw_item_child(owner, name);
    return child != NULL ? child
                         : uw_crate_add(crate, (UwItem){UW_ITEM_EXTERNAL,
                                                        uw_crate_keep(crate, g_strdup(name)), owner,
                                                        .is_public = true});
}

typedef struct {
    UwCrate *crate;
    const UwItem *from;
    const char *name;
    UwMemberRole role;
    GHashTable *seen;
    UwItem *outside; /* the first glob of another crate's on the way */
} Question;

static bool is_visible(const UwItem *item, const UwItem *from)
{
    while (from != NULL && from != item->parent)
        from = from->parent;
    return from != NULL || item->is_public || uw_syntax_has(item->node, "visibility_modifier");
}

static UwItem *find(Question *question, UwItem *owner, unsigned depth)
{
    UwItem *best = NULL;
    for (UwItem *child = uw_item_child(owner, question->name); child; child = child->namesake) {
        UwItem *target = depth == 0 || is_visible(child, question->from)
                             ? uw_crate_target(question->crate, child, question->role)
                             : NULL;
        if (target != NULL &&
            (best == NULL || best->kind == UW_ITEM_MADE || best->needs != NULL ||
             (child->is_public && child->needs == NULL && target->kind != UW_ITEM_MADE)))
            best = target;
    }
    if ((best != NULL && best->kind != UW_ITEM_MADE) || owner->globs == NULL ||
        depth > UW_RUST_DEPTH_LIMIT || !g_hash_table_add(question->seen, owner))
        return best;
    UW_EACH (UwItem, glob, owner->globs) {
        UwItem *source = is_visible(glob, question->from)
                             ? uw_crate_target(question->crate, glob, UW_ROLE_TYPE)
                             : NULL;
        bool is_external = source != NULL && source->kind == UW_ITEM_EXTERNAL;
        if (is_external && question->outside == NULL)
            question->outside = source;
        UwItem *found = source != NULL && !is_external ? find(question, source, depth + 1) : NULL;
        if (found != NULL)
            return found;
    }
    return best;
}

static UwItem *step(Question *question, UwItem *owner)
{
    if (owner->kind == UW_ITEM_EXTERNAL)
        return external_child(question->crate, owner, question->name);
    if (strcmp(question->name, "super") == 0)
        return owner->parent;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    question->seen = seen;
    question->outside = NULL;
    UwItem *found = owner->kind == UW_ITEM_MADE ? owner : find(question, owner, 0);
    question->seen = NULL;
    return found;
}

/* The first name of a path may also be a crate's or, in the 2015 edition, an item of the root. */
static UwItem *start(Question *question, UwItem *module, bool is_global, bool is_last)
{
    UwCrate *crate = question->crate;
    if (g_strv_contains(UW_STRV("crate", "$crate", "self"), question->name))
        return *question->name == 's' ? module : crate->root;
    UwItem *found = is_global ? NULL : step(question, module);
    if (found == NULL && question->role == UW_ROLE_TYPE)
        found = uw_rust_is_standard(question->name)
                    ? external_child(crate, crate->outside, question->name)
                    : uw_item_child(crate->outside, question->name);
    const char *edition = uw_node_text(uw_node_at(crate->manifest, "package", "edition"));
    if (found == NULL && (!is_last || edition == NULL || strcmp(edition, "2015") == 0))
        found = step(question, crate->root);
    return found;
}

UwItem *uw_crate_resolve(UwCrate *crate, UwItem *place, const char *path, UwMemberRole role)
{
    while (place->kind != UW_ITEM_MODULE)
        place = place->parent;
    g_auto(GStrv) names = g_strsplit(path, " ", 0);
    GStrv first = names + (g_strcmp0(names[0], "::") == 0);
    UwItem *found = NULL;
    for (GStrv name = first; *name != NULL && (name == first || found != NULL); name++) {
        Question question = {crate, place, *name, name[1] == NULL ? role : UW_ROLE_TYPE};
        found = name == first ? start(&question, place, first != names, name[1] == NULL)
                              : step(&question, found);
        if (found == NULL && name != first && question.outside != NULL)
            found = external_child(crate, question.outside, *name);
    }
    return found != NULL && uw_item_has_role(found, role) ? found : NULL;
}

UwItem *uw_crate_target(UwCrate *crate, UwItem *item, UwMemberRole role)
{
    if (item->kind != UW_ITEM_USE && item->kind != UW_ITEM_GLOB)
        return uw_item_has_role(item, role) ? item : NULL;
    if (!item->is_resolved[role] && crate->depth < UW_RUST_DEPTH_LIMIT / 4) {
        item->is_resolved[role] = true;
        crate->depth++;
        item->targets[role] = uw_crate_resolve(crate, item->parent, item->path, role);
        /* A miss may be due to another `use` that is still being resolved. */
        item->is_resolved[role] =
            --crate->depth <= 1 || item->targets[role] != NULL || ++item->misses > 2;
    }
    return item->targets[role];
}
