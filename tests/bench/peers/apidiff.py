"""apidiff, from `GOBIN=TOOLS/bin go install golang.org/x/exp/cmd/apidiff@latest`.

It type-checks both releases, so it is given their dependencies and a compiled standard library.
It also lists removed commands, which nothing can import; those are not counted.
"""

import os
import re
import subprocess
from pathlib import Path

Pair = tuple[str, str, str]

PAIRS: list[Pair] = [
    ("github.com/charmbracelet/log", "v0.1.0", "v0.2.0"),
    ("github.com/go-chi/chi", "v3.3.4+incompatible", "v4.1.2+incompatible"),
    ("github.com/miekg/dns", "v1.0.15", "v1.1.50"),
    ("github.com/prometheus/procfs", "v0.0.2", "v0.12.0"),
    ("github.com/xanzy/go-gitlab", "v0.50.0", "v0.90.0"),
]


def project(package: str, old: str) -> dict[str, str]:
    return {"go.mod": f"module app.example/app\n\ngo 1.21\n\nrequire {package} {old}\n"}


def run(command: list[str | Path], folder: Path) -> str:
    env = os.environ | {"GOFLAGS": "-mod=mod", "GOTOOLCHAIN": "local", "GOVCS": "*:off"}
    done = subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode()


def prepare(pair: Pair, tools: Path, scratch: Path) -> None:
    package, *versions = pair
    for version in versions:
        (scratch / version).mkdir()
        (scratch / version / "go.mod").write_text(project(package, version)["go.mod"])
        standard = "{{if .Standard}}{{.ImportPath}}{{end}}"
        listed = run(["go", "list", "-deps", "-f", standard, f"{package}/..."], scratch / version)
        run(["go", "list", "-export", *listed.split()], scratch / version)
    is_main = '{{if eq .Name "main"}}package {{.ImportPath}}{{end}}'
    commands = run(["go", "list", "-f", is_main, f"{package}/..."], scratch / versions[0])
    (scratch / "commands").write_text(commands)


def removals(pair: Pair, tools: Path, scratch: Path) -> list[str]:
    package, old, new = pair
    apidiff = tools / "bin/apidiff"
    for version in (old, new):
        run([apidiff, "-m", "-w", scratch / f"{version}.api", package], scratch / version)
    report = run([apidiff, "-m", "-incompatible", f"{old}.api", f"{new}.api"], scratch)
    commands = (scratch / "commands").read_text().splitlines()
    names = []
    for name in re.findall(r"^- (.*): removed$", report, re.MULTILINE):
        if name in commands:
            continue
        # "T.M, method set of *U" is the method M that U had from T.
        promoted = re.fullmatch(r"(.*)\.(\w+), method set of \*?(.*)", name)
        name = f"{promoted[3]}.{promoted[2]}" if promoted else name
        names.append(re.sub(r"[(*)]|\[.*\]", "", name.removeprefix(f"package {package}/")))
    return names
