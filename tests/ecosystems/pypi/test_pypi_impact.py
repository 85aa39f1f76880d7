"""`impact` on Python: an upgrade of `lib-kit`, which is imported as `lib`."""

import pytest

from support.cli import write
from support.impact import found, marked
from support.pypi_registry import PypiRegistry, source_archive

INIT = "from ._core import *\nfrom .shapes import Point\n__all__ = ['Client', 'greet'{}]\n"
OLD = {
    "lib/__init__.py": INIT.format(", 'hidden'") + "from ._core import hidden, Client as Typed\n",
    "lib/_core.py": """
import abc
def greet(name, loud=False): return "hi"
def gone(): pass
def hidden(): pass
def aged(): pass
def stub(): pass
def token(): return b"".join([])
def fetch() -> int: ...
def place(a, b): pass
def send(url, **rest): return Client().send(url, **rest)
class Reply:
    def __init__(self): self.code = 1; self.text = ""
class Client:
    def __init__(self, url=None, *, app=None, proxy=None): pass
    def __enter__(self): return self
    def send(self, url, retry=0) -> "Reply": ...
    def all(self) -> list[Reply]: ...
    async def later(self) -> Reply: ...
    @property
    def is_open(self): return True
class Plugin(abc.ABC):
    def hook(self): pass
""",
    "lib/shapes.py": "from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: int\n",
    "lib/extra.py": "def old(): pass\ndef kept(): pass\n",
    "lib/legacy.py": "",
    "lib/lazy.py": "A = B = C = 1\n",
    "lib/typed.pyi": "def f(a: int) -> int: ...\ndef g() -> int: ...\n",
    "lib/typed.so": "",
}
NEW = {
    "lib/__init__.py": INIT.format("")
    + "import typing\nif typing.TYPE_CHECKING:\n    from ._core import Client as Typed\n",
    "lib/_core.py": """
import abc, warnings
def _fail(name): raise RuntimeError(name + " was removed")
def greet(name, *, loud=False): return "hi"
def hidden(): pass
def aged(): warnings.warn("use greet", DeprecationWarning)
def stub(): _fail("stub")
def token() -> str: ...
async def fetch() -> int: ...
def place(a, b, *, layer): pass
def send(url, **rest): return Client().send(url, **rest)
class Reply:
    def __init__(self): self.status = 1; self.text = ""
class Client:
    def __init__(self, url=None, *, proxy=None):
        if proxy is not None:
            warnings.warn("proxy is going", FutureWarning)
    def __enter__(self): return self
    def send(self, url) -> "Reply": ...
    def all(self) -> list[Reply]: ...
    async def later(self) -> Reply: ...
    @property
    def is_open(self): raise AttributeError("removed")
class Plugin(abc.ABC):
    @abc.abstractmethod
    def name(self): ...
""",
    "lib/shapes.py": OLD["lib/shapes.py"] + "    y: int\n",
    "lib/extra.py": "def kept(): pass\n",
    "lib/lazy.py": """
import warnings
def __getattr__(name):
    if name in ("A",):
        warnings.warn("A is going", DeprecationWarning)
        return 1
    if name == "B":
        raise AttributeError("B was removed")
    raise AttributeError(name)
""",
    "lib/typed.pyi": "def f(a: int, /) -> int: ...\n",
    "lib/typed.so": "",
}
USES = {
    "changes.py": """import lib
import lib.legacy  #//! removed-module
from lib import extra, lazy, typed, stub
from lib import Typed  #//! removed-export
lib.gone()  #//! removed-export
lib.aged()  #//! deprecated
stub()  #//! always-raises
lib.greet("a", True)  #//! removed-parameter
lib.greet("a", loud=True)
lib.token(  #//! changed-type
).decode()  #//! removed-member
lib.fetch()  #//! now-async
lib.place(1, b=2)  #//! required-option
lib.Point(1)  #//! required-parameter
lib.Client(app=1)  #//! removed-option
lib.Client(proxy="p")  #//! deprecated
lib.Client(url="u").is_open  #//! always-raises
lib.send("u", retry=1)  #//! undeclared-member
options = {"app": 1}  #//! removed-option
lib.Client(**options)
extra.old()  #//! removed-member
extra.kept()
lazy.A  #//! deprecated
lazy.B  #//! removed-member
lazy.C  #//! removed-member
typed.f(a=1)  #//! removed-option
typed.g()  #//! removed-member
""",
    "flows.py": """import importlib
from unittest import mock
import lib as kit
with kit.Client() as client:
    client.send("u").code  #//! removed-member
    [each.code for each in client.all()]  #//! removed-member
async def run(reply: "kit.Reply", other: kit.Client | None):
    reply.code  #//! removed-member
    (await other.later()).code  #//! removed-member
class Mine(kit.Client):
    def __init__(self):
        super().__init__(app=1)  #//! removed-option
        self.last = self.send("u")
    def show(self):
        return f"{self.last.code}"  #//! removed-member
class Hooked(kit.Plugin):  #//! required-member
    def hook(self): pass  #//! removed-override
importlib.import_module("lib.extra").old  #//! removed-export
mock.patch("lib.extra.old")  #//! removed-member
getattr(kit, "gone")  #//! removed-export
def shadowed(kit):
    return kit.gone()
""",
    "star.py": "from lib import *\ngreet('a')\nhidden()  #//! removed-export\n",
    "src/app/__init__.py": "",
    "src/app/compat.py": "import lib\ndef make(): return lib.Client()\n",
    "src/app/main.py": """from . import compat
from .compat import lib as again
compat.make().send("u").code  #//! removed-member
again.gone  #//! removed-export
""",
    "tests/conftest.py": """import lib, pytest
@pytest.fixture
def client():
    yield lib.Client()
""",
    "tests/test_app.py": """from app.compat import make
def test_it(client):
    client.is_open  #//! always-raises
    make().is_open  #//! always-raises
""",
    "alike.py": "import library as lib\nlib.gone()\n",
    ".venv/lib/site-packages/other.py": "import lib\nlib.gone()\n",
}


@pytest.fixture
def registry(upwright):
    with PypiRegistry() as running:
        upwright.env |= running.env
        yield running


@pytest.fixture
def impact(upwright, tmp_path):
    def run(files):
        write(tmp_path / "repo", {"requirements.txt": "lib-kit==1.0.0\n"} | files)
        return upwright("impact", "lib-kit@2.0.0", tmp_path / "repo", "--json").json

    return run


def publish(registry, old, new, **more):
    registry.publish("lib_kit", "1.0.0", old, **more)
    registry.publish("lib_kit", "2.0.0", new, **more)


@pytest.mark.parametrize("is_windows", [False, True])
def test_changes_are_found_and_look_alikes_left(registry, impact, is_windows):
    def saved(files):
        return {
            name: "\ufeff" + text.replace("\n", "\r\n").replace("    ", "\t")
            if is_windows
            else text
            for name, text in files.items()
        }

    publish(registry, saved(OLD), saved(NEW))
    document = impact(saved(USES))
    assert found(document) == marked(USES)
    quotes = [str(site.get("quote")) for site in document["sites"]]
    assert any("use greet" in quote for quote in quotes)


@pytest.mark.parametrize(
    ("verdict", "files"),
    [
        ("not_applicable", {"a.py": "import library\n"}),
        ("not_affected", {"a.py": "import lib\nprint(lib.Client('u').send('u').text.strip())\n"}),
        ("affected", {"bin/tool": "#!/usr/bin/env python3\nimport lib\nlib.gone()\n"}),
        ("inconclusive", {"a.py": "import lib, other\nother.take(lib.Client())\n"}),
        ("inconclusive", {"a.py": "import lib\ngetattr(lib, input())()\n"}),
        ("inconclusive", {"a.py": "import importlib\nimportlib.import_module('lib.' + input())\n"}),
        ("inconclusive", {"a.py": "import lib\ndef (:\n"}),
        ("inconclusive", {"a.py": "import lib\r# one\rlib.gone()\r"}),
        ("inconclusive", {"a.ipynb": '{"cells": [{"source": ["x = 1\\nimport lib"]}]}'}),
        ("inconclusive", {"a.py": "import lib\ndef f(**k): lib.Client(**k)\n"}),
        ("inconclusive", {"a.py": "import lib, b\nclass A(b.B): pass\nA(lib.Client())\n"}),
        (
            "inconclusive",
            {"x/src/one.py": "import lib\nc = lib.Client()\n", "y/b.py": "from one import c\n"},
        ),
        ("not_affected", {"x/src/one.py": "import lib\n", "y/b.py": "open('one.py')\n"}),
        (
            "affected",
            {"a.py": "import lib\nclass M:\n def f(s): s.is_open\nclass C(M, lib.Client): ..."},
        ),
    ],
)
def test_verdicts(registry, impact, verdict, files):
    publish(registry, OLD, NEW)
    assert impact(files)["verdict"] == verdict


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ({"lib.cpython-311-x86_64-linux-gnu.so": ""}, "native module"),
        ({"lib.py": "def __getattr__(name): return name\n"}, "__getattr__"),
        ({"lib.py": "globals().update(f=1)\n"}, "at run time"),
        ({"lib.py": "def f(): return eval('1')\n"}, "no types"),
    ],
)
def test_what_cannot_be_seen_is_inconclusive(registry, impact, new, reason):
    publish(registry, {"lib.py": "class A:\n    x = 1\ndef f(): return A()\n"}, new)
    document = impact({"a.py": "import lib\nlib.f().x\n"})
    assert document["verdict"] == "inconclusive"
    assert reason in str(document["gaps"])


@pytest.mark.parametrize(
    ("old", "new", "use", "verdict"),
    [
        ("f(self, a): pass", "f(self, a, b=1): pass", "def f(self, a): pass", "inconclusive"),
        ("f(self, a): pass", "f(self, a, b=1): pass", "def f(self, *a, **k): pass", "not_affected"),
        ("__len__(self): pass", "f(self): pass", "def g(self): len(self)", "affected"),
        ("abort(self): go()", "abort(self): raise Stop", "def g(s): s.abort()", "not_affected"),
    ],
)
def test_subclass(registry, impact, old, new, use, verdict):
    publish(registry, *({"lib.py": f"class A:\n    def {each}\n"} for each in (old, new)))
    assert impact({"a.py": f"import lib\nclass B(lib.A):\n    {use}\n"})["verdict"] == verdict


def test_a_generic_class_that_gives_itself_is_compared_to_the_end(registry, impact):
    text = """from typing import Generic, TypeVar
T = TypeVar("T")
class Box(Generic[T]):
    def copy(self) -> "Box[T]": ...
"""
    publish(registry, {"lib.py": text}, {"lib.py": text + "x = 1\n"})
    assert impact({"a.py": "import lib, b\nb.take(lib.Box())\n"})["verdict"] == "not_affected"


def test_a_release_without_modules_is_inconclusive(registry, impact):
    publish(registry, {"data.txt": ""}, {"data.txt": ""})
    assert impact({"a.py": "import lib\n"})["verdict"] == "inconclusive"


def test_namespace_package_in_a_source_archive(registry, impact):
    for version, text in {"1.0.0": b"def f(): pass\n", "2.0.0": b""}.items():
        files = {"PKG-INFO": b"Name: lib-kit\n", "setup.py": b"", "src/ns/lib/__init__.py": text}
        stem = f"lib_kit-{version}"
        registry._add(f"{stem}.tar.gz", source_archive(stem, files), 100)
    files = {"a.py": "from ns import lib, other\nlib.f()  #//! removed-member\nother.f()\n"}
    assert found(impact(files)) == marked(files)


def test_re_export_from_a_dependency(registry, impact):
    registry.publish("base", "1.0.0", {"base.py": "def f(): pass\n"})
    old, new = {"lib.py": "def f(a): pass\n"}, {"lib.py": "from base import f\n"}
    publish(registry, old, new, needs=["base>=1"])
    files = {"a.py": "import lib\nlib.f(1)  #//! removed-parameter\n"}
    assert found(impact(files)) == marked(files)
