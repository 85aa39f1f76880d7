"""`impact` on Go code. A line that ends in `//! RULE...` is a site of each rule."""

import pytest

from support.cli import write
from support.go_proxy import GoProxy
from support.impact import found, marked
from support.server import Response

LIB = "mods.example/go-lib"
HEAD = f'package app\n\nimport "{LIB}"\n\n'

OLD = """package lib

import ("io"; "sync")

type Client struct {
	Name, Host string
	Limit int
	Inner
	sync.Mutex
}
type Inner struct{ Depth int }
func (Inner) Lifted() {}
func New(name string) *Client { if name == "}" { return nil }; return &Client{} }
func Open() (*Client, error) { return nil, nil }
func (c *Client) Close() {}
func (c *Client) Stay() *Client { return c }
func (c *Client) Send(text string) {}
func (c *Client) Count() int { return 0 }
func (c *Client) Size() int { return 0 }
func (c *Client) Flush() {}
func All() []*Client { return nil }
func ByName() map[string]Client { return nil }
func Watch() <-chan *Client { return nil }
func Each(f func(*Client)) {}
func Visit(f func(c *Client) error) {}
func Gone() {}
func Old() {}
func Many(names ...string) {}
func Wait(seconds int) {}
func Take(c *Client) {}
type Point struct{ X, Y int }
type Points []Point
type Handler interface{ Handle(c *Client) }
type Sink interface{ io.Writer }
func Register(h Handler) {}
type Walker interface{ Walk(n int) }
var Walkers []Walker
func Drain(s Sink) {}
type Box[T any] struct{ value T }
func (b Box[U]) Get() U { return b.value }
func Boxed() Box[*Client] { return Box[*Client]{} }
func Zero[T any](n int) (zero T) { return }
type Alias = Client
type Lost struct{}
type Level int
type Kind int
func (Level) Loud() bool { return true }
const (
	Low Level = iota
	High
)
var Default = New("")
var Retries int
"""
CHANGES = {
    "Name, Host string": "Name string",
    "Limit int": "Limit string",
    "func (Inner) Lifted() {}": "",
    "func (c *Client) Close() {}": "",
    "Send(text string)": "Send(text string, urgent bool)",
    "Count() int { return 0 }": "Count() (int, error) { return 0, nil }",
    "Size() int": "Size() int64",
    "Flush() {}": "Flush() error { return nil }",
    "func(c *Client) error": "func(n int, c *Client) error",
    "func Gone() {}": "",
    "func Old() {}": "// Old is old.\n//\n// Deprecated: use [New]\n// instead.\n//\n// More.\n"
    "func Old() {}",
    "names ...string": "names []string",
    "seconds int": "seconds string",
    "Take(c *Client)": "Take(p Point)",
    "X, Y int": "X, Y, Z int",
    "Handle(c *Client) }": "Handle(c *Client); Reset() }",
    "io.Writer }": "io.WriteCloser }",
    "(n int) (zero T)": "() (zero T)",
    "type Lost struct{}": "",
    "func (Level) Loud() bool { return true }": "",
    "type Kind int": "type Kind string",
    "Walk(n int)": "Walk(n int64)",
    "var Retries int": "var Retries uint",
}
NEW = OLD
for was, now in CHANGES.items():
    assert OLD.count(was) == 1, was
    NEW = NEW.replace(was, now)


@pytest.fixture
def impact(upwright, repo):
    with GoProxy() as proxy:
        upwright.env |= {"GOPROXY": proxy.url}

        def run(files, old=None, new=None, to="v1.1.0", mod="go 1.21\n"):
            proxy.publish(LIB, "v1.0.0", files=old or {"lib.go": OLD}, mod=mod)
            path = f"{LIB}/v2" if to == "v2.0.0" else LIB
            proxy.publish(path, to, files=new or {"lib.go": NEW}, mod=mod.replace("v1.0", "v1.1"))
            manifest = f"module app.example/app\n\ngo 1.21\n\nrequire {LIB} v1.0.0\n"
            write(repo, {"go.mod": manifest} | files)
            return upwright("impact", f"{LIB}@{to}", repo, "--json").json

        run.proxy = proxy
        yield run


CHANGED = """func changed(all []string) {
	lib.Gone() //! removed-export
	lib.Old() //! deprecated
	var _ lib.Lost //! removed-export
	c := lib.New("a")
	c.Close() //! removed-member
	c.Lifted() //! removed-member
	c.Send("a") //! required-parameter
	_ = c.Count() //! changed-results
	_ = c.Size() //! changed-type
	_ = lib.Retries //! changed-type
	lib.Wait(1) //! rejected-value
	lib.Take(c) //! rejected-argument
	lib.Many(all...) //! removed-parameter
	lib.Visit(func(c *lib.Client) error { return nil }) //! changed-override
	_ = lib.Client{
		Name: "a",
		Host: "b", //! removed-member
		Limit: 3, //! rejected-value
	}
	_ = []*lib.Client{{Host: "b"}} //! removed-member
	_ = lib.Point{1, 2} //! required-parameter
	_ = lib.Points{{1, 2}} //! required-parameter
	_ = lib.High.Loud() //! removed-member
	_ = lib.Kind(1) //! rejected-value changed-type
	_ = lib.Zero[string](1) //! removed-parameter
}
"""
FOLLOWED = """type server struct {
	*lib.Client
	others map[string][]*lib.Client
}

func both() (int, *lib.Client) { return 0, nil }

func (s *server) followed(x any, alias lib.Alias, rest ...*lib.Client) (named *lib.Client) {
	s.Close() //! removed-member
	s.Client.Stay().Close() //! removed-member
	s.others["a"][0].Close() //! removed-member
	alias.Close() //! removed-member
	rest[0].Close() //! removed-member
	named.Close() //! removed-member
	lib.Default.Close() //! removed-member
	lib.Boxed().Get().Close() //! removed-member
	if c, err := lib.Open(); err == nil {
		defer c.Close() //! removed-member
	}
	_, second := both()
	second.Close() //! removed-member
	for _, c := range lib.All() {
		c.Close() //! removed-member
	}
	for c := range lib.Watch() {
		c.Close() //! removed-member
	}
	select {
	case c := <-lib.Watch():
		c.Close() //! removed-member
	}
	if c, ok := lib.ByName()["a"]; ok {
		c.Close() //! removed-member
	}
	switch v := x.(type) {
	case *lib.Client:
		v.Close() //! removed-member
	case interface{ Close() }:
		v.Close()
	}
	x.(*lib.Client).Close() //! removed-member
	new(lib.Client).Close() //! removed-member
	append(make([]*lib.Client, 0), nil)[0].Close() //! removed-member
	lib.Each(func(c *lib.Client) { c.Close() }) //! removed-member
	var closer interface{ Close() } = lib.New("")
	closer.Close() //! removed-member
	lib := lib.New("")
	lib.Close() //! removed-member
	return
}
"""
UNCHANGED = """type own struct{ Host string }

func (own) Close() {}
func (own) Gone()  {}

func unchanged() {
	c := lib.New("lib.Gone()") // lib.Gone()
	c.Stay().Lock()
	c.Flush()
	_ = lib.Point{X: 1, Y: c.Depth}
	{
		c, lib := own{Host: ""}, own{}
		c.Close()
		lib.Gone()
	}
	c.Stay()
	_, _ = new("a"), new(c.Depth + 1)
	for range 3 {
	}
}
"""


@pytest.mark.parametrize("code", [CHANGED, FOLLOWED], ids=["changes", "values"])
def test_sites_are_found(impact, code):
    files = {"app.go": HEAD + code}
    assert found(impact(files)) == marked(files)


def test_a_file_as_windows_saves_it_gives_the_same(impact):
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    files = {"app.go": HEAD + CHANGED}
    document = impact(
        {"app.go": saved(files["app.go"])}, {"a.go": saved(OLD)}, {"a.go": saved(NEW)}
    )
    assert found(document) == marked(files)
    (site,) = (site for site in document["sites"] if site["rule"] == "deprecated")
    assert site["quote"]["text"] == "Deprecated: use [New] instead."


def test_look_alikes_are_left_alone(impact):
    gone = HEAD + "func f() { lib.Gone() }\n"
    files = {
        "app.go": HEAD + UNCHANGED,
        "vendor/a/a.go": gone,
        "testdata/a.go": gone,
        "other.go": gone.replace(LIB, f"{LIB}-other"),
        "nested.go": gone.replace(LIB, f"{LIB}/lib"),
        "go.mod": f"module app.example/app\ngo 1.21\nrequire {LIB} v1.0.0\n"
        f"require {LIB}/lib v1.0.0\n",
    }
    document = impact(files)
    assert (document["verdict"], document["gaps"]) == ("not_affected", [])


def test_packages_are_units_and_modules_of_a_workspace_meet(impact):
    files = {
        "go.work": "go 1.21\nuse (\n.\n./tool\n)\n",
        "types.go": HEAD + "type Store struct{ c *lib.Client }\ntype Re = lib.Client\n"
        "var Shared = lib.New(``)\nfunc start() { stop(Shared) }\n",
        "methods.go": "package app\nfunc (s *Store) Get() *Re { return s.c }\n"
        "func (s *Store) Stop() { s.c.Close() } //! removed-member\n",
        "stop.go": "package app\nfunc stop(c interface{ Close() }) {\n"
        "c.Close() //! removed-member\n}\n",
        "app_test.go": 'package app_test\nimport . "app.example/app"\n'
        "func f() { Shared.Close() } //! removed-member\n",
        "odd-name/a.go": HEAD.replace("app", "named", 1) + "var C = lib.Default\n",
        "tool/go.mod": "module app.example/tool\ngo 1.21\n",
        "tool/main.go": 'package main\nimport (\n"app.example/app"\n"app.example/app/odd-name"\n)\n'
        "func f(s app.Store) { s.Get().Close() } //! removed-member\n"
        "func g() { named.C.Close() } //! removed-member\n",
    }
    assert found(impact(files)) == marked(files)


def test_implementers_must_supply_a_new_method(impact):
    files = {
        "app.go": HEAD + "func f() {\nlib.Register(&lacks{})\nlib.Register(has{})\n"
        "lib.Register(wraps{})\nlib.Drain(sink{})\n}\ntype wraps struct{ lib.Handler }\n"
        "var _ lib.Handler = (*asserted)(nil)\n"
        "type asserted int //! required-member\n",
        "types.go": "package app\ntype lacks struct{} //! required-member\ntype has struct{}\n"
        "type sink struct{} //! required-member\n",
        "walk.go": HEAD + "func g() { lib.Walkers = append(lib.Walkers, has{}) }\n",
        "walker.go": "package app\nfunc (has) Walk(n int) {} //! changed-override\n",
        "reset.go": "package app\nfunc (has) Reset() {}\n",
    }
    assert found(impact(files)) == marked(files)


def test_imports_of_every_kind(impact):
    old = {"a.go": "package other\nfunc Gone() {}\n", "sub/a.go": "package sub\n"}
    files = {
        "name.go": HEAD + "func a() { other.Gone() } //! removed-member\n",
        "alias.go": f"package app\nimport x `{LIB}`\nfunc b() {{ x.Gone() }} //! removed-export\n",
        "dot.go": f'package app\nimport . "{LIB}"\nfunc c() {{ Gone() }} //! removed-export\n',
        "blank.go": f'package app\nimport _ "{LIB}/sub" //! removed-module\n',
    }
    assert found(impact(files, old, {"a.go": "package other\n"})) == marked(files)


def test_changes_are_found_past_an_import_that_moves(impact):
    files = {
        "app.go": f'package app\nimport "{LIB}" //! moved-module\n'
        f'import _ "{LIB}/sub" //! removed-module\nfunc f() {{ lib.Gone() }} //! removed-export\n'
    }
    document = impact(files, {"lib.go": OLD, "sub/a.go": "package sub\n"}, to="v2.0.0")
    assert found(document) == marked(files)
    assert document["sites"][0]["replacement"] == f"{LIB}/v2"


def test_build_constraints(impact):
    old = {
        "a.go": "package lib\nfunc Narrowed() {}\nfunc Ignored() {}\nfunc Split() {}\n",
        "a_windows.go": "package lib\nfunc Windows() {}\ntype S struct{ W, X int }\n",
        "s_linux.go": "package lib\ntype S struct{ L int }\n",
    }
    new = {
        "a.go": "//go:build !linux && (a || !b)\n\npackage lib\nfunc Narrowed() {}\n"
        "func Split(int) {}\n",
        "b_linux.go": "package lib\nfunc Split() {}\ntype S struct{}\n",
        "b_windows_amd64.go": "package lib\ntype S struct{ L, W int }\n",
        "c.go": "//go:build ignore\n\npackage lib\nfunc Ignored() {}\n",
        "d_test.go": "package lib\nfunc Windows() {}\n",
    }
    files = {
        "app.go": HEAD + "func f() {\nlib.Narrowed() //! undeclared-member\n"
        "lib.Split() //! changed-type\n"
        "lib.Ignored() //! removed-export\nlib.Windows() //! removed-export\n"
        "_ = lib.S{L: 1} //! undeclared-member\n_ = lib.S{W: 1}\n"
        "_ = lib.S{X: 1} //! removed-member\n}\n"
    }
    assert found(impact(files, old, new)) == marked(files)


def test_aliases_lead_into_internal_packages_and_dependencies(impact):
    kept = "package base\ntype T struct{}\n"
    lost = kept + "func (T) Gone() {}\n"
    impact.proxy.publish("mods.example/base", "v1.0.0", files={"a.go": lost})
    impact.proxy.publish("mods.example/base", "v1.1.0", files={"a.go": kept})
    top = {
        "a.go": f'package lib\nimport (\n"mods.example/base"\nown "{LIB}/internal/x"\n)\n'
        "type A = own.T\ntype B = base.T\n"
    }
    files = {
        "app.go": HEAD + "func f(a lib.A, b lib.B) {\na.Gone() //! removed-member\n"
        "b.Gone() //! removed-member\n}\n"
    }
    old, new = top | {"internal/x/a.go": lost}, top | {"internal/x/a.go": kept}
    assert found(impact(files, old, new, mod="require mods.example/base v1.0.0\n")) == marked(files)


@pytest.mark.parametrize(
    ("code", "new", "reason"),
    [
        ("func f() { unknown(lib.New(``)) }", NEW, "is not followed from here"),
        ("func f() { lib.Register(unknown()) }", NEW, "`Handler.Reset` must be implemented"),
        ("func f() { lib.Visit(unknown) }", NEW, "has another signature"),
        ("var _ interface{ Close() } = lib.Default", NEW, "`Client.Close` no longer exists"),
        ("var _ interface{ Flush() } = lib.Default", NEW, "has another signature"),
        ("var _ io.Closer = lib.Default", NEW, "is not followed from here"),
        ("var _ = lib.New", NEW.replace("package lib", "package x"), "is imported as `x`"),
        ("func f() { lib.Gone() }", NEW + "func ) (", "lib.go does not parse"),
        ("func f() { lib.New(``) ) }", NEW, "does not parse"),
        ("var x = " + "(" * 500 + "lib.Gone" + ")" * 500, NEW, "nests too deeply"),
    ],
    ids=lambda value: value[:40] if "package" not in value else "",
)
def test_what_cannot_be_seen_is_inconclusive(impact, code, new, reason):
    document = impact({"app.go": HEAD + code + "\n"}, new={"lib.go": new})
    assert document["verdict"] == "inconclusive"
    assert reason in str(document["gaps"])


def test_uses_of_a_type_that_is_gone_are_compared_with_its_heir(impact):
    methods = "func (T) A() {}\nfunc (T) B() {}\nfunc (T) C() {}\nfunc (T) Run() {}\n"
    old = f"package lib\ntype T struct{{}}\n{methods}"
    new = old.replace("T", "U").replace("Run()", "Run(int)")
    files = {
        "app.go": HEAD + "func f(t *lib.T) { //! removed-export\nt.A()\n"
        "t.Run() //! required-parameter\n}\n"
    }
    assert found(impact(files, {"a.go": old}, {"a.go": new})) == marked(files)


@pytest.mark.parametrize(("path", "to"), [(LIB, "v1.1.0"), (f"{LIB}/v3", "v3.0.0")])
def test_versions_that_a_caching_proxy_does_not_list(upwright, impact, repo, path, to):
    impact({"app.go": HEAD + "func f() { lib.Gone() }\n"}, to="v1.2.0")
    impact.proxy.publish(path, to, files={"lib.go": NEW})
    impact.proxy.routes[f"/{path}/@v/list"] = Response("")
    impact.proxy.routes[f"/{LIB}/@v/list"] = Response("v1.2.0\n")
    upwright.env["UPWRIGHT_HOME"] = str(repo.parent / "another-home")
    document = upwright("impact", f"{LIB}@{to}", repo, "--json").json
    assert ("app.go", 5, "removed-export") in found(document)


def test_a_field_that_is_now_embedded_breaks_only_literals(impact):
    old = "package lib\ntype Base struct{ Page int }\ntype List Base\n"
    new = old.replace("List Base", "List struct{ Base }")
    files = {
        "app.go": HEAD + "func f() {\nl := []*lib.List{{Page: 1}} //! removed-option\n"
        "l[0].Page = lib.Base{Page: l[0].Page}.Page\n}\n"
    }
    assert found(impact(files, {"a.go": old}, {"a.go": new})) == marked(files)


PROMISED = """package lib
type T struct{ A int }
func (T) Text() string { return "" }
func Make() T { return T{} }
func Point() *T { return nil }
type Texter interface{ Text() string }
func Show(t Texter) {}
const Size, Same = 1, 2
func Keys[K any](k K) {}
func Each[S ~[]E, E any](s S) {}
type List[E any] struct{}
func Sum(l List[int]) {}
"""
UNPROMISED = (
    PROMISED.replace("(T) Text", "(*T) Text")
    .replace("A int", "A int; b []int")
    .replace("const Size, Same = 1, 2", "var Size = 1\nconst Same = 2")
    .replace("K any", "K comparable")
    .replace("[S ~[]E, E any](s S)", "[L ~[]V, V interface{}](s L)")
    .replace("List[int]", "List[string]")
)


def test_what_declarations_guarantee(impact):
    def release(text, handle):
        system = "package lib\nfunc Open(h %s) {}\nfunc (T) Close(h %s) {}\ntype S struct{ H %s }\n"
        return {
            "a.go": text,
            "a_linux.go": system % (("int",) * 3),
            "a_windows.go": system % ((handle,) * 3),
        }

    code = """const n = lib.Size + lib.Same //! lost-guarantee
var seen map[lib.T]bool //! lost-guarantee
var pointers map[*lib.T]bool
func f(t lib.T, p *lib.T, l lib.List[int], s lib.S) {
	lib.Make().Text() //! lost-guarantee
	lib.Point().Text()
	t.Text()
	_ = t == lib.Make() //! lost-guarantee
	_ = p == nil
	_ = lib.Size
	lib.Keys(1) //! changed-type
	lib.Each([]int{})
	lib.Sum(l) //! changed-parameter
	lib.Open(1) //! changed-type
	t.Close(1) //! changed-type
	_ = s.H //! changed-type
}
"""
    files = {"app.go": HEAD + code}
    document = impact(files, release(PROMISED, "int"), release(UNPROMISED, "uintptr"))
    assert found(document) == marked(files)


@pytest.mark.parametrize(
    "code",
    [
        "func f() { lib.Show(lib.Make()) }",
        "var _ interface{ Text() string } = lib.Make()",
        "func f() { unknown(lib.Make()) }",
    ],
)
def test_a_value_may_no_longer_fit_an_interface(impact, code):
    new = {"a.go": PROMISED.replace("(T) Text", "(*T) Text")}
    document = impact({"app.go": HEAD + code + "\n"}, {"a.go": PROMISED}, new)
    assert document["verdict"] == "inconclusive"
    assert "`Text` needs no pointer" in str(document["gaps"])


@pytest.mark.parametrize(("to", "verdict"), [("v1.1.0", "inconclusive"), ("v2.0.0", "affected")])
def test_generated_code_counts_and_only_its_imports_are_sites(impact, to, verdict):
    text = "// Code generated by hand. DO NOT EDIT.\n\n" + HEAD + "func f() { lib.Gone() }\n"
    document = impact({"made.go": text}, to=to)
    assert document["verdict"] == verdict
    assert {site["rule"] for site in document["sites"]} <= {"moved-module"}
    assert "generated again" in str(document)
