"""Which watched places of the source ran, and which watched packages were loaded."""

import os
import sys

from upwright_hook import follow, record

MONITORING_TOOL = 4  # no debugger, profiler or coverage tool has this one
HAS_COLUMNS = sys.version_info >= (3, 11)


def canonical(name):
    parts = name.lower().replace("_", "-").replace(".", "-").split("-")
    return "-".join(filter(None, parts))


def installed_files(packages):
    """Yields NAME@VERSION and the files, for each of the packages that is installed."""
    for folder in sys.path:
        if not (folder.endswith("site-packages") and os.path.isdir(folder)):
            continue
        for entry in os.listdir(folder):
            name, _, version = entry[: -len(".dist-info")].rpartition("-")
            if entry.endswith(".dist-info") and canonical(name) in packages:
                with open(f"{folder}/{entry}/RECORD", encoding="utf-8") as rows:
                    files = {f"{folder}/{row.rsplit(',', 2)[0]}" for row in rows}
                yield f"{canonical(name)}@{version}", files


def loaded_files():
    files = set()
    for module in list(sys.modules.values()):
        kind = type(module)
        if issubclass(kind, type(sys)) and kind.__name__ != "_LazyModule":
            path = object.__getattribute__(module, "__dict__").get("__file__")
            files.add(path if isinstance(path, str) else None)
    return files


def watch_mypy(opened):
    """mypy is compiled, so only what it opens tells what it has read."""

    def audit(event, arguments):
        if event == "open" and isinstance(arguments[0], str):
            opened.add(os.path.abspath(arguments[0]))

    if hasattr(sys, "addaudithook"):
        sys.addaudithook(audit)


class Tracer:
    def __init__(self, paths):
        self.paths = paths
        self.known = {}
        self.lines = {path: set() for path in paths}
        self.steps = {path: {} for path in paths}  # by a code's id: it, and the offsets that ran

    def path_of(self, code):
        name = code.co_filename
        if name not in self.known:
            path = os.path.normpath(name)
            self.known[name] = None  # finding the folder may run traced code
            if not name.startswith(("/", "<")):
                path = os.path.abspath(name)
            self.known[name] = path if path in self.paths else None
        return self.known[name]

    def step(self, code, offset):
        self.steps[self.path_of(code)].setdefault(id(code), (code, set()))[1].add(offset)

    def on_call(self, frame, event, _):
        if self.path_of(frame.f_code) is None:
            return None
        if HAS_COLUMNS:
            frame.f_trace_opcodes = True
        return self.on_event

    def on_event(self, frame, event, _):
        if event == "opcode":
            self.step(frame.f_code, frame.f_lasti)
        elif event == "line" and not HAS_COLUMNS:
            self.lines[self.path_of(frame.f_code)].add(frame.f_lineno)
        return self.on_event

    def monitor(self):
        monitoring, events = sys.monitoring, sys.monitoring.events

        def on_start(code, _):
            if self.path_of(code) is not None:
                monitoring.set_local_events(MONITORING_TOOL, code, events.INSTRUCTION)
            return monitoring.DISABLE

        def on_instruction(code, offset):
            self.step(code, offset)
            return monitoring.DISABLE

        monitoring.use_tool_id(MONITORING_TOOL, "upwright")
        monitoring.register_callback(MONITORING_TOOL, events.PY_START, on_start)
        monitoring.register_callback(MONITORING_TOOL, events.INSTRUCTION, on_instruction)
        monitoring.set_events(MONITORING_TOOL, events.PY_START)

    def take_lines(self, _, coverage, *__):
        """There is one trace function, and coverage.py takes it over."""
        for path, lines in self.lines.items():
            lines.update(coverage.get_data().lines(path) or ())

    def start(self, imports):
        if hasattr(sys, "monitoring"):
            self.monitor()
            return
        sys.settrace(self.on_call)
        imports.when("threading", lambda module: module.settrace(self.on_call))
        imports.when("coverage.control", lambda it: follow(it.Coverage, "save", self.take_lines))

    def spans(self, path):
        """The start and end, each a line and a column, of every instruction that ran."""
        found = set()
        for code, offsets in list(self.steps[path].values()):
            positions = list(code.co_positions())
            for line, last, column, end in (positions[offset // 2] for offset in list(offsets)):
                if line and column is not None and (line, column) < (last, end):
                    found.add(((line, column), (last, end)))
        return found


def optional_parts(ast, node):
    """The expressions in a node that may not run although the node does."""
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, ast.BoolOp):
        return node.values[1:]
    if isinstance(node, ast.Compare):
        return node.comparators[1:]
    if isinstance(node, ast.Lambda):
        return [node.body]
    if isinstance(node, ast.Assert):
        return [node.msg] if node.msg else []
    if hasattr(node, "generators"):
        loops = node.generators
        made = [getattr(node, field) for field in ("elt", "key", "value") if hasattr(node, field)]
        return made + [loop.iter for loop in loops[1:]] + [it for loop in loops for it in loop.ifs]
    if type(node).__name__ == "match_case":
        return [node.pattern] + ([node.guard] if node.guard else [])
    return []


def regions_by_line(source):
    """The pieces that run as a whole or not at all, as (start, end, is a statement)."""
    import ast

    regions = {}
    for node in ast.walk(ast.parse(source)):
        whole = [node] if isinstance(node, (ast.stmt, ast.ExceptHandler)) else []
        for part in whole + optional_parts(ast, node):
            first = min([part.lineno] + [it.lineno for it in getattr(part, "decorator_list", ())])
            region = (first, part.col_offset), (part.end_lineno, part.end_col_offset), part is node
            for line in range(first, part.end_lineno + 1):
                regions.setdefault(line, []).append(region)
    return regions


def probes_that_ran(path, probes, spans, lines):
    with open(path, "rb") as file:
        source = file.read()
    text = source.splitlines()
    regions = regions_by_line(source)
    spans_by_line = {}
    for span in spans:
        spans_by_line.setdefault(span[0][0], []).append(span)
    for number, line, column in probes:
        around = [it for it in regions.get(line, ()) if it[0] <= (line, column) < it[1]]
        if not around:
            continue
        start, end, is_statement = max(around, key=lambda it: (it[0], -it[1][0], -it[1][1]))
        # Without columns, a line speaks only for the statement that it starts with.
        by_line = is_statement and not text[start[0] - 1][: start[1]].strip()
        if any(
            (by_line and row in lines)
            or any(start <= first and last <= end for first, last in spans_by_line.get(row, ()))
            for row in range(start[0], end[0] + 1)
        ):
            yield number


def start(imports, packages, probes):
    """Returns the function that reports, for the end of the process."""
    opened = set()
    imports.when("mypy.main", lambda _: watch_mypy(opened))
    tracer = Tracer(probes)
    if probes and sys.version_info >= (3, 8):
        tracer.start(imports)

    def report():
        loaded = loaded_files()
        for package, files in installed_files(packages):
            if files & loaded:
                record("loaded", package)
            if any(path.endswith((".py", ".pyi")) for path in files & opened):
                record("read", package)
        for path, wanted in probes.items():
            spans, lines = tracer.spans(path), tracer.lines[path]
            if spans or lines:
                record("ran", *probes_that_ran(path, wanted, spans, lines))

    def report_quietly():
        try:
            report()
        except Exception as error:  # a test may compare what this process prints
            record("fault", repr(error))

    return report_quietly
