#include "ecosystems/cargo/rust/lower.h"

#include <string.h>

/* The patterns of one `match`. A slot is a place inside the value, such as "/Ok.0". */
typedef struct {
    GHashTable *wild;  /* the slots where an arm without a guard takes anything */
    GHashTable *enums; /* each slot where a variant is named to the enum, as a JOIN */
    bool is_guarded;
} Arms;

typedef struct {
    const UwRustPlace *place;
    Arms *arms; /* may be NULL */
    const char *slot;
    UwTerm *value;
} Target;

static void bind(Target target, TSNode pattern);

void uw_rust_cover(const UwRustPlace *place, UwTerm *type, TSNode at, UwTermFlags flags)
{
    uw_rust_member(place, type, UW_ROLE_TYPE, UW_RUST_CASES, at,
                   flags | UW_TERM_FOLLOWED | UW_TERM_EXHAUSTIVE);
}

static void take_anything(Target target)
{
    if (target.arms != NULL && !target.arms->is_guarded)
        g_hash_table_add(target.arms->wild, g_strdup(target.slot));
}

static void declare(Target target, TSNode node)
{
    g_autofree char *name = uw_rust_name(target.place->syntax, node);
    if (name != NULL)
        uw_rust_put(target.place->scope, UW_ROLE_VALUE, name, target.value);
    uw_rust_use_traits(target.place, target.value, node);
}

static void bind_part(Target target, const char *owner, const char *name, UwTerm *value,
                      TSNode part)
{
    g_autofree char *slot = g_strconcat(target.slot, "/", owner, ".", name, NULL);
    bind((Target){target.place, target.arms, slot, value}, part);
}

/* The variant or the struct that a pattern names. */
static UwTerm *lower_case(Target target, TSNode node, UwMemberRole role)
{
    bool is_self = uw_syntax_equals(target.place->syntax, node, "Self");
    UwTerm *term = uw_rust_lower_path(target.place, node, is_self ? UW_ROLE_TYPE : role);
    if (target.arms == NULL || term == NULL)
        return term;
    UwTerm *type = g_hash_table_lookup(target.arms->enums, target.slot);
    if (type == NULL) {
        type = uw_rust_term(target.place, (UwTerm){UW_TERM_JOIN}, node);
        g_hash_table_insert(target.arms->enums, g_strdup(target.slot), type);
    }
    if (term->kind == UW_TERM_MEMBER)
        uw_term_flow(term->of, type);
    else if (!uw_syntax_is(node, "type_identifier"))
        uw_term_flow(uw_rust_either(target.place, target.value, term), type);
    return term;
}

/* `_` is no named node, so the parts are found among all the children. */
static GArray *list_parts(TSNode pattern)
{
    GArray *parts = g_array_new(false, false, sizeof(TSNode));
    TSTreeCursor cursor = ts_tree_cursor_new(pattern);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode part = ts_tree_cursor_current_node(&cursor);
        if (uw_syntax_is(part, "_") || (ts_node_is_named(part) && !ts_node_is_extra(part) &&
                                        ts_tree_cursor_current_field_name(&cursor) == NULL))
            g_array_append_val(parts, part);
    }
    ts_tree_cursor_delete(&cursor);
    return parts;
}

static void bind_tuple(Target target, TSNode pattern)
{
    const UwRustPlace *place = target.place;
    TSNode type = uw_syntax_field(pattern, "type"), last = uw_syntax_field(type, "name");
    g_autofree char *owner = uw_rust_name(place->syntax, ts_node_is_null(last) ? type : last);
    bool is_standard = owner != NULL && ts_node_is_null(last) &&
                       g_strv_contains(UW_STRV("Some", "Ok", "Err"), owner);
    UwTerm *whole =
        owner == NULL || is_standard ? target.value : lower_case(target, type, UW_ROLE_VALUE);
    /* What is inside a value of an unknown type is out of sight. */
    if (owner != NULL && !is_standard && whole == NULL)
        uw_graph_escape(target.value);
    g_autoptr(GArray) parts = list_parts(pattern);
    bool has_rest = false;
    for (unsigned i = 0; i < parts->len; i++) {
        TSNode part = g_array_index(parts, TSNode, i);
        g_autofree char *name = g_strdup_printf("%u", i);
        UwMemberRole role = is_standard && *owner == 'E' ? UW_ROLE_ARGUMENT : UW_ROLE_ELEMENT;
        if (has_rest)
            uw_graph_escape(whole);
        has_rest |= uw_syntax_is(part, "remaining_field_pattern");
        UwTerm *value = has_rest      ? NULL
                        : is_standard ? uw_rust_part(place, whole, role, part)
                                      : uw_rust_member(place, whole, UW_ROLE_VALUE, name, part, 0);
        bind_part(target, owner != NULL ? owner : "", name, value, part);
    }
    if (has_rest && parts->len == 1 && target.arms != NULL && !target.arms->is_guarded)
        g_hash_table_add(target.arms->wild, g_strconcat(target.slot, "/", owner, NULL));
    if (!has_rest && owner != NULL && !is_standard)
        uw_rust_cover(place, whole, type, 0);
}

static void bind_struct(Target target, TSNode pattern)
{
    TSNode type = uw_syntax_field(pattern, "type");
    UwTerm *whole = lower_case(target, type, UW_ROLE_TYPE);
    g_autofree char *owner = uw_syntax_text(target.place->syntax, type);
    UW_SYNTAX_EACH (field, pattern) {
        TSNode key = uw_syntax_field(field, "name"), part = uw_syntax_field(field, "pattern");
        if (!uw_syntax_is(field, "field_pattern") || ts_node_is_null(key))
            continue;
        g_autofree char *name = uw_rust_name(target.place->syntax, key);
        UwTerm *value = uw_rust_member(target.place, whole, UW_ROLE_VALUE, name, key, 0);
        if (value != NULL && ts_node_is_null(part) && ts_node_child_count(field) == 1)
            value->detail = ": ";
        bind_part(target, owner != NULL ? owner : "", name, value,
                  ts_node_is_null(part) ? key : part);
    }
    if (!uw_syntax_has(pattern, "remaining_field_pattern"))
        uw_rust_cover(target.place, whole, type, 0);
}

static void bind(Target target, TSNode pattern)
{
    UwRustPlace place;
    if (!uw_rust_descend(target.place, pattern, &place))
        return;
    target.place = &place;
    const char *type = uw_syntax_type(pattern);
    const char *text = g_bytes_get_data(place.syntax->text, NULL);
    bool is_name = g_strv_contains(UW_STRV("identifier", "shorthand_field_identifier"), type) &&
                   !ts_node_is_missing(pattern);
    if (strcmp(type, "_") == 0) {
        take_anything(target);
    } else if (is_name && !g_ascii_isupper(text[ts_node_start_byte(pattern)])) {
        take_anything(target);
        declare(target, pattern);
    } else if (is_name || strcmp(type, "scoped_identifier") == 0) {
        if (!uw_syntax_equals(place.syntax, pattern, "None"))
            lower_case(target, pattern, UW_ROLE_VALUE);
    } else if (strcmp(type, "tuple_pattern") == 0 || strcmp(type, "tuple_struct_pattern") == 0) {
        bind_tuple(target, pattern);
    } else if (strcmp(type, "struct_pattern") == 0) {
        bind_struct(target, pattern);
    } else if (strcmp(type, "captured_pattern") == 0) {
        declare(target, uw_syntax_child(pattern, 0));
        bind(target, ts_node_child(pattern, ts_node_child_count(pattern) - 1));
    } else if (g_str_has_suffix(type, "_pattern") && strcmp(type, "range_pattern") != 0) {
        if (strcmp(type, "slice_pattern") == 0)
            target =
                (Target){&place, .slot = "",
                         .value = uw_rust_part(&place, target.value, UW_ROLE_ELEMENT, pattern)};
        g_autoptr(GArray) parts = list_parts(pattern);
        for (unsigned i = 0; i < parts->len; i++)
            bind(target, g_array_index(parts, TSNode, i));
    } else {
        uw_rust_lower_value(&place, pattern);
    }
}

void uw_rust_bind(const UwRustPlace *place, TSNode pattern, UwTerm *value)
{
    bind((Target){place, NULL, "", value}, pattern);
}

/* Whether an arm takes anything in the slot, or in one around it. */
static bool is_wild(const Arms *arms, const char *slot, size_t within)
{
    g_autofree char *around = g_strndup(slot, within);
    for (char *end = around + strlen(around); end != NULL;) {
        *end = '\0';
        if (g_hash_table_contains(arms->wild, around))
            return true;
        while (end > around && *end != '/' && *end != '.')
            end--;
        end = *end == '/' || *end == '.' ? end : NULL;
    }
    return false;
}

/* In a tuple, an arm that takes anything in one slot may still leave cases to the others. */
static void cover_arms(const UwRustPlace *place, const Arms *arms, TSNode at)
{
    g_autoptr(GList) slots = g_list_sort(g_hash_table_get_keys(arms->enums), (GCompareFunc)strcmp);
    for (const GList *each = slots; each != NULL; each = each->next) {
        const char *slot = each->data, *tuple = strstr(slot, "/.");
        bool is_taken = is_wild(arms, slot, strlen(slot));
        if (!is_taken || (tuple != NULL && !is_wild(arms, slot, tuple - slot)))
            uw_rust_cover(place, g_hash_table_lookup(arms->enums, slot), at,
                          is_taken ? UW_TERM_GUESSED : 0);
    }
}

static GHashTable *slots_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void uw_rust_bind_whole(const UwRustPlace *place, TSNode pattern, UwTerm *value)
{
    g_autoptr(GHashTable) wild = slots_new();
    g_autoptr(GHashTable) enums = slots_new();
    Arms arms = {wild, enums};
    bind((Target){place, &arms, "", value}, pattern);
    cover_arms(place, &arms, pattern);
}

UwTerm *uw_rust_lower_match(const UwRustPlace *place, TSNode node)
{
    g_autoptr(GHashTable) wild = slots_new();
    g_autoptr(GHashTable) enums = slots_new();
    Arms arms = {wild, enums};
    UwTerm *value = uw_rust_lower_value(place, uw_syntax_field(node, "value"));
    UwTerm *result = uw_rust_term(place, (UwTerm){UW_TERM_JOIN}, node);
    UW_SYNTAX_EACH (arm, uw_syntax_field(node, "body")) {
        TSNode pattern = uw_syntax_field(arm, "pattern");
        if (ts_node_is_null(pattern))
            continue;
        UwRustPlace inner = uw_rust_enter(place);
        TSNode guard = uw_syntax_field(pattern, "condition");
        arms.is_guarded = !ts_node_is_null(guard);
        bind((Target){&inner, &arms, "", value}, ts_node_child(pattern, 0));
        uw_rust_lower_condition(&inner, guard);
        uw_term_flow(uw_rust_lower_value(&inner, uw_syntax_field(arm, "value")), result);
    }
    cover_arms(place, &arms, uw_syntax_find(node, "match"));
    return result;
}
