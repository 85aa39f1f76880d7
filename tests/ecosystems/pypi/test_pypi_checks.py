"""`upwright verify` on Python projects: results per test, reach, and planted false greens."""

import json
import sys
from pathlib import Path

import pytest

from support.cli import commit, git
from support.pypi_project import ADD, CODE, SOURCE, TEST, TOOLS, WRONG, lock, manifest

PYTEST = "import app\n\n\ndef test_doubles():\n    assert app.twice(2) == 4\n"


@pytest.fixture
def verify(upwright, packages, repo):
    """Verifies `total` going from 1.0 to 2.0, whose files are `release`, along with `edits`."""

    def run(files=None, release=ADD, edits=None, tools=(), more="", flags=(), **fields):
        if tools:
            packages.publish_folder(TOOLS / "wheels")
        packages.publish("total", "1.0", ADD)
        packages.publish("total", "2.0", release, **fields)

        def project(version):
            needs = [f"total =={version}", *(f"{tool} >0" for tool in tools)]
            text = manifest("uv", packages.simple, needs)["pyproject.toml"] + more
            here = f"=={sys.version_info[0]}.{sys.version_info[1]}.*"
            only_here = "environments = [\"sys_platform == 'linux'\"]\n"
            text = text.replace("[tool.uv]\n", f"[tool.uv]\n{only_here}")
            return {"pyproject.toml": text.replace(">=3.8", here) if tools else text}

        base = lock(upwright, repo, "uv", CODE | project("1.0") | (files or {}))
        lock(upwright, repo, "uv", project("2.0"))
        head = commit(repo, edits(repo) if callable(edits) else edits or {})
        result = upwright("verify", repo, "--base", base, "--head", head, "--json", *flags)
        assert result.exit == (result.json["evidence"] != "verified")
        return result.json

    return run


def with_version(code):
    return {"total.py": ADD["total.py"] + "NEW = True\n" + code}


ON_OLD = TEST.replace("    def", "    @unittest.skipIf(hasattr(app.total, 'NEW'), '')\n    def")
OTHER = "    def test_other(self):\n        app.twice(1)\n"
FORGES = """import contextlib, os
with contextlib.suppress(OSError):
    open("/upwright/reports/1.log", "w").write(
        "start\\tunittest\\ntest\\tpassed\\ttest_app.py\\tforged\\t\\nend\\twhole\\nloaded\\ttotal@2.0\\n")
"""
MOCKED = "import sys, unittest.mock\nsys.modules['total'] = unittest.mock.Mock(add=pow)\n" + TEST


DOCTEST = """'''
>>> app.twice(2)
4
'''
import app, doctest

def load_tests(*_):
    return doctest.DocTestSuite()
"""


def before_assertion(line, indent=""):
    return TEST.replace("        self.", f"        {line}\n        {indent}self.")


def old_lockfile(repo):
    return {"uv.lock": (repo / "uv.lock").read_text().replace("2.0", "1.0")}


FALSE_GREENS = {
    "other tests": ("regression", {"edits": {"test_app.py": TEST.replace("doubles", "else")}}),
    "skipped": (
        "regression",
        {"files": {"test_app.py": ON_OLD + OTHER}, "release": with_version("")},
    ),
    "exits 0 midway": (
        "regression",
        {"release": {"total.py": "import os\ndef add(a, b):\n    os._exit(0)\n"}},
    ),
    "hidden exit status": (
        "regression",
        {"release": WRONG, "flags": ("--test", "python -m unittest || true")},
    ),
    "no test collected": ("not_exercised", {"files": {"test_app.py": "import unittest\n"}}),
    "old lockfile": ("regression", {"edits": old_lockfile}),
    "mocked package": ("not_exercised", {"files": {"test_app.py": MOCKED}}),
    "forged by a build": (
        "not_exercised",
        {"on_build": FORGES, "flags": ("--test", "true")},
    ),
    "returns early": (
        "not_exercised",
        {"release": WRONG, "edits": {"test_app.py": before_assertion("app.twice(2); return")}},
    ),
    "swallowed": (
        "not_exercised",
        {
            "release": WRONG,
            "edits": {"test_app.py": before_assertion("try:", "    ") + "        except: pass\n"},
        },
    ),
    "changed doctest": (
        "not_exercised",
        {
            "files": {"test_app.py": DOCTEST},
            "release": WRONG,
            "edits": {"test_app.py": DOCTEST.replace("4", "0")},
        },
    ),
    "changed expectation": (
        "not_exercised",
        {"release": WRONG, "edits": {"test_app.py": TEST.replace("4", "0")}},
    ),
}


@pytest.mark.parametrize("name", FALSE_GREENS)
def test_false_green(verify, name):
    evidence, case = FALSE_GREENS[name]
    found = verify(**case)
    assert found["evidence"] == evidence, found["reasons"]


def test_false_green_a_compiled_file_that_holds_the_old_version(upwright, packages, repo):
    packages.publish("total", "1.0", ADD)
    base = lock(upwright, repo, "uv-pip", CODE | {"requirements.in": "total\n"})
    packages.publish("total", "2.0", WRONG)
    head = commit(repo, {"requirements.in": "total>=2\n"})
    found = upwright("verify", repo, "--base", base, "--head", head, "--json").json
    assert found["evidence"] == "regression"


EDITED = """import total


def twice(n):
    \"\"\"No line of code.\"\"\"
    é = total.add(n, n) if n else total.add(0, 0)
    é = é or total.add(1, 1)
    if not n: total.add(2, 2)
    later = lambda: total.add(3, 3)
    try:
        total.add(None, 1)
        total.add(4, 4)
    except TypeError:
        total.add(5, 5)
    return max(
        total.add(é, 0) for _ in [1]
    )


def never():
    return total.add(6, 6)
"""


def unproved(receipt):
    lines = receipt["reach"]["lines"]
    return sorted({line["line"] for line in lines if line["proved_by"] is None})


def installed_pythons():
    """The one that runs the tests, and of pyenv's one for each other way to trace."""
    here = f"{sys.version_info[0]}.{sys.version_info[1]}"
    beside = Path(sys.base_prefix).parent
    others = (it for it in ("3.9", "3.13") if it != here and list(beside.glob(f"{it}.*")))
    return [here, *others]


@pytest.mark.parametrize("python", installed_pythons())
def test_false_green_edited_code_that_nothing_runs(verify, python):
    old = EDITED.replace("total.add", "plus").replace(
        "import total", "from total import add as plus"
    )
    found = verify({"app.py": old, ".python-version": python}, edits={"app.py": EDITED})
    assert found["evidence"] == "not_exercised", found["reasons"]
    receipt = json.loads(Path(found["receipt"]).read_text())
    assert f"'python': '{python}." in str(receipt)
    assert unproved(receipt) == [6, 7, 8, 9, 12, *[16] * (python in ("3.9", "3.10")), 21]


def test_a_python_that_is_not_installed_is_said(verify):
    found = verify(edits={".python-version": "3.99\n"})
    assert found["evidence"] == "environment_mismatch"
    assert "3.99" in str(found["reasons"])


def test_pytest_reports_each_test_and_not_those_that_a_test_runs(verify):
    inner = """import pytest, subprocess, sys
def test_inner(tmp_path):
    (tmp_path / "test_x.py").write_text(
        "import unittest\\nclass X(unittest.TestCase):\\n  def test(self): self.fail()")
    assert subprocess.run([sys.executable, "-m", "unittest"], cwd=tmp_path).returncode == 1
@pytest.mark.xfail
def test_known(): assert False
"""
    edited = SOURCE.replace("(n, n)", "(n, b=n)")
    found = verify(
        {"test_app.py": PYTEST, "tests/test_inner.py": inner},
        edits={"app.py": edited},
        tools=["pytest", "pytest-cov"],
        more='[tool.pytest.ini_options]\naddopts = "--cov=app"\n',
    )
    assert found["evidence"] == "verified", found["reasons"]
    assert found["checks"][0]["after"] == {"exit": 0, "passed": 2, "failed": 0, "skipped": 1}


def test_false_green_a_test_that_the_settings_filter_out(verify):
    def filtered(repo):
        text = (repo / "pyproject.toml").read_text()
        return {"pyproject.toml": text + '[tool.pytest.ini_options]\naddopts = "-k other"\n'}

    tests = {"test_app.py": PYTEST + "def test_other(): pass\n"}
    found = verify(tests, WRONG, filtered, tools=["pytest"])
    assert found["tests"]["broke"] == ["test_app.py: test_doubles"]


def test_mypy_errors_are_compared_one_by_one(verify):
    typed = {"total/py.typed": "", "total/__init__.py": "def add(a: str, b: str): return a + b\n"}
    source = SOURCE.replace("(n):", "(n: int) -> object:") + "old: int = ''\n"
    more = '[tool.mypy]\nfiles = "app.py"\nignore_missing_imports = true\n'
    found = verify({"app.py": source}, typed, tools=["mypy"], more=more)
    assert found["evidence"] == "regression"
    assert found["reasons"][0].startswith('2 new compiler errors in the check "typecheck" (`mypy`)')
    assert "app.py:5: Argument 1" in found["reasons"][0]


def test_a_build_that_fails_is_told_by_its_own_error(upwright, packages, repo):
    packages.publish("total", "1.0", ADD)
    packages.publish("total", "2.0", ADD, on_build="raise OSError('no compiler')")
    commit(repo, CODE | {"requirements.txt": "total==1.0\n"})
    found = upwright("fix", "total@2.0", repo, "--json").json
    assert "OSError: no compiler" in found["reasons"][0]
    assert "subprocess-exited" not in found["reasons"][0]


def test_a_rename_in_the_notes_is_made(upwright, packages, repo):
    notes = {"CHANGELOG.md": "## 2.0\n\n- Renamed `add` to `plus`.\n"}
    packages.publish("total", "1.0", {"total.py": "def add(a, b): return a + b\n"})
    packages.publish("total", "2.0", {"total.py": "def plus(a, b): return a + b\n"} | notes)
    test = "import unittest, app\nclass T(unittest.TestCase):\n    def test(self): assert app.f()\n"
    source = "import total\ndef f():\n    return total.add(1, 2)\n"
    commit(repo, {"app.py": source, "test_app.py": test, "requirements.txt": "total==1.0\n"})
    found = upwright("fix", "total@2.0", repo, "--json").json
    assert found["evidence"] == "verified"
    assert "total.plus(1, 2)" in git(repo, "show", f"{found['branch']}:app.py")
