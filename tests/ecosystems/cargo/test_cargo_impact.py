"""`impact` for Rust. A line that ends in `//! RULE...` is a site of each rule."""

import pytest

from support.cargo_index import CargoIndex
from support.cli import write
from support.impact import found, marked

LIB = 'lib = { version = "=1.0.0", registry = "demo" }\n'


def manifest(needs=LIB, name="app"):
    return f'[package]\nname = "{name}"\nedition = "2021"\n\n[dependencies]\n{needs}'


@pytest.fixture
def index(upwright):
    with CargoIndex() as running:
        write(upwright.home, {".cargo/config.toml": f"registries.demo.index = '{running.address}'"})
        yield running


@pytest.fixture
def impact(upwright, index, repo):
    def run(old, new, files, **needs):
        files = {"src/lib.rs": files} if isinstance(files, str) else files
        index.publish("lib", "1.0.0", source=old, needs=needs.get("before"))
        index.publish("lib", "2.0.0", source=new, needs=needs.get("after"))
        write(repo, {"Cargo.toml": manifest()} | files)
        return upwright("impact", "lib@2.0.0", repo, "--from", "1.0.0", "--json").json

    return run


@pytest.fixture
def check(impact):
    def run(old, new, files, **needs):
        document = impact(old, new, files, **needs)
        assert found(document) == marked({"src/lib.rs": files} if isinstance(files, str) else files)
        return document

    return run


CLIENT = """
pub struct Client;
pub struct Error;
pub type Result<T> = std::result::Result<T, Error>;
impl Client {
    pub fn new() -> Self { Client }
    pub fn open() -> Result<Client> { Ok(Client) }
    pub async fn later() -> Option<Box<Client>> { None }
    pub fn all() -> Vec<Client> { vec![] }
    pub fn with(self, then: impl Fn(&Client)) -> Self { self }
    pub fn named() -> HashMap<String, Client> { HashMap::new() }
    pub fn keep(&self) {}
    pub fn gone(&self) -> u8 { 0 }
}
impl Error { pub fn gone(&self) {} }
"""
FEWER = CLIENT.replace("fn gone", "fn other")

FLOWS = """use lib::{self, Client as C};
struct App { client: C, spare: Option<std::sync::Arc<C>> }
struct Own;
struct Link(C);
impl std::ops::Deref for Link { type Target = C; fn deref(&self) -> &C { &self.0 } }
fn link(link: Link) { link.gone(); } //! removed-member
enum Either { Left(C), Right { client: C } }
impl Own { fn gone(&self) {} }
impl App {
    fn get(&self) -> &C { &self.client }
    fn run(&self, own: Own, either: Either) -> lib::Result<()> {
        self.get().gone(); //! removed-member
        own.gone();
        self.spare.as_ref().unwrap().gone(); //! removed-member
        C::open()?.gone(); //! removed-member
        C::gone(&self.client); //! removed-member
        C::open().map_err(|e| e.gone()); //! removed-member
        C::new().with(|c| { c.gone(); }); //! removed-member
        C::all().iter().map(|c| c.gone()); //! removed-member
        for c in C::all() { c.gone(); } //! removed-member
        if let Ok(c) = C::open() { c.gone(); } //! removed-member
        C::named().get("a").unwrap().gone(); //! removed-member
        let (c, _) = (C::new(), 1);
        assert_eq!(c.gone(), 0); //! removed-member
        println!("{} {x}", 1, x = vec![C::new(); 2][0].gone()); //! removed-member
        assert!(matches!(C::open(), Ok(c) if c.gone() > 0)); //! removed-member
        match either {
            Either::Left(c) => c.gone(), //! removed-member
            Either::Right { client } => client.gone(), //! removed-member
        };
        let c = Own;
        c.gone(); // c.gone()
        Ok(())
    }
}
async fn later() { C::later().await.unwrap().gone(); } //! removed-member
/// ```
/// # use lib::Client;
/// Client::new().gone(); //! removed-member
/// ```
/// ```text
/// lib::Client::new().gone();
/// ```
#[cfg(test)]
mod tests {
    use super::*;
    fn test() { C::new().gone(); } //! removed-member
}
"""


@pytest.mark.parametrize("saved", ["plain", "windows"])
def test_values_are_followed(impact, saved):
    def save(text):
        changed = "\ufeff" + text.replace("\n", "\r\n").replace("    ", "\t")
        return text if saved == "plain" else changed

    document = impact(save(CLIENT), save(FEWER), save(FLOWS))
    assert found(document) == marked({"src/lib.rs": FLOWS})


def test_the_repositorys_modules_and_crates(check):
    files = {
        "Cargo.toml": manifest(LIB + 'shared-bits = { path = "bits" }\n') + "[workspace]\n",
        "bits/Cargo.toml": manifest(name="shared-bits"),
        "bits/src/lib.rs": "pub fn make() -> lib::Client { lib::Client::new() }\n",
        "src/lib.rs": 'pub mod net;\nmod user;\n#[path = "odd/place.rs"]\nmod moved;\n',
        "src/net/mod.rs": "mod deep;\npub use lib::Client as Link;\npub struct Pool(pub Link);\n",
        "src/net/deep.rs": "use super::*;\nimpl Pool { pub fn one(&self) -> &Link { &self.0 } }\n",
        "src/odd/place.rs": "pub use lib::*;\n",
        "src/user.rs": """fn run(pool: crate::net::Pool) {
            pool.one().gone(); //! removed-member
            super::moved::Client::new().gone(); //! removed-member
            shared_bits::make().gone(); //! removed-member
        }""",
        "tests/it.rs": "fn test() { app::net::Link::new().gone(); } //! removed-member\n",
        "vendor/x/src/lib.rs": "fn test() { lib::Client::new().gone(); }\n",
    }
    check(CLIENT, FEWER, files)


def test_the_module_tree(check):
    def release(name):
        return {
            "Cargo.toml": '[lib]\nname = "real"\npath = "top.rs"\n',
            "top.rs": '#[path = "x/y.rs"] mod hidden; pub mod a;'
            "pub use hidden::{One as Two, Kind::*};"
            f"pub mod prelude {{ pub use crate::a::b::*; }} pub(crate) fn {name}_not() {{}}",
            "x/y.rs": f"pub struct One {{ pub {name}: u8 }} pub enum Kind {{ {name.title()} }}",
            "a.rs": "pub mod b;",
            "a/b/mod.rs": f"cfg_if::cfg_if! {{ if #[cfg(unix)] {{ pub fn {name}() {{}} }} }}"
            f"wrap! {{ pub const {name.upper()}: u8 = 1; }} pub fn stays() {{}}"
            f"#[macro_export] macro_rules! {name}_it {{ () => {{}} }}",
        }

    source = """#[macro_use] extern crate real;
    use real::prelude::*;
    use real::Old; //! removed-export
    fn run(two: real::Two) {
        two.old; //! removed-member
        old(); //! removed-member
        ::real::a::b::OLD; //! removed-member
        old_it!(); //! removed-member
        stays();
    }"""
    check(release("old"), release("new"), source)


def test_variants_and_fields(check):
    old = """pub enum Kind { A, B(u8), C { x: u8 } } pub enum Shut { A } pub enum Same { A }
        #[derive(Clone, Default)] pub struct Options { pub a: u8, pub b: u8 }
        pub fn kind() -> Option<Kind> { None }"""
    new = """pub enum Kind { A, B(u8, u8), C { x: u8 }, D } #[non_exhaustive] pub enum Shut { A }
        pub enum Same { A }
        #[derive(Default)] pub struct Options { pub a: u8, pub b: u16, pub c: u8 }
        pub fn kind() -> Option<Kind> { None }"""
    source = """use lib::{Kind, Options, Same, Shut};
    #[derive(Clone)]
    struct Own(Options); //! removed-member
    fn run(kind: Kind, shut: Shut, same: Same) {
        match kind { Kind::A | Kind::B(..) => 1, Kind::C { x } => x }; //! uncovered-member
        match kind { Kind::A => 1, _ => 2 };
        match kind { Kind::A => 1, other => 2 };
        match lib::kind() { //! uncovered-member
            Some(Kind::A | Kind::B(..) | Kind::C { .. }) => 1, None => 2, _ if true => 3 };
        match lib::kind() { Some(Kind::A) => 1, Some(_) | None => 2 };
        if let Kind::B(n) = kind {} //! uncovered-member
        Kind::B(1); //! required-parameter
        match shut { Shut::A => 1 }; //! uncovered-member
        match same { Same::A => 1 };
        Options { a: 1, b: 2 }; //! uncovered-member changed-type
        let options = Options { a: 1, ..Default::default() };
        options.b; //! changed-type
        options.clone(); //! removed-member
    }"""
    check(old, new, source)


def test_traits(check):
    old = """pub trait Core { fn next(&self, a: u8); fn spare(&self) {} }
        pub trait Extra: Core { fn pick(&self) {} } impl<T: Core + ?Sized> Extra for T {}
        pub trait Slices { fn mix(&self) {} } impl<T> Slices for [T] {}
        pub struct Dice; impl Core for Dice { fn next(&self, a: u8) {} }"""
    new = (
        old.replace("fn spare(&self) {}", "fn spare(&self) {} fn must(&self); fn may(&self) {}")
        .replace("a: u8", "a: &u8")
        .replace("fn pick", '#[deprecated(note = "use `choose`")] fn pick')
        .replace("mix", "stir")
    )
    source = """use lib::{Core, Extra, Slices as _};
    struct Own;
    impl Core for Own { //! required-member
        fn next(&self, a: u8) {} //! changed-override
    }
    impl Own { fn mix(&self) {} }
    fn run<R>(r: R, s: impl Extra + Send, list: &[u8]) where R: Extra {
        lib::Dice.pick(); //! deprecated
        r.pick(); //! deprecated
        s.next(1); //! changed-parameter
        s.spare();
        list.mix(); //! removed-member
        Own.mix();
    }"""
    sites = {site["line"]: site for site in check(old, new, source)["sites"]}
    assert sites[8]["quote"]["text"] == '#[deprecated(note = "use `choose`")]'
    assert sites[12]["resolved"] == "name"


def test_signatures(check):
    old = """pub struct A; pub struct B; pub struct Holder<T>(T); pub fn a() -> A { A }
        pub fn parse<T>() {} pub fn bound<T: Clone>(t: T) {} pub fn take(a: A) {}
        pub fn same<T: Clone + Send>(t: T, a: &'static A) {} pub fn wait() {}
        impl A { pub fn run(&self) {} }"""
    new = """pub struct A; pub struct B; pub struct Holder<T, U>(T, U); pub fn a() -> A { A }
        pub fn parse<T, const N: bool>() {} pub fn bound<T: Clone + Send>(t: T) {}
        pub fn take(a: B) {} pub fn same<U>(t: U, a: &crate::A) where U: Send + Clone {}
        pub async fn wait() {} impl A { pub fn run(&self, n: u8) {} }"""
    source = """fn run(h: lib::Holder<u8>) { //! required-parameter
        lib::parse::<u8>(); //! required-parameter
        lib::bound(1); //! changed-parameter
        lib::take(lib::a()); //! rejected-argument
        lib::same(1, &lib::a());
        lib::wait(); //! now-async
        lib::a().run(); //! required-parameter
    }"""
    assert check(old, new, source)["sites"][-1]["message"].endswith("1, where this call passes 0")


def test_chains_accessors_and_aliases(check):
    old = """pub struct B { pub tag: String } pub type Id = u32;
        impl B { pub fn a(&mut self) -> &mut Self { self }
            pub fn b(&mut self) -> &mut B { self } }"""
    new = """pub struct B { tag: String } pub type Id = u64;
        macro_rules! all { () => { impl B { pub fn tag(&self) -> &str { "" } } } } all!();"""
    source = """fn run(b: lib::B) {
        b.a() //! removed-member
            .b(); //! removed-member
        b.tag; //! removed-member
        let id: lib::Id = 1u32; //! changed-type
    }"""
    check(old, new, source)


def test_macros_are_expanded(check):
    old = """macro_rules! setters {
            ($(#[$m:meta])* $v:vis $name:ident: $t:ty $(= $d:expr)?; $($rest:tt)*) => {
                $(#[$m])* $v fn $name(self, value: $t) -> Self { self } // a '{'
                setters!($($rest)*);
            };
            () => {};
        }
        macro_rules! all { ($($t:ty),+ $(,)?) => { $(impl $crate::Code for $t {})+ } }
        pub trait Code {} pub fn send(a: impl Code) {} all!(u8, Map<u8, &'static [u8]>, u16,);
        pub struct B;
        impl B { setters! { pub a: Vec<(u8, u8)> = f::<A, B>(';'); pub b: u8; pub c: u8; }
            pub fn gone(self) {} }"""
    new = old.replace("fn gone", "fn other").replace("pub b", "#[deprecated] pub b")
    source = """fn run(b: lib::B) {
        b.a(vec![])
            .b(1) //! deprecated
            .c(1) //! changed-parameter
            .gone(); //! removed-member
        lib::send(1u16); //! lost-guarantee
    }"""
    check(old, new.replace("c: u8", "c: u32").replace(" u16,", ""), source)


def test_features(check):
    old = {
        "Cargo.toml": "[features]\ndefault = ['a']\na = []\nb = []\nold = []\nlost = []\n",
        "src/lib.rs": "pub fn one() {} pub fn two() {} pub mod m { pub fn three() {} }",
    }
    new = {
        "Cargo.toml": "[features]\ndefault = ['a']\na = []\nb = ['c']\nc = []\nd = []\n",
        "src/lib.rs": """#[cfg(all(feature = "a", feature = "c"))] pub fn one() {}
            #[cfg(feature = "d")] pub fn two() {}
            macro_rules! with_d { ($($i:item)*) => { $(#[cfg(feature = "d")] $i)* } }
            pub mod m { with_d! { pub fn three() {} } }""",
    }
    needs = """[dependencies.other]
        package = "lib"
        version = "=1.0.0"
        registry = "demo"
        features = ["b",
            "old"] # //! removed-member
        [features]
        more = ["other/lost"] # //! removed-member
    """
    source = """fn run() {
        other::one();
        other::two(); //! disabled-feature
        other::m::three(); //! disabled-feature
        lib::two();
    }"""
    check(old, new, {"Cargo.toml": manifest(needs), "src/lib.rs": source})


def test_a_reexported_dependency(check, index):
    index.publish("core-bits", "1.0.0", source=CLIENT)
    index.publish("core-bits", "2.0.0", source=FEWER)
    source = """fn run() {
        lib::Client::new().gone(); //! removed-member
        lib::bits::Client::new().keep();
    }"""
    release = "pub use core_bits::{self as bits, Client};"
    check(release, release, source, before={"core-bits": "1"}, after={"core-bits": "2"})


def test_a_rename_from_the_notes(check):
    new = {"src/lib.rs": "pub fn welcome() {}", "CHANGELOG.md": "Renamed `greet` to `welcome`.\n"}
    source = "use lib::greet; //! removed-export\nfn run() { greet(); } //! removed-export\n"
    sites = check("pub fn greet() {}", new, source)["sites"]
    assert [(site["replacement"], site.get("declined")) for site in sites] == [
        ("welcome", None)
    ] * 2


MADE = "macro_rules! make { ($n:ident) => { pub struct $n; ? } } make!(Made);"  # not expanded
MACRO = "#[macro_export] macro_rules! say { ($a:expr) => {} }"
ENDLESS = "macro_rules! m { ($($a:tt)*) => { m!(a $($a)*); } } m!(a); pub fn f() {}"
FAULT = "pub struct E; impl std::error::Error for E { %s }"
PAIR = "pub fn pair() -> (Client, u8) {}"
COPY = "#[derive(Clone, Copy)] pub struct A;"
KIND = "pub enum Kind { A }"


@pytest.mark.parametrize(
    ("verdict", "old", "new", "files"),
    [
        ("not_applicable", CLIENT, FEWER, "// lib::gone\nfn f(lib: u8) { glib::gone() }"),
        (
            "not_affected",
            CLIENT,
            FEWER,
            "fn f() { let c = lib::Client::open().unwrap(); c.keep() }",
        ),
        ("not_affected", "pub fn f() {}", "pub fn f() {}", "pub use lib::f; fn g() { f(&raw[1]) }"),
        ("not_affected", FAULT % "fn cause(&self) {}", FAULT % "", "fn f(e: lib::E) { e.cause() }"),
        ("not_affected", MACRO, MACRO.replace("$a", "$b"), "fn f() { lib::say!(1) }"),
        ("inconclusive", MACRO, MACRO.replace("expr", "ty"), "fn f() { lib::say!(1) }"),
        ("not_affected", ENDLESS, ENDLESS + "// more", "fn f() { lib::f() }"),
        ("inconclusive", "pub struct Made;", MADE, "fn f() { lib::Made::new(); }"),
        ("inconclusive", "pub fn f() {}", "mod lost; pub use lost::*;", "use lib::f;"),
        ("inconclusive", CLIENT, FEWER, "fn f() { other::wrap(lib::Client::new()).gone(); }"),
        ("not_affected", CLIENT, FEWER, "fn f() { other::wrap(lib::Client::new()).keep(); }"),
        (
            "inconclusive",
            CLIENT + PAIR,
            FEWER + PAIR,
            "fn f() { let (c, _) = id(lib::pair()); c.gone() }",
        ),
        ("inconclusive", CLIENT, FEWER, "fn f() { odd!(@ lib::Client => gone); }"),
        ("inconclusive", CLIENT, FEWER, "use lib::Client; fn f( {"),
        ("not_affected", MADE, MADE + "// more", "fn f(m: Vec<lib::Made>) { other(m); }"),
        ("inconclusive", MADE, MADE.replace("$n;", "$n(u8);"), "fn f(m: lib::Made) { other(m); }"),
        (
            "inconclusive",
            "pub trait T {}",
            "pub trait T: Send {}",
            "struct A; impl lib::T for A {}",
        ),
        ("inconclusive", COPY, "pub struct A;", "fn f(a: lib::A) { (a, a); }"),
        (
            "inconclusive",
            KIND,
            KIND.replace("A", "A, B"),
            "fn f(k: lib::Kind) { match (k, true) { (lib::Kind::A, true) => 1, (_, false) => 2 } }",
        ),
        (
            "inconclusive",
            MACRO,
            "",
            {"src/lib.rs": "#[macro_use] extern crate lib; mod a;", "src/a.rs": "say!(1);"},
        ),
    ],
)
def test_verdicts(impact, verdict, old, new, files):
    assert impact(old, new, files)["verdict"] == verdict


def test_what_signatures_guarantee(check):
    old = """pub struct A; pub struct View; pub struct Iter<'a>(&'a A);
        pub trait Code { fn code(&self) {} } impl Code for u8 {} impl Code for str {}
        pub trait Kept {} impl<T: Clone> Kept for Vec<T> {}
        pub fn send<T: Code>(t: T) {} pub fn keep(t: impl Kept) {}
        pub const fn size() -> usize { 1 } pub fn hold(a: &str) {} pub fn spawn<F: Fn()>(f: F) {}
        pub trait Pair { type Out; fn pair(&self) -> (Self::Out, u8); }
        impl Pair for A { type Out = View; } impl View { pub fn gone(&self) {} }
        impl A { pub fn name(&self) -> &'static str {} pub fn iter(&self) -> Iter {}
            pub fn get<'a>(&'a self, key: &str) -> &'a str {} }"""
    new = old
    for was, now in {
        "struct View;": "struct View<'a>(&'a A);",
        "fn gone": "fn other",
        "impl Code for u8 {}": "",
        "<T: Clone> Kept": "<U> Kept",
        "Vec<T>": "Vec<U>",
        "const fn": "fn",
        "a: &str": "a: &'static str",
        "F: Fn()": "F: Fn() + 'static",
        "-> &'static str": "-> &str",
        "-> Iter ": "-> Iter<'_> ",
        "<'a>(&'a self, key: &str) -> &'a": "(&self, key: &str) -> &",
    }.items():
        new = new.replace(was, now)
    source = """use lib::{Code, Pair};
    struct Own(lib::View); //! changed-type
    const SIZE: usize = lib::size(); //! lost-guarantee
    fn run(a: lib::A) {
        lib::size();
        lib::send(1u8); //! lost-guarantee
        1u8.code(); //! lost-guarantee
        lib::keep(vec![1]);
        lib::hold(&text); //! lost-guarantee
        lib::spawn(|| {}); //! lost-guarantee
        a.name(); //! lost-guarantee
        a.iter();
        a.get("b");
        a.pair().0.gone(); //! removed-member
    }"""
    check(old, new, source)


HOLDS = "use std::{cell::*, rc::Rc, sync::*}; struct In(%s); pub struct A { inner: Option<In> }"
DERIVE = """#[proc_macro_derive(Make, attributes(make))] pub fn make(input: In) -> Out {
    if word == "skip" || word == "rename" {}
    quote! { impl #name { pub fn builder() {} } } }"""
MAKES = "#[derive(lib::Make)] struct A { #[make(skip)] a: u8 }"


@pytest.mark.parametrize(
    ("verdict", "old", "new", "source"),
    [
        ("inconclusive", HOLDS % "u8", HOLDS % "Rc<u8>", "fn f(a: lib::A) { spawn(move || a); }"),
        ("inconclusive", HOLDS % "u8", HOLDS % "Box<dyn Fn()>", "fn f(a: lib::A) { other(a); }"),
        (
            "not_affected",
            HOLDS % "u8",
            HOLDS % "Arc<std::sync::Mutex<std::cell::Cell<u8>>>, Box<dyn Fn() + Send + Sync>",
            "fn f(a: lib::A) { other(a); }",
        ),
        (
            "inconclusive",
            "pub struct A; impl From<A> for String {}",
            "pub struct A;",
            "fn f(a: lib::A) -> String { a.into() }",
        ),
        ("check_by_hand", DERIVE, DERIVE.replace("skip", "omit"), MAKES),
        ("inconclusive", DERIVE, DERIVE.replace("builder", "start"), MAKES),
        ("not_affected", DERIVE, DERIVE.replace("rename", "alias"), MAKES),
    ],
    ids=["rc", "dyn", "still-sync", "conversion", "word", "output", "other-word"],
)
def test_what_no_signature_shows(impact, verdict, old, new, source):
    assert impact(old, new, source)["verdict"] == verdict


@pytest.mark.parametrize(
    ("call", "verdict"), [("gone", "inconclusive"), ("keep", "not_applicable")]
)
def test_values_that_another_crate_hands_out(upwright, index, repo, call, verdict):
    index.publish("lib", "1.0.0", source=CLIENT)
    index.publish("lib", "1.1.0", source=FEWER)
    source = f'version = "1.0.0"\nsource = "{index.address}"\n'
    files = {
        "Cargo.toml": manifest(LIB.replace("lib", "carrier")),
        "Cargo.lock": 'version = 3\n[[package]]\nname = "app"\nversion = "0.0.0"\n'
        f'dependencies = ["carrier"]\n[[package]]\nname = "carrier"\n{source}'
        f'dependencies = ["lib"]\n[[package]]\nname = "lib"\n{source}',
        "src/lib.rs": f"fn f() {{ carrier::client().{call}(); }}",
    }
    write(repo, files)
    assert upwright("impact", "lib@1.1.0", repo, "--json").json["verdict"] == verdict
