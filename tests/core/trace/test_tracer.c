/* Where marks go. In each row `@` is the probe, and `M` stands for a mark. */
#include "core/trace/tracer.h"
#include "ecosystems/cargo/reach.h"
#include "ecosystems/go/reach.h"
#include "tests/support/test.h"

#define GO(body) "package p\nfunc f() {" body "}"
#define RUST(body) "fn f() {" body "}"

static const struct Case {
    const char *name;
    const char *source;
    const char *marked; /* NULL where nothing can show that it ran */
} cases[] = {
    {"/go/statement", GO("a(); b(@c)"), GO("a(); M;b(c)")},
    {"/go/lazy", GO("if a || @b && c {}"), GO("if a || (M && b && c) {}")},
    {"/go/else-if", GO("if a {} else if @b {}"), GO("if a {} else if b {M;}")},
    {"/go/case", GO("switch { case @a: b() }"), GO("switch { case a:M; b() }")},
    {"/go/closure", GO("g(func() { @a() })"), GO("g(func() { M;a() })")},
    {"/go/signature", "package p\nfunc f(@a int) {}", "package p\nfunc f(a int) {M;}"},
    {"/go/import", "package p\nimport @\"x/jwt/v5\"\nfunc f() { a.jwt.B(); jwt.C() }",
     "package p\nimport \"x/jwt/v5\"\nfunc f() { a.jwt.B(); M;jwt.C() }"},
    {"/go/type", "package p\ntype T struct { @a int }"},
    {"/rust/tail", RUST("a(); @b"), RUST("a(); M;b")},
    {"/rust/arm", RUST("match a { @1 => b, _ => c }"), RUST("match a { 1 => {M;b}, _ => c }")},
    {"/rust/closure", RUST("g(|| @a)"), RUST("g(|| {M;a})")},
    {"/rust/else-if", RUST("if a {} else if @b {}"), RUST("if a {} else if b {M;}")},
    {"/rust/attribute", RUST("#[allow(x)] let @a = 1;"), RUST("M;#[allow(x)] let a = 1;")},
    {"/rust/macro", RUST("assert!(@a || b);"), RUST("M;assert!(a || b);")},
    {"/rust/test", "#[@test] fn f() {}", "#[test] fn f() {M;}"},
    {"/rust/branch-in-macro", RUST("assert!(a || @b);")},
    {"/rust/cfg", RUST("#[cfg(x)] /* c */ @a();")},
    {"/rust/const", "const fn f() { @a() }"},
    {"/rust/inner-item", RUST("struct S { @a: u8 }")},
};

static char *short_mark(G_GNUC_UNUSED unsigned file, G_GNUC_UNUSED unsigned mark)
{
    return g_strdup("M");
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    UwTracer tracer = g_str_has_prefix(c->name, "/go/") ? uw_go_tracer : uw_cargo_tracer;
    tracer.mark = short_mark;
    tracer.finish = NULL;
    g_auto(GStrv) halves = g_strsplit(c->source, "@", 2);
    g_autofree char *source = g_strconcat(halves[0], halves[1], NULL);
    g_autofree char *path = g_strconcat("a", tracer.suffix, NULL);
    g_autoptr(UwTree) tree = uw_test_tree(path, source);
    g_autoptr(GArray) probes = g_array_new(false, false, sizeof(UwProbe));
    g_array_append_vals(probes, &(UwProbe){path, strlen(halves[0])}, 1);

    g_autoptr(UwTree) helpers =
        uw_tracer_helpers(&tracer, &(UwWatch){tree, .probes = probes}, UW_STRV(NULL));

    g_autofree char *copy = g_strconcat("marked/", path, NULL);
    g_autofree char *marked = uw_tree_has(helpers, copy) ? uw_test_read(helpers, copy) : NULL;
    g_autofree char *marks = uw_test_read(helpers, "marks");
    g_assert_cmpstr(marked, ==, c->marked);
    g_assert_cmpstr(marks, ==, c->marked != NULL ? "0 0\n" : "");
}

UW_TEST_MAIN(cases, check_case)
