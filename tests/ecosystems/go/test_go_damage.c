/* Seeded damage to Go source: reading, lowering and editing must end, and stay within the text. */
#include "ecosystems/go/language/language.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#define ROUNDS 120
#define SIGNS "()[]{}.:,;=|&*/<-`'\"\\\n Aa"

static const char code[] =
    "//go:build linux && (a || !b)\n\n// Deprecated: no\npackage lib\n"
    "import (\n\tz \"z.example/a\" // z\n\t. \"io\"\n\t_ `lib.example/lib`\n)\n"
    "type (A[T any, U ~int | z.B] struct { *z.C; D, e map[T][]U `t`; /* Deprecated: x */ F }\n"
    "\tF = G; G interface { Reader; M(...chan<- F) (a, b [2]A[F, int]) }; H H; I = I\n)\n"
    "const (\n\tJ H = iota + 1\n\tK\n)\nvar L, N = O(); var P = &A[F, int]{D: {1: {2}}}; var Q = "
    "Q\n"
    "func (a *A[V, W]) R(f func(V) W, g ...int) (h, i error) {\n"
    "\tfor k, v := range a.D { switch t := v.(type) { case F, G: return t.M(g...); default: } }\n"
    "\tselect { case x, ok := <-z.S[int](1): z.T{x, ok}; case a.c <- new(1): }\n"
    "\tif h = append(make([]F, 1), '}'); h != nil { defer f(\"{\") } else if i++; true { return "
    "}\n}\n";

static void read_module(GBytes *text)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GBytes) manifest =
        uw_text_bytes("module lib.example/lib\nrequire z.example/a v1.0.0\n");
    g_hash_table_insert(files, "go.mod", manifest);
    g_hash_table_insert(files, "a.go", text);
    g_autoptr(UwDraft) draft = uw_draft_new();
    g_assert_true(
        uw_go_language.read_surface(&(UwSurfaceRequest){files, UW_STRV(".")}, draft, NULL));
    g_autoptr(GBytes) packed = uw_draft_pack(draft);
    g_autoptr(UwSurface) surface = uw_surface_unpack(packed, NULL);
    g_assert_nonnull(uw_surface_module(surface, "."));
}

static unsigned sum_of(GBytes *text)
{
    unsigned sum = 0;
    for (size_t i = 0; i < g_bytes_get_size(text); i++)
        sum += ((const guint8 *)g_bytes_get_data(text, NULL))[i];
    return sum;
}

/* Returns the first line that was too deep. */
static unsigned lower(GBytes *text)
{
    g_autoptr(GPtrArray) imports = uw_strings_new();
    uw_go_language.guess_imports(text, imports);
    g_autoptr(UwSyntax) syntax = uw_go_language.parse("a.go", text, NULL);
    g_autoptr(UwGraph) graph = uw_graph_new("a.go");
    uw_go_language.lower(syntax, graph);
    uw_graph_close(graph);
    UW_EACH (const UwTerm, term, graph->terms)
        g_assert_cmpuint(term->span.end, <=, g_bytes_get_size(text));
    if (uw_syntax_fault_line(syntax) == 0) {
        g_autoptr(GBytes) ordered = uw_go_language.order_imports(syntax, imports);
        g_autoptr(UwSyntax) again = uw_go_language.parse("a.go", ordered, NULL);
        g_assert_cmpuint(sum_of(ordered), ==, sum_of(text));
        g_assert_cmpuint(uw_syntax_fault_line(again), ==, 0);
    }
    return graph->unread_line;
}

static void test_sources(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GBytes) text = uw_test_damage(random, code, SIGNS);
        read_module(text);
        g_assert_cmpuint(lower(text), ==, 0);
    }
}

static void test_depth(void)
{
    static const struct {
        const char *start, *link, *end;
        unsigned line;
    } chains[] = {
        {"var A = b", ".c", "", 2},
        {"type A ", "[]", "int", 2},
        {"var A = b", " + c", "", 0},
        {"func A() { ", "if b {} else ", "{} }", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(chains); i++) {
        GString *chain = g_string_append(g_string_new("package a\n"), chains[i].start);
        for (int links = 0; links < 1000; links++)
            g_string_append(chain, chains[i].link);
        g_string_append_printf(chain, "%s\n", chains[i].end);
        g_autoptr(GBytes) text = g_string_free_to_bytes(chain);
        read_module(text);
        g_assert_cmpuint(lower(text), ==, chains[i].line);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/go/damage/sources", test_sources);
    g_test_add_func("/go/damage/depth", test_depth);
    return g_test_run();
}
