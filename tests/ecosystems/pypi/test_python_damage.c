/* Seeded damage to Python: both readers must end, and stay within their text. */
#include "ecosystems/pypi/python/language.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#define ROUNDS 300
#define SIGNS "\n :=.,*()[]{}@\"'#\\_a"

static const char code[] =
    "from . import lib as b, A; from .lib import *; import os.path, lib\n"
    "__all__ = ['A']; T = TypeVar('T', bound='A'); U = Union['U', T]; x = y = x.y; del y\n"
    "def __getattr__(n):\n  if n in ('a', 'b'):\n    warn('x', DeprecationWarning); return A\n"
    "@dataclass\nclass A(A, Generic[T], metaclass=M):\n  a: 'list[A]' = field(default=1)\n"
    "  def __init__(self, a, /, *r, k: int = 1, **o):\n"
    "    if k is not None: raise E('removed')\n"
    "    self.b, self.c = o.pop('p'), super().__init__(**o)\n"
    "  @overload\n  async def m(self: T) -> T: ...\n"
    "  @property\n  def p(self):\n    with A() as s: return s.p or f'{s!r}'\n"
    "def test_f(g, *, h: Optional[lib.A] = None):\n  global x\n"
    "  try: x = [i async for i, *j in await g(1, *h, k=lambda z: z, **{'a': 1})]\n"
    "  except (lib.E, A) as e: yield from patch('lib.A.m', getattr(e, 'q'))\n"
    "  match x:\n    case lib.A(a=1) as w: import_module('.a', 'lib')[w:] = dict(a=w)\n";

static bool read_surface(GBytes *text, GBytes *stub)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(files, "lib/__init__.py", text);
    g_hash_table_insert(files, "lib/lib.py", text);
    g_hash_table_insert(files, "lib/lib.pyi", stub);
    g_autoptr(UwDraft) draft = uw_draft_new();
    const UwSurfaceRequest request = {files, UW_STRV("lib", "lib.lib:A.m", "star lib")};
    g_assert_true(uw_pypi_language.read_surface(&request, draft, NULL));
    g_autoptr(GBytes) packed = uw_draft_pack(draft);
    g_autoptr(UwSurface) surface = uw_surface_unpack(packed, NULL);
    return surface != NULL && uw_surface_module(surface, "lib") != NULL;
}

static void test_sources(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GBytes) text = uw_test_damage(random, code, SIGNS);
        g_autoptr(GBytes) stub = uw_test_damage(random, code, SIGNS);
        g_assert_true(read_surface(text, stub));
        g_autoptr(GPtrArray) specifiers = uw_strings_new();
        uw_pypi_language.guess_imports(text, specifiers);
        g_autoptr(UwSyntax) syntax = uw_pypi_language.parse("a.py", text, NULL);
        g_autoptr(UwGraph) graph = uw_graph_new("a.py");
        uw_pypi_language.lower(syntax, graph);
        uw_graph_close(graph);
        UW_EACH (const UwTerm, term, graph->terms)
            g_assert_cmpuint(term->span.end, <=, g_bytes_get_size(text));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/python/damage", test_sources);
    return g_test_run();
}
