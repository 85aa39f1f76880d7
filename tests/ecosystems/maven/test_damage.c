/* Seeded damage to jars, classes and sources: every reader must end, and stay within its bytes. */
#include "core/base/archive.h"
#include "ecosystems/maven/jvm/language.h"
#include "ecosystems/maven/jvm/reader.h"
#include "tests/support/test.h"

#include <string.h>

#define ROUNDS 200

static const char *const sources[][2] = {
    {"A.java",
     "package a.b; import static lib.C.*; import lib.C.D; @T(v = {1}) class A<T extends D> extends "
     "C implements lib.E<T[]> { record R(int... a) {} enum E { X(1) { } } A() throws F { super(1); "
     "try (var r = new D() { }) { for (D d : r.all()) d.x[0] = (D) x -> C::m; } catch (F | G e) { "
     "switch (e) { case X -> A.this.m(); case R(int a) -> e.new D(); } } } }"},
    {"A.kt",
     "@file:JvmName(\"B\")\npackage a.b\nimport lib.*\nimport lib.C as D\ntypealias P = lib.Q<D>\n"
     "class A<T : D>(val a: D = D(), vararg b: T?) : C(a), E by a {\n val c by lazy { a.x }\n var "
     "D.d: Int get() = this@A.c[1] set(v) { field += v }\n companion object { }\n constructor() : "
     "super(1)\n fun D.f(g: D.() -> T) = when (val e = g(n = 1) { (x, y) -> \"$x\" }) { is D -> "
     "D::m; else -> for (i in e) return@f i to it }\n}\nenum class G { H(1) }\n"},
};

static GBytes *damage(GRand *random, GBytes *whole, int edits)
{
    int size = (int)g_bytes_get_size(whole);
    guint8 *copy = g_memdup2(g_bytes_get_data(whole, NULL), size);
    for (; edits > 0; edits--)
        copy[g_rand_int_range(random, 0, size)] = copy[g_rand_int_range(random, 0, size)];
    return g_bytes_new_take(copy, size);
}

static bool is_class(const char *path)
{
    return g_str_has_suffix(path, ".class");
}

static GBytes *read_jar(void)
{
    const char *path = UW_SOURCE_DIR "/tests/ecosystems/maven/kotlin/old.jar";
    char *content = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &content, &size, NULL));
    return g_bytes_new_take(content, size);
}

static void put(GByteArray *out, guint32 value, unsigned bytes)
{
    for (; bytes > 0; bytes--, value >>= 8)
        g_byte_array_append(out, &(guint8){value & 0xff}, 1);
}

/* Without compression, so that damage reaches the classes and the directory alike. */
static GBytes *store(GHashTable *files)
{
    GByteArray *out = g_byte_array_new();
    g_autoptr(GByteArray) directory = g_byte_array_new();
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *path = paths; path != NULL; path = path->next) {
        GBytes *content = g_hash_table_lookup(files, path->data);
        guint32 size = g_bytes_get_size(content), length = strlen(path->data);
        put(directory, 0x02014b50, 20);
        put(directory, size, 4);
        put(directory, size, 4);
        put(directory, length, 14);
        put(directory, out->len, 4);
        g_byte_array_append(directory, path->data, length);
        put(out, 0x04034b50, 30);
        g_byte_array_append(out, g_bytes_get_data(content, NULL), size);
    }
    guint32 start = out->len;
    put(g_byte_array_append(out, directory->data, directory->len), 0x06054b50, 12);
    put(out, directory->len, 4);
    put(out, start, 6);
    return g_byte_array_free_to_bytes(out);
}

/* How many names the package has in Kotlin; 0 if the jar is refused. */
static unsigned count_names(GBytes *jar)
{
    g_autoptr(GVariant) list = g_variant_ref_sink(
        g_variant_new_parsed("[('lib.jar', true, %@ay)]",
                             g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, jar, true)));
    g_autoptr(GBytes) archive = g_variant_get_data_as_bytes(list);
    g_autoptr(GHashTable) files = uw_jars_unpack(archive, is_class, NULL);
    if (files == NULL)
        return 0;
    g_autoptr(UwDraft) draft = uw_draft_new();
    g_assert_true(
        uw_jvm_read_surface(&(UwSurfaceRequest){files, UW_STRV("lib", "kotlin:lib")}, draft, NULL));
    g_autoptr(GBytes) packed = uw_draft_pack(draft);
    g_autoptr(UwSurface) surface = uw_surface_unpack(packed, NULL);
    return uw_surface_module(surface, "kotlin:lib")->shape->count;
}

static void test_jars(void)
{
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(GBytes) packed = read_jar();
    g_autoptr(GHashTable) files = uw_archive_read(packed, 0, is_class, NULL);
    g_autoptr(GBytes) stored = store(files);
    unsigned whole = count_names(packed), changed = 0;
    g_assert_cmpuint(whole, ==, 10);
    g_assert_cmpuint(count_names(stored), ==, whole);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GBytes) damaged = damage(random, round % 8 == 0 ? packed : stored, 12);
        changed += count_names(damaged) != whole;
    }
    g_assert_cmpuint(changed, >, 0);
}

static void test_sources(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < ROUNDS; round++) {
        const char *path = sources[round % 2][0];
        g_autoptr(GBytes) whole = uw_text_bytes(sources[round % 2][1]);
        g_autoptr(GBytes) text = damage(random, whole, round / 2 % 6);
        g_autoptr(GPtrArray) specifiers = uw_strings_new();
        uw_jvm_language.guess_imports(text, specifiers);
        g_autofree char *unit = uw_jvm_language.unit(NULL, path, text);
        g_assert_true(round > 1 || (strcmp(unit, "a.b") == 0 && uw_strings_has(specifiers, "lib")));
        g_autoptr(UwSyntax) syntax = uw_jvm_language.parse(path, text, NULL);
        g_autoptr(UwGraph) graph = uw_graph_new(path);
        uw_jvm_language.lower(syntax, graph);
        uw_graph_close(graph);
        UW_EACH (const UwTerm, term, graph->terms)
            g_assert_cmpuint(term->span.end, <=, g_bytes_get_size(text));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/damage/jars", test_jars);
    g_test_add_func("/damage/sources", test_sources);
    return g_test_run();
}
