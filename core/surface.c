/* A packed surface is a header, the shapes, the members in order of owner, role and name, and the
 * strings. */
#include "core/surface.h"

#include "core/base/macros.h"

#include <string.h>

typedef struct {
    guint32 shapes, members, strings;
} Header;

typedef struct {
    guint32 kind, role, name, of;
} PackedShape;

typedef struct {
    guint32 owner, role, flags, name, shape, note, file, line, spelling, needs;
} PackedMember;

struct UwDraft {
    GArray *shapes, *members;
    GString *strings;
    GHashTable *offsets; /* string to its offset */
    GHashTable *leaves;  /* the GBytes of a PackedShape to its id */
};

struct UwSurface {
    UwShape *shapes;
    UwMember *members;
    char *strings;
    size_t shape_count;
};

static guint32 keep_string(UwDraft *draft, const char *text)
{
    if (text == NULL || *text == '\0')
        return 0;
    guint32 offset = GPOINTER_TO_UINT(g_hash_table_lookup(draft->offsets, text));
    if (offset == 0) {
        offset = draft->strings->len;
        g_string_append_len(draft->strings, text, strlen(text) + 1);
        g_hash_table_insert(draft->offsets, g_strdup(text), GUINT_TO_POINTER(offset));
    }
    return offset;
}

UwDraft *uw_draft_new(void)
{
    UwDraft *draft = g_new(UwDraft, 1);
    *draft = (UwDraft){
        .shapes = g_array_new(false, false, sizeof(PackedShape)),
        .members = g_array_new(false, false, sizeof(PackedMember)),
        .strings = g_string_new_len("", 1),
        .offsets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .leaves =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    uw_draft_shape(draft, UW_SHAPE_DATA, NULL, UW_DRAFT_DATA);
    uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    return draft;
}

UwShapeId uw_draft_shape(UwDraft *draft, UwShapeKind kind, const char *name, UwShapeId of)
{
    PackedShape shape = {kind, UW_ROLE_VALUE, keep_string(draft, name), of};
    g_array_append_val(draft->shapes, shape);
    return draft->shapes->len - 1;
}

UwShapeId uw_draft_leaf(UwDraft *draft, UwShapeKind kind, UwMemberRole role, const char *name,
                        UwShapeId of)
{
    PackedShape shape = {kind, role, keep_string(draft, name), of};
    g_autoptr(GBytes) key = g_bytes_new(&shape, sizeof shape);
    UwShapeId id = GPOINTER_TO_UINT(g_hash_table_lookup(draft->leaves, key));
    if (id == 0) {
        id = draft->shapes->len;
        g_array_append_val(draft->shapes, shape);
        g_hash_table_insert(draft->leaves, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    }
    return id;
}

void uw_draft_add(UwDraft *draft, UwShapeId owner, UwDraftMember member)
{
    PackedMember packed = {owner, member.role, member.flags, .shape = member.shape,
                           .line = member.line};
    packed.name = keep_string(draft, member.name);
    packed.note = keep_string(draft, member.note);
    packed.file = keep_string(draft, member.file);
    packed.spelling = keep_string(draft, member.spelling);
    packed.needs = keep_string(draft, member.needs);
    g_array_append_val(draft->members, packed);
}

void uw_draft_link(UwDraft *draft, UwShapeId owner, UwMemberRole role, UwShapeId shape)
{
    uw_draft_add(draft, owner, (UwDraftMember){role, .shape = shape});
}

void uw_draft_mark_spelt(UwDraft *draft, const GPtrArray *texts)
{
    g_autoptr(GHashTable) spelt = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    UW_EACH (GBytes, text, texts) {
        size_t size = 0;
        const char *bytes = g_bytes_get_data(text, &size);
        for (size_t start = 0, end = 0; end <= size; end++) {
            if (end < size &&
                (g_ascii_isalnum(bytes[end]) || bytes[end] == '_' || bytes[end] == '$'))
                continue;
            if (end > start) {
                g_string_append_len(g_string_truncate(word, 0), bytes + start,
                                    (gssize)(end - start));
                g_hash_table_add(spelt, g_hash_table_lookup(draft->offsets, word->str));
            }
            start = end + 1;
        }
    }
    for (size_t i = 0; i < draft->members->len; i++) {
        PackedMember *member = &g_array_index(draft->members, PackedMember, i);
        if (member->role == UW_ROLE_VALUE && member->owner != UW_DRAFT_MODULES)
            member->flags |= g_hash_table_contains(spelt, GUINT_TO_POINTER(member->name))
                                 ? UW_MEMBER_SPELT
                                 : UW_MEMBER_UNSPELT;
    }
}

static int compare_members(const void *left, const void *right, void *strings)
{
    const PackedMember *a = left, *b = right;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    if (a->role != b->role)
        return a->role < b->role ? -1 : 1;
    return strcmp((const char *)strings + a->name, (const char *)strings + b->name);
}

GBytes *uw_draft_pack(UwDraft *draft)
{
    g_array_sort_with_data(draft->members, compare_members, draft->strings->str); /* stable */
    Header header = {draft->shapes->len, draft->members->len, draft->strings->len};
    GString *packed = g_string_new_len((const char *)&header, sizeof header);
    g_string_append_len(packed, draft->shapes->data, header.shapes * sizeof(PackedShape));
    g_string_append_len(packed, draft->members->data, header.members * sizeof(PackedMember));
    g_string_append_len(packed, draft->strings->str, header.strings);
    return g_string_free_to_bytes(packed);
}

void uw_draft_free(UwDraft *draft)
{
    if (draft == NULL)
        return;
    g_array_unref(draft->shapes);
    g_array_unref(draft->members);
    g_string_free(draft->strings, true);
    g_hash_table_unref(draft->offsets);
    g_hash_table_unref(draft->leaves);
    g_free(draft);
}

static bool unpack_shapes(UwSurface *surface, const Header *header, const char *bytes)
{
    for (size_t i = 0; i < header->shapes; i++) {
        PackedShape shape;
        memcpy(&shape, bytes + i * sizeof shape, sizeof shape);
        if (shape.kind >= UW_SHAPE_KINDS || shape.role >= UW_ROLES ||
            shape.name >= header->strings || shape.of >= header->shapes)
            return false;
        surface->shapes[i] = (UwShape){shape.kind, shape.role, surface->strings + shape.name,
                                       &surface->shapes[shape.of], surface->members};
    }
    return true;
}

static bool unpack_members(UwSurface *surface, const Header *header, const char *bytes)
{
    guint32 last_owner = 0;
    for (size_t i = 0; i < header->members; i++) {
        PackedMember member;
        memcpy(&member, bytes + i * sizeof member, sizeof member);
        if (member.owner < last_owner || MAX(member.owner, member.shape) >= header->shapes ||
            member.role >= UW_ROLES || MAX(member.spelling, member.needs) >= header->strings ||
            MAX(member.name, MAX(member.note, member.file)) >= header->strings)
            return false;
        const char *strings = surface->strings;
        surface->members[i] = (UwMember){member.role,           member.flags,
                                         strings + member.name, &surface->shapes[member.shape],
                                         strings + member.note, strings + member.file,
                                         member.line,           strings + member.spelling,
                                         strings + member.needs};
        UwShape *owner = &surface->shapes[last_owner = member.owner];
        if (owner->count++ == 0)
            owner->members = &surface->members[i];
    }
    return true;
}

/* One shape's use of another. Those of a shape are chained, and 0 ends the chain. */
typedef struct {
    guint32 user, next;
    bool passes_self; /* a value has its own object for that */
} Edge;

static void add_edge(GArray *edges, guint32 *first, size_t user, bool passes_self)
{
    g_array_append_val(edges, ((Edge){user, *first, passes_self}));
    *first = edges->len - 1;
}

/* Spreads `has_variable` and `has_self` from the shapes that are one to all that use them. */
static void mark_dependence(UwShape *shapes, size_t count)
{
    g_autoptr(GArray) edges = g_array_set_size(g_array_new(false, true, sizeof(Edge)), 1);
    g_autofree guint32 *firsts = g_new0(guint32, count);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        UwShape *shape = &shapes[i];
        shape->has_variable = shape->kind == UW_SHAPE_VARIABLE;
        shape->has_self = shape->kind == UW_SHAPE_SELF;
        if (shape->has_variable || shape->has_self)
            g_ptr_array_add(pending, shape);
        if (shape->kind != UW_SHAPE_NAME && shape->kind != UW_SHAPE_OBJECT)
            add_edge(edges, &firsts[shape->of - shapes], i, true);
        for (const UwMember *member = shape->members;
             shape->count > 0 && member < shape->members + shape->count; member++)
            add_edge(edges, &firsts[member->shape - shapes], i,
                     member->role != UW_ROLE_VALUE ||
                         g_ascii_isdigit(*member->name) /* of a tuple */);
    }
    UW_EACH (const UwShape, used, pending) {
        for (guint32 at = firsts[used - shapes]; at != 0;
             at = g_array_index(edges, Edge, at).next) {
            const Edge *edge = &g_array_index(edges, Edge, at);
            UwShape *user = &shapes[edge->user];
            bool has_self = used->has_self && edge->passes_self;
            if (used->has_variable > user->has_variable || has_self > user->has_self)
                g_ptr_array_add(pending, user);
            user->has_variable |= used->has_variable;
            user->has_self |= has_self;
        }
    }
}

UwSurface *uw_surface_unpack(GBytes *packed, GError **error)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(packed, &size);
    Header header = {0};
    if (size >= sizeof header)
        memcpy(&header, bytes, sizeof header);
    size_t members = sizeof header + header.shapes * sizeof(PackedShape);
    size_t strings = members + header.members * sizeof(PackedMember);
    g_autoptr(UwSurface) surface = g_new0(UwSurface, 1);
    if (size == strings + header.strings && header.shapes > UW_DRAFT_MODULES &&
        header.strings > 0 && bytes[size - 1] == '\0') {
        surface->shape_count = header.shapes;
        surface->shapes = g_new(UwShape, header.shapes);
        surface->members = g_new(UwMember, header.members + (size_t)1);
        surface->strings = g_memdup2(bytes + strings, header.strings);
        if (unpack_shapes(surface, &header, bytes + sizeof header) &&
            unpack_members(surface, &header, bytes + members)) {
            mark_dependence(surface->shapes, header.shapes);
            return g_steal_pointer(&surface);
        }
    }
    return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "the API surface is damaged");
}

/* The index of the first member that is past the key, or, without `past`, not before it. */
static unsigned find_bound(const UwShape *shape, UwMemberRole role, const char *name, bool past)
{
    unsigned low = 0, high = shape->count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        const UwMember *member = &shape->members[middle];
        int order = (int)member->role - (int)role;
        if (order == 0 && name != NULL)
            order = strcmp(member->name, name);
        if (order < 0 || (order == 0 && past))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const UwMember *uw_shape_members(const UwShape *shape, UwMemberRole role, const char *name,
                                 unsigned *count)
{
    unsigned first = find_bound(shape, role, name, false);
    unsigned end = find_bound(shape, role, name, true);
    *count = end > first ? end - first : 0;
    return shape->members + first;
}

const UwShape *uw_surface_shapes(const UwSurface *surface, size_t *count)
{
    *count = surface->shape_count;
    return surface->shapes;
}

const UwShape *uw_surface_modules(const UwSurface *surface)
{
    return &surface->shapes[UW_DRAFT_MODULES];
}

const UwMember *uw_surface_module(const UwSurface *surface, const char *key)
{
    unsigned count = 0;
    const UwMember *module =
        uw_shape_members(uw_surface_modules(surface), UW_ROLE_VALUE, key, &count);
    return count > 0 ? module : NULL;
}

void uw_surface_free(UwSurface *surface)
{
    if (surface == NULL)
        return;
    g_free(surface->shapes);
    g_free(surface->members);
    g_free(surface->strings);
    g_free(surface);
}
