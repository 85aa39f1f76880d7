#include "ecosystems/maven/jvm/reader.h"

#include "ecosystems/maven/jvm/javadoc.h"
#include "ecosystems/maven/jvm/names.h"

#include <string.h>

#define ANCESTOR_LIMIT 256

const char *uw_jvm_keep(UwJvmReader *reader, char *text)
{
    const char *kept = g_string_chunk_insert(reader->strings, text);
    g_free(text);
    return kept;
}

static void free_class(void *data)
{
    UwJvmClass *class = data;
    uw_class_file_free(class->file);
    g_hash_table_unref(class->items);
    g_ptr_array_unref(class->names);
    g_free(class);
}

UwJvmClass *uw_jvm_class(UwJvmReader *reader, const char *name)
{
    UwJvmClass *class = g_hash_table_lookup(reader->classes, name);
    if (class != NULL ||
        !g_hash_table_lookup_extended(reader->jars->entries, name, (void **)&name, NULL))
        return class;
    g_autoptr(GBytes) bytes = uw_jars_read(reader->jars, name);
    g_autofree char *spelling = g_strdelimit(g_strdup(name), "/$", '.');
    UwClassFile *file = bytes != NULL ? uw_class_file_parse(bytes, reader->strings) : NULL;
    g_autofree char *folder = g_path_get_dirname(name);
    class = g_new(UwJvmClass, 1);
    *class = (UwJvmClass){
        name,
        file,
        uw_jvm_keep(reader, file != NULL && file->source != NULL
                                ? g_strconcat(folder, "/", file->source, NULL)
                                : g_strconcat(name, ".class", NULL)),
        uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, spelling, 0),
        uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, spelling, 0),
        uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, spelling, 0),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_ptr_array_new(),
        .is_public = file == NULL || (file->self.access & (UW_ACC_PUBLIC | UW_ACC_PROTECTED) &&
                                      !(file->self.access & UW_ACC_SYNTHETIC))};
    g_hash_table_insert(reader->classes, (void *)name, class);
    g_ptr_array_add(reader->pending, class);
    return class;
}

UwJvmItem uw_jvm_item(const UwJvmClass *class, const UwDeclared *declared, UwMemberRole role,
                      const char *name, UwShapeId shape)
{
    UwJvmItem item = {{role, name, shape}, ""};
    if (declared == NULL)
        return item;
    item.member.flags = (declared->access & UW_ACC_ABSTRACT ? UW_MEMBER_ABSTRACT : 0) |
                        (declared->access & UW_ACC_FINAL ? UW_MEMBER_FINAL : 0) |
                        (declared->access & UW_ACC_PROTECTED ? UW_MEMBER_PROTECTED : 0);
    item.is_static = declared->access & UW_ACC_STATIC;
    if (declared->deprecation != NULL) {
        item.member.note = declared->deprecation;
        item.member.file = class->source;
        item.member.line = MAX(declared->line, 1);
    }
    return item;
}

void uw_jvm_add_item(UwJvmClass *class, UwJvmItem item)
{
    GPtrArray *items = g_hash_table_lookup(class->items, item.member.name);
    if (items == NULL) {
        items = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(class->items, (void *)item.member.name, items);
        g_ptr_array_add(class->names, (void *)item.member.name);
    }
    g_ptr_array_add(items, g_memdup2(&item, sizeof item));
}

static UwJvmClass *read_class(UwJvmReader *reader, UwJvmClass *class)
{
    if (class == NULL || class->is_read)
        return class;
    class->is_read = true;
    bool is_whole = class->file != NULL;
    if (is_whole)
        uw_javadoc_read(reader->jars, class->name, class->source, class->file, reader->strings);
    if (is_whole && reader->for_kotlin && class->file->kotlin_kind != 0)
        is_whole = uw_jvm_read_metadata(reader, class);
    else if (is_whole)
        uw_jvm_read_signatures(reader, class);
    if (is_whole)
        return class;
    g_autofree char *why = g_strconcat(class->name, ".class is damaged", NULL);
    UwShapeId open = uw_draft_leaf(reader->draft, UW_SHAPE_OPEN, 0, why, 0);
    uw_draft_link(reader->draft, class->statics, UW_ROLE_BASE, open);
    uw_draft_link(reader->draft, class->instance, UW_ROLE_BASE, open);
    g_clear_pointer(&class->file, uw_class_file_free);
    return class;
}

/* The class and all that it inherits from, the nearest first. */
static GPtrArray *lineage(UwJvmReader *reader, UwJvmClass *class)
{
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_add(all, read_class(reader, class));
    UW_EACH (const UwJvmClass, each, all)
        UW_EACH (const char, name, each->file != NULL ? each->file->parents : NULL) {
            UwJvmClass *parent = read_class(reader, uw_jvm_class(reader, name));
            if (parent != NULL && all->len < ANCESTOR_LIMIT && !g_ptr_array_find(all, parent, NULL))
                g_ptr_array_add(all, parent);
        }
    return all;
}

/* Nothing inherits an interface's static methods. */
static bool is_interface_only(const UwJvmClass *class, const UwJvmItem *item)
{
    return item->is_static && class->file != NULL && class->file->self.access & UW_ACC_INTERFACE;
}

/* The signatures of a name, with those that are inherited and not overridden. */
static GPtrArray *overloads(const GPtrArray *classes, const char *name)
{
    GPtrArray *all = g_ptr_array_new();
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwJvmClass, class, classes) {
        GPtrArray *items = g_hash_table_lookup(class->items, name);
        unsigned first = all->len;
        /* A public class has bridges to the very methods of a parent that is not public. */
        UW_EACH (UwJvmItem, item, items) {
            const UwJvmItem *nearer = g_hash_table_lookup(keys, item->key);
            if (item->member.role == UW_ROLE_CALL && !item->is_hidden &&
                (class == classes->pdata[0] || !is_interface_only(class, item)) &&
                (nearer == NULL || (nearer->is_hidden && !class->is_public)))
                g_ptr_array_add(all, item);
        }
        UW_EACH (UwJvmItem, item, items)
            if (item->is_hidden && !g_hash_table_contains(keys, item->key))
                g_hash_table_insert(keys, (void *)item->key, item);
        for (unsigned i = first; i < all->len; i++)
            g_hash_table_insert(keys, (void *)((UwJvmItem *)all->pdata[i])->key, all->pdata[i]);
    }
    return all;
}

/* Adds one function for the signatures. It is deprecated, final or protected if all are, and
 * abstract if any is. */
static void add_function(UwDraft *draft, UwShapeId owner, const GPtrArray *items, bool only_static)
{
    UwDraftMember whole = {0};
    UW_EACH (const UwJvmItem, item, items) {
        if (only_static && !item->is_static)
            continue;
        if (whole.shape == 0) {
            whole = item->member;
            whole.role = UW_ROLE_VALUE;
            whole.shape = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, 0);
        }
        whole.note = item->member.note != NULL ? whole.note : NULL;
        whole.flags = (whole.flags & item->member.flags & (UW_MEMBER_FINAL | UW_MEMBER_PROTECTED)) |
                      ((whole.flags | item->member.flags) & UW_MEMBER_ABSTRACT);
        UwDraftMember signature = item->member;
        signature.name = NULL;
        uw_draft_add(draft, whole.shape, signature);
    }
    if (whole.shape != 0)
        uw_draft_add(draft, owner, whole);
}

static void add_name(UwJvmReader *reader, const GPtrArray *classes, const char *name)
{
    const UwJvmClass *class = classes->pdata[0];
    GPtrArray *items = g_hash_table_lookup(class->items, name);
    bool has_function = false, has_value = false;
    UW_EACH (const UwJvmItem, item, items) {
        has_function |= item->member.role == UW_ROLE_CALL && !item->is_hidden;
        has_value |= item->member.role == UW_ROLE_VALUE && !item->is_implied;
    }
    UW_EACH (const UwJvmItem, item, items) {
        if (item->member.role != UW_ROLE_VALUE || (item->is_implied && has_value))
            continue;
        uw_draft_add(reader->draft, class->instance, item->member);
        if (item->is_static)
            uw_draft_add(reader->draft, class->statics, item->member);
        has_function = true; /* the value would hide a method that is inherited */
    }
    g_autoptr(GPtrArray) signatures = has_function ? overloads(classes, name) : NULL;
    bool is_own = false, is_all_own = true;
    UW_EACH (const UwJvmItem, item, signatures) {
        is_own |= is_interface_only(class, item);
        is_all_own &= is_interface_only(class, item);
    }
    add_function(reader->draft, class->instance, is_all_own ? NULL : signatures, false);
    add_function(reader->draft, is_own ? class->object : class->statics, signatures, true);
    UW_EACH (const UwJvmItem, item,
             reader->for_kotlin && strcmp(name, "invoke") == 0 ? signatures : NULL)
        uw_draft_link(reader->draft, class->instance, UW_ROLE_CALL, item->member.shape);
}

/* Kotlin calls a constructor as it calls a function. */
static void add_constructor(UwJvmReader *reader, const UwJvmClass *class, UwDraftMember member)
{
    member.role = reader->for_kotlin ? UW_ROLE_CALL : UW_ROLE_NEW;
    member.name = NULL;
    uw_draft_add(reader->draft, class->object, member);
}

/* A lambda can stand for an interface that has one abstract method. */
static void add_sole_method(UwJvmReader *reader, const GPtrArray *classes)
{
    const UwJvmClass *class = classes->pdata[0];
    const UwJvmItem *sole = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwJvmClass, each, classes)
        UW_EACH (char, name, each->names) {
            bool counts = g_hash_table_add(seen, name) && !g_strv_contains(uw_jvm_universal, name);
            g_autoptr(GPtrArray) items = counts ? overloads(classes, name) : NULL;
            UW_EACH (const UwJvmItem, item, items) {
                if (item->member.flags & UW_MEMBER_ABSTRACT && sole != NULL)
                    return;
                sole = item->member.flags & UW_MEMBER_ABSTRACT ? item : sole;
            }
        }
    if (sole != NULL && g_hash_table_contains(class->items, sole->member.name))
        uw_draft_link(reader->draft, class->instance, UW_ROLE_CALL, sole->member.shape);
    if (!reader->for_kotlin || (sole == NULL && class->file->parents->len < 2))
        return;
    UwShapeId signature = uw_draft_shape(reader->draft, UW_SHAPE_SIGNATURE, NULL, 0);
    UwShapeId names = uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, 0);
    uw_draft_add(
        reader->draft, names,
        (UwDraftMember){UW_ROLE_VALUE, UW_LAST_ARGUMENT, class->instance, UW_MEMBER_OPTIONAL});
    uw_draft_link(reader->draft, signature, UW_ROLE_KEYWORDS, names);
    uw_draft_link(reader->draft, signature, UW_ROLE_PARAMETER, class->instance);
    uw_draft_link(reader->draft, signature, UW_ROLE_RESULT, class->instance);
    add_constructor(reader, class, (UwDraftMember){.shape = signature});
}

static void add_class(UwJvmReader *reader, UwShapeId owner, const char *binary, size_t prefix)
{
    const UwJvmClass *class = read_class(reader, uw_jvm_class(reader, binary));
    if (class == NULL || !class->is_public || strlen(binary) <= prefix)
        return;
    UwDraftMember member = uw_jvm_item(class, class->file != NULL ? &class->file->self : NULL,
                                       UW_ROLE_VALUE, binary + prefix, class->object)
                               .member;
    member.flags = 0;
    uw_draft_add(reader->draft, owner, member);
}

static void add_subclasses(UwJvmReader *reader, const UwJvmClass *sealed, const GPtrArray *names,
                           UwShapeId cases)
{
    UW_EACH (const char, name, names) {
        const UwJvmClass *other = read_class(reader, uw_jvm_class(reader, name));
        if (other == NULL || other->file == NULL)
            continue;
        if (uw_strings_has(other->file->parents, sealed->name))
            uw_draft_add(
                reader->draft, cases,
                (UwDraftMember){UW_ROLE_VALUE, strrchr(name, '/') ? strrchr(name, '/') + 1 : name});
        /* A nested class has a longer name, so this ends. */
        g_autoptr(GPtrArray) nested = g_ptr_array_new();
        UW_EACH (char, inner, other->file->nested)
            if (strlen(inner) > strlen(name) && strlen(inner) < ANCESTOR_LIMIT)
                g_ptr_array_add(nested, inner);
        add_subclasses(reader, sealed, nested, cases);
    }
}

/* A sealed type's subclasses are looked for in its package. */
static void add_cases(UwJvmReader *reader, const UwJvmClass *class)
{
    bool is_enum = class->file->self.access & UW_ACC_ENUM;
    if (!is_enum && !class->file->is_sealed)
        return;
    UwShapeId cases = uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, 0);
    UW_EACH (const UwDeclared, member, is_enum ? class->file->members : NULL)
        if (member->access & UW_ACC_ENUM)
            uw_draft_add(reader->draft, cases, (UwDraftMember){UW_ROLE_VALUE, member->name});
    g_autofree char *package = g_strdelimit(g_path_get_dirname(class->name), "/", '.');
    if (!is_enum)
        add_subclasses(reader, class, g_hash_table_lookup(reader->jars->packages, package), cases);
    uw_draft_add(reader->draft, class->instance,
                 (UwDraftMember){UW_ROLE_VALUE, UW_JVM_CASES, cases, UW_MEMBER_OPTIONAL});
}

static void fill_class(UwJvmReader *reader, UwJvmClass *class)
{
    UwDraft *draft = reader->draft;
    g_autoptr(GPtrArray) classes = lineage(reader, class);
    unsigned access = class->file != NULL ? class->file->self.access : 0;
    bool is_closed = access & UW_ACC_FINAL || (class->file != NULL && class->file->is_sealed);
    uw_draft_add(draft, class->object,
                 (UwDraftMember){UW_ROLE_INSTANCE, NULL, class->instance,
                                 (is_closed ? UW_MEMBER_FINAL : 0) |
                                     (access & UW_ACC_ABSTRACT && !(access & UW_ACC_INTERFACE)
                                          ? UW_MEMBER_ABSTRACT
                                          : 0)});
    uw_draft_link(draft, class->object, UW_ROLE_BASE,
                  class->is_singleton ? class->instance : class->statics);
    if (class->file == NULL)
        return;
    const UwJvmClass *companion = class->companion ? uw_jvm_class(reader, class->companion) : NULL;
    if (companion != NULL)
        uw_draft_link(draft, class->object, UW_ROLE_BASE, companion->instance);
    UW_EACH (const char, name, class->file->parents) {
        const UwJvmClass *parent = uw_jvm_class(reader, name);
        if (parent != NULL)
            uw_draft_link(draft, class->statics, UW_ROLE_BASE, parent->statics);
    }
    UW_EACH (const char, name, class->file->nested) {
        add_class(reader, class->statics, name, strlen(class->name) + 1);
        add_class(reader, class->instance, name, strlen(class->name) + 1);
    }
    UW_EACH (const char, name, class->names)
        if (*name != '\0')
            add_name(reader, classes, name);
    UW_EACH (const UwJvmItem, item, (GPtrArray *)g_hash_table_lookup(class->items, ""))
        add_constructor(reader, class, item->member);
    add_cases(reader, class);
    if ((access & (UW_ACC_INTERFACE | UW_ACC_ANNOTATION)) == UW_ACC_INTERFACE)
        add_sole_method(reader, classes);
}

/* Kotlin's top-level declarations are those of all the files of a package. */
static void add_top_level(UwJvmReader *reader, UwShapeId module, const GPtrArray *files)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwJvmClass, file, files)
        UW_EACH (char, name, file->names) {
            if (!g_hash_table_add(seen, name))
                continue;
            g_autoptr(GPtrArray) signatures = g_ptr_array_new();
            UW_EACH (const UwJvmClass, other, files)
                UW_EACH (UwJvmItem, item, (GPtrArray *)g_hash_table_lookup(other->items, name)) {
                    if (item->member.role == UW_ROLE_CALL)
                        g_ptr_array_add(signatures, item);
                    else
                        uw_draft_add(reader->draft, module, item->member);
                }
            add_function(reader->draft, module, signatures, false);
        }
}

static UwShapeId read_package(UwJvmReader *reader, const char *package)
{
    UwShapeId module = uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, 0);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    UW_EACH (const char, name, (GPtrArray *)g_hash_table_lookup(reader->jars->packages, package)) {
        UwJvmClass *class = read_class(reader, uw_jvm_class(reader, name));
        if (reader->for_kotlin && class->file != NULL && class->file->kotlin_kind > 1)
            g_ptr_array_add(files, class);
        else
            add_class(reader, module, name, strlen(package) + 1);
        if (reader->for_kotlin && class->file == NULL && strstr(name, "Kt") != NULL)
            uw_draft_link(reader->draft, module, UW_ROLE_BASE, class->statics);
    }
    add_top_level(reader, module, files);
    /* Source code reads a capital as the start of a class's name. */
    g_autoptr(GList) others =
        g_list_sort(g_hash_table_get_keys(reader->jars->capitalised), (GCompareFunc)strcmp);
    for (const GList *each = others; each != NULL; each = each->next) {
        const char *other = each->data, *dot = strrchr(other, '.');
        if (dot == other + strlen(package) && g_str_has_prefix(other, package))
            uw_draft_add(reader->draft, module,
                         (UwDraftMember){UW_ROLE_VALUE, dot + 1, read_package(reader, other)});
    }
    return module;
}

static void read_module(UwJvmReader *reader, const char *key, const char *name)
{
    g_autofree char *package = g_strndup(name, uw_jvm_package_length(name));
    g_autofree char *binary = g_strdelimit(g_strdup(name), ".", '/');
    UwShapeId shape = UW_DRAFT_DATA;
    if (strcmp(package, name) == 0)
        shape = read_package(reader, name);
    else if (g_str_has_suffix(name, "*") ? !g_hash_table_contains(reader->jars->packages, package)
                                         : !g_hash_table_contains(reader->jars->entries, binary))
        return;
    uw_draft_add(reader->draft, UW_DRAFT_MODULES, (UwDraftMember){UW_ROLE_VALUE, key, shape});
}

static void read_modules(const UwJars *jars, const char *const *keys, UwDraft *draft,
                         bool for_kotlin)
{
    g_autoptr(GHashTable) classes =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_class);
    g_autoptr(GHashTable) types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64 * UW_KIB);
    UwJvmReader reader = {draft, jars, for_kotlin, classes, pending, types, strings};
    for (; *keys != NULL; keys++)
        if (g_str_has_prefix(*keys, UW_JVM_KOTLIN) == for_kotlin)
            read_module(&reader, *keys, *keys + (for_kotlin ? strlen(UW_JVM_KOTLIN) : 0));
    UW_EACH (UwJvmClass, class, pending)
        fill_class(&reader, class);
}

bool uw_jvm_read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error)
{
    g_autoptr(UwJars) jars = uw_jars_open(request->files, error);
    if (jars == NULL)
        return false;
    g_autoptr(GPtrArray) asked = uw_strings_new();
    g_autofree char **own = (char **)g_hash_table_get_keys_as_array(jars->own, NULL);
    for (const char *const *key = request->modules; *key != NULL; key++) {
        const bool is_all = g_strv_contains(UW_STRV("*", UW_JVM_KOTLIN "*"), *key);
        for (char **package = own; is_all && *package != NULL; package++)
            g_ptr_array_add(asked, g_strconcat(**key == '*' ? "" : UW_JVM_KOTLIN, *package, NULL));
        if (!is_all)
            g_ptr_array_add(asked, g_strdup(*key));
    }
    g_ptr_array_add(asked, NULL);
    const char *const *keys = (const char *const *)asked->pdata;
    read_modules(jars, keys, draft, false);
    read_modules(jars, keys, draft, true);
    return true;
}

void uw_jvm_read_names(GHashTable *files, GPtrArray *names)
{
    g_autoptr(UwJars) jars = uw_jars_open(files, NULL);
    g_autoptr(GList) packages = jars != NULL ? g_hash_table_get_keys(jars->moving) : NULL;
    for (const GList *each = packages; each != NULL; each = each->next)
        g_ptr_array_add(names, g_strndup(each->data, uw_jvm_package_length(each->data)));
}
