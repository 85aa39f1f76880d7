"""Starts in each Python process of a check, and records what its test runner does.

It imports nothing that the interpreter has not loaded already, since a test may look at that.
"""

import atexit
import os
import sys
from posix import O_APPEND, O_CREAT, O_WRONLY, close, getpid, write  # out of a mock's reach
from posix import open as open_file

TREE = "/repo/"
REPORTS = "/upwright/reports/"
ERROR_CHARACTERS = 2000


def record(*fields):
    """One line of tab-separated fields, with C's escapes."""
    escaped = (
        str(field).replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t")
        for field in fields
    )
    line = "\t".join(escaped).replace("\0", "\\\\0") + "\n"
    file = open_file(f"{REPORTS}{getpid()}.log", O_WRONLY | O_APPEND | O_CREAT, 0o644)
    write(file, line.encode("utf-8", "replace"))
    close(file)


def record_test(status, path, name, error=""):
    path = path[len(TREE) :] if path.startswith(TREE) else path
    record("test", status, path, name, error[:ERROR_CHARACTERS])


def start_run(runner):
    """False under another runner: what a test starts, it may expect to fail."""
    process = getpid()
    try:
        while process > 1:
            if os.path.exists(f"{REPORTS}{process}.running"):
                return False
            with open(f"/proc/{process}/stat", "rb") as status:
                process = int(status.read().rpartition(b")")[2].split()[1])
    except OSError:
        return False
    close(open_file(f"{REPORTS}{getpid()}.running", O_WRONLY | O_CREAT, 0o644))
    record("start", runner)
    return True


def end_run(gave_up):
    os.unlink(f"{REPORTS}{getpid()}.running")
    record("end", "partial" if gave_up else "whole")


def follow(owner, name, then):
    """Has `then` called with the result and the arguments, after each call of a function."""
    original = getattr(owner, name)

    def followed(*arguments, **keywords):
        result = original(*arguments, **keywords)
        then(result, *arguments)
        return result

    followed.__wrapped__ = original
    setattr(owner, name, followed)


class PytestPlugin:
    def __init__(self):
        self.session = None
        self.open = {}  # a test's status and error, until its teardown
        self.interrupted = False

    def pytest_sessionstart(self, session):
        self.session = session if start_run("pytest") else None

    def emit(self, node, status, error):
        path, _, name = node.partition("::")
        record_test(status, os.path.join(str(self.session.config.rootdir), path), name, error)

    @staticmethod
    def error_of(report):
        crash = getattr(report.longrepr, "reprcrash", None)
        lines = str(report.longrepr).splitlines()
        stated = [line[1:].strip() for line in lines if line.startswith("E ")]
        return crash.message if crash else "\n".join(stated or lines[-1:])

    def pytest_collectreport(self, report):
        if self.session and report.failed:
            self.emit(report.nodeid, "around", self.error_of(report))
        elif self.session and report.skipped:
            self.emit(report.nodeid, "skipped", "")

    def pytest_runtest_logreport(self, report):
        if not self.session:
            return
        status, error = self.open.get(report.nodeid, ("skipped", ""))
        if status != "failed" and report.failed:
            status, error = "failed", self.error_of(report)
        elif status != "failed" and report.when == "call":
            status = "passed" if report.passed else "skipped"
        self.open[report.nodeid] = status, error
        if report.when not in ("setup", "call"):
            self.emit(report.nodeid, *self.open.pop(report.nodeid))

    def pytest_keyboard_interrupt(self):
        self.interrupted = True

    def pytest_sessionfinish(self, session):
        if not self.session:
            return
        for node, (status, error) in self.open.items():
            self.emit(node, status, error)
        stopped = self.interrupted or session.shouldstop or session.shouldfail
        if session.testsfailed or not stopped:
            end_run(stopped)


def watch_pytest(module):
    def add_plugin(_, config, *__):
        config.pluginmanager.register(PytestPlugin(), "upwright")

    follow(module.Config, "__init__", add_plugin)


def watch_result(result):
    def emit(status, test, fault=None):
        test = getattr(test, "test_case", test)  # a subtest's name holds its values
        kind = type(test)
        if status == "failed" and kind.__name__ in ("_ErrorHolder", "_FailedTest"):
            status = "around"
        path = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        error = ""
        if isinstance(fault, tuple):
            error = "".join(sys.modules["traceback"].format_exception_only(*fault[:2])).strip()
        if status == "around":
            error = error.rpartition("\n")[2]  # an import's error quotes a whole traceback
        record_test(status, path if path.startswith(TREE) else "", test.id(), error)

    for method, status in (
        ("addSuccess", "passed"),
        ("addFailure", "failed"),
        ("addError", "failed"),
        ("addUnexpectedSuccess", "failed"),
        ("addSkip", "skipped"),
        ("addExpectedFailure", "skipped"),
    ):
        follow(result, method, lambda _, *told, status=status: emit(status, *told))
    follow(result, "addSubTest", lambda _, test, __, fault: fault and emit("failed", test, fault))


def watch_unittest(module):
    def made(result, *_):
        if start_run("unittest"):
            watch_result(result)
            follow(result, "stopTestRun", lambda _: stopped(result))

    def stopped(result):
        # This is also called on the way out of an interrupt.
        if sys.exc_info()[0] is None and not (result.shouldStop and result.wasSuccessful()):
            end_run(result.shouldStop)

    follow(module.TextTestRunner, "_makeResult", made)


class Imports:
    """Calls a function with a module, once that has been imported."""

    def __init__(self):
        self.wanted = {"_pytest.config": watch_pytest, "unittest.runner": watch_unittest}

    def when(self, name, then):
        if name in sys.modules:
            then(sys.modules[name])
        else:
            self.wanted[name] = then

    def find_spec(self, name, path=None, target=None):
        if name not in self.wanted:
            return None
        spec = sys.modules["_frozen_importlib_external"].PathFinder.find_spec(name, path)
        if spec is not None and spec.loader is not None:
            follow(spec.loader, "exec_module", lambda _, module: self.wanted[name](module))
        return spec

    def invalidate_caches(self):
        pass


def start():
    imports = Imports()
    sys.meta_path.insert(0, imports)
    from upwright_wants import PACKAGES, PROBES

    if PACKAGES or PROBES:
        import upwright_reach

        atexit.register(upwright_reach.start(imports, PACKAGES, PROBES))


start()
