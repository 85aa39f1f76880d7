/* Seeded damage to Rust sources: the reader and the lowering must end, and stay within the text. */
#include "ecosystems/cargo/rust/language.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#define ROUNDS 120
#define SIGNS "{}()[]<>,;:!#&|$'\"*._\n"

static const char source[] =
    "//! ```\n//! # use lib::A; A::new();\n//! ```\n"
    "#![cfg(any(unix, not(feature = \"a\")))] #[macro_use] extern crate lib as other;\n"
    "pub use self::{m::*, A as B, m::{self as n}}; #[path = \"lib.rs\"] pub mod again;\n"
    "pub mod m { pub use super::*; pub type L<T> = Vec<L<T>>; pub const C: (u8, [A; 2]) = 1; }\n"
    "#[derive(Clone, lib::D)] #[deprecated] pub struct A<T = u8>(pub T, #[x(y = \"a::b\")] u8);\n"
    "#[non_exhaustive] pub enum E { V, W(A), X { a: Option<Self> } }\n"
    "pub trait T<U>: Iterator + T<U> { type I: T<U>; fn f(&self) -> Self::I; }\n"
    "impl<X: T<X>> T<u8> for X where X: Send { type I = Self::I; fn f(self: Box<Self>) {} }\n"
    "impl<U> Deref for A<U> { type Target = A<A<U>>; pub async fn g<F: Fn(F) -> U>(f: F) {} }\n"
    "#[macro_export] macro_rules! m { () => { m!(); pub fn $n() { $crate::A } } } m!(); m!(Z);\n"
    "macro_rules! n { ($($v:vis $n:ident: $t:ty $(= $e:expr)?),*; $($r:tt)*) => { $($v const $n: "
    "$t = r#\"(\"#;)* n!($($r)*); }; ($i:item) => { $i } } n!(pub N: L<u8> = '}', O: u8; fn o() "
    "{});\n"
    "cfg_if! { if #[cfg(feature = \"a\")] { pub fn a() {} } else { include!(\"lib.rs\"); } }\n"
    "fn f(a @ E::W(b, ..): &dyn T<u8>) { let A { c, d: [e, ..], .. } = <A as T>::f::<u8>()? else "
    "{ return };\n"
    "  match (a, b) { (Some(E::V) | _, 1..=2) if let Ok(x) = c.await => a[0].0 = A { c, ..e },\n"
    "  } for i in vec![1; 2].map(|x| x as u8) { break matches!(i, E::V if i > 1) } }\n";

static void test_sources(void)
{
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(GBytes) manifest = uw_text_bytes("[package]\nname = 'lib'\n[features]\na = ['a']\n");
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GBytes) text = uw_test_damage(random, source, SIGNS);
        g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(files, "Cargo.toml", manifest);
        g_hash_table_insert(files, "src/lib.rs", text);
        g_autoptr(UwDraft) draft = uw_draft_new();
        const UwSurfaceRequest request = {files, UW_STRV("a lib")};
        g_assert_true(uw_rust_language.read_surface(&request, draft, NULL));
        g_autoptr(GBytes) packed = uw_draft_pack(draft);
        g_autoptr(UwSurface) surface = uw_surface_unpack(packed, NULL);
        g_assert_nonnull(uw_surface_module(surface, "a lib"));

        g_autoptr(UwSyntax) syntax = uw_rust_language.parse("a.rs", text, NULL);
        g_autoptr(UwGraph) graph = uw_graph_new("a.rs");
        uw_rust_language.lower(syntax, graph);
        uw_graph_close(graph);
        UW_EACH (const UwTerm, term, graph->terms)
            g_assert_true(term->name == NULL || term->span.start <= g_bytes_get_size(text));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/rust/damage", test_sources);
    return g_test_run();
}
