"""`impact` on what Python's signatures leave unsaid. `[[a|b]]` is `a` in 1.0.0 and `b` in 2.0.0."""

import re

import pytest

from support.cli import write
from support.impact import found, marked
from support.pypi_registry import PypiRegistry

LIB = """
import dataclasses
from typing import Any, Awaitable
def passing(f):
    def wrapper(*args, **kwargs): return f(*args, **kwargs)
    return wrapper
def giving(f):
    def wrapper(*args, **kwargs): return f(1, *args, **kwargs)
    return wrapper
[[|@passing]]
def traced(a): pass
[[@giving|]]
def given(context, a=1): pass
class Meta(type):
    def __call__(cls[[|, token]]): pass
class Single(metaclass=Meta): pass
class Reply:
    def [[read|load]](self): pass
    def stays(self): pass
    def aged(self): [[pass|warn("old", DeprecationWarning)]]
    @property
    def code(self): return 1
[[    @code.setter|]]
[[    def code(self, value): pass|]]
class Bag:
    def [[__contains__|has]](self, key): pass
    def [[__setitem__|put]](self, key, value): pass
    def [[__delitem__|drop]](self, key): pass
    def [[__lt__|below]](self, other): pass
class Row:
    def [[__contains__|has]](self, key): pass
    def [[__getitem__|at]](self, key): pass
    def __iter__(self): pass
class Table[[|(dict)]]:
    def [[__getitem__|at]](self, key): pass
@dataclasses.dataclass[[|(frozen=True)]]
class Point:
    x: int
def untyped(): return eval("Reply()")
def encode(claims: dict[str, Any]): pass
def connect([[proxy=None|]]): pass
def anything() -> Any: ...
def either() -> Reply[[| | Awaitable[Reply] ]]: ...
def configure(options): return options["[[retries|tries]]"], options["host"]
class View:
    def run(self): self.handle(1[[|, 2]]); self.[[setup|prepare]](); self.Meta.[[order|sort]]
class Defaults:
    extra = None
class Model:
    [[Config|config]] = Defaults
def [[old|new]](): pass
"""
SITES = """import lib
lib.Reply().code = 1  #//! now-final
lib.Reply().code
lib.Point(1).x = 2  #//! now-final
bag = lib.Bag()
1 in bag  #//! removed-member
1 not in bag  #//! removed-member
bag[1] = 2  #//! removed-member
del bag[1]  #//! removed-member
bag >= 1  #//! removed-member
1 in lib.Row()
lib.Row()[0]  #//! removed-member
lib.Table()[0]  #//! changed-type
lib.either()  #//! declared-async
class Mine(lib.Model):
    class Config:  #//! removed-override
        extra = 1  #//! undeclared-member
        own = 1
"""


@pytest.fixture
def impact(upwright, tmp_path):
    def run(text):
        write(tmp_path / "repo", {"requirements.txt": "lib==1.0.0\n", "a.py": text})
        return upwright("impact", "lib@2.0.0", tmp_path / "repo", "--json").json

    with PypiRegistry() as registry:
        upwright.env |= registry.env
        old, new = (re.sub(r"\[\[(.*?)\|(.*?)]]", side, LIB) for side in (r"\1", r"\2"))
        registry.publish("lib", "1.0.0", {"lib/__init__.py": old, "lib/legacy.py": ""})
        registry.publish("lib", "2.0.0", {"lib/__init__.py": new})
        yield run


def test_operators_stores_and_settings(impact):
    assert found(impact(SITES)) == marked({"a.py": SITES})


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        ("lib.given(1)", "a decorator"),
        ("lib.Single()", "a metaclass"),
        ("a = lib.anything().first()\na.read()", "a value of any type"),
        ("def f(k: dict[str, int]): lib.connect(**k)\nrun(f, {'proxy': 1})", "may hold `proxy`"),
        ("lib.untyped().read()", "no types"),
        ("lib.untyped().aged()", "no types"),
        ("lib.untyped().stays().read()", "a value of any type"),
        ("lib.encode({'retries': 1})", "no longer names it"),
        ("lib.configure({'pool': {'retries': 1}})", "no longer names it"),
        ("class A(lib.View):\n def setup(self): pass", "no longer names it"),
        ("class A(lib.View):\n class Meta: order = 1", "no longer names it"),
        ("class A(lib.View):\n def handle(self, a): pass", "other arguments"),
    ],
)
def test_what_may_differ_is_inconclusive(impact, use, reason):
    document = impact(f"import lib\n{use}\n")
    assert document["verdict"] == "inconclusive"
    assert reason in str(document["gaps"])


def test_what_stays_is_not_affected(impact):
    uses = "lib.traced(1)\nlib.anything().stays()\nlib.configure({'host': 1, 'own': 2})\n"
    uses += "lib.untyped().stays()\nlib.encode({'own': 1})\nlib.View().own\n"
    assert impact(f"import lib\n{uses}")["verdict"] == "not_affected"


@pytest.mark.parametrize(
    ("use", "verdict"),
    [
        ("try: from lib import old\nexcept ImportError: old = None\nold()", "check_by_hand"),
        ("try: import lib.legacy\nexcept (ImportError, OSError): pass", "check_by_hand"),
        ("if hasattr(lib, 'old'): lib.old()", "check_by_hand"),
        ("if hasattr(lib, 'other'): lib.old()", "affected"),
        ("try: from lib import old\nexcept ImportError: raise SystemExit", "affected"),
    ],
)
def test_code_for_several_versions_does_not_break(impact, use, verdict):
    assert impact(f"import lib\n{use}\n")["verdict"] == verdict
