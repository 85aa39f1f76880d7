"""Moving packages in the files that uv, Poetry, PDM, Pipenv and pip-compile write."""

import glob
import json
import os
import re
import shlex
import shutil
import subprocess
import sys

from driver_shared import (
    ENVIRONMENT,
    HASH,
    HASHED_PIN,
    PIN,
    canonical,
    fail,
    files_of,
    pins_in,
    pip_source,
    read,
    read_bytes,
    refuse,
    restoring,
    run,
    site_packages,
    too_young,
    write,
    write_bytes,
)

MOST_ROUNDS = 20
LOCKED = r'(?m)^name = "([^"]+)"\r?\nversion = "([^"]+)"'
HEADER = r"(?:#[^\n]*\n)*"


def locked_in(path):
    text = read(path)
    if not path.endswith("Pipfile.lock"):
        return {(canonical(name), version) for name, version in re.findall(LOCKED, text)}
    return {
        (canonical(name), entry["version"].lstrip("="))
        for category, entries in json.loads(text or "{}").items()
        if category != "_meta"
        for name, entry in entries.items()
        if "version" in entry
    }


def settle(job, path, versions_in, write_with):
    """Has a file written with the targets in it, and again while it gains versions that are too
    young. The managers' own age limits would be recorded in the file, or move what is locked."""
    original = read_bytes(path) if os.path.exists(path) else None
    old = versions_in(path)
    names = {name for name, _ in old}
    ranges = {name: f"=={to}" for name, to in job["targets"].items() if name in names}
    young = set()
    for _ in range(MOST_ROUNDS):
        try:
            write_with(ranges)
        except SystemExit:
            if not young:
                raise
            break
        young = {name for name, at in versions_in(path) - old if at in too_young(job, name)}
        if not young:
            write(path, read(path), original or b"")
            return
        if young <= ranges.keys():
            break
        for name in young:
            ranges[name] = ",".join(f"!={version}" for version in sorted(too_young(job, name)))
        os.remove(path)
        if original is not None:
            write_bytes(path, original)
    fail(f"no version of {', '.join(sorted(young))} fits that is old enough")


def upgrade_options(ranges):
    return [f"--upgrade-package={name}{limit}" for name, limit in ranges.items()]


def lock_uv(job, ranges):
    run("uv", "lock", *upgrade_options(ranges))


def lock_poetry(job, ranges):
    """Poetry takes no version on its command line. But it keeps what is locked, so a group that
    asks for one can come and go."""
    command = ["poetry", "lock"] + ["--no-update"] * ("UPWRIGHT_POETRY_1" in os.environ)
    if ranges:
        rows = []
        for name, limit in ranges.items():
            entry = (
                rf'(?s)\nname = "{re.escape(name)}"\s((?!\[\[package).)*?\nreference = ("[^"]+")'
            )
            source = re.search(entry, read(job["lockfile"]))
            more = f", source = {source[2]}" if source else ""
            rows.append(f'"{name}" = {{version = "{limit}"{more}}}\n')
        with restoring("pyproject.toml"):
            group = "\n[tool.poetry.group.upwright.dependencies]\n" + "".join(rows)
            write("pyproject.toml", read("pyproject.toml") + group)
            run(*command)
    run(*command)


def names_in(text):
    return {canonical(name) for name, _ in re.findall(LOCKED, text)}


def lock_pdm(job, ranges):
    """An override yields to what is locked, and ignores the other packages' ranges. So the
    package is unlocked first, and a run without the override has the last word."""
    command = ["pdm", "lock", "--update-reuse", "--skip=:all"]
    if ranges:
        write("/tmp/overrides.txt", "".join(f"{name}{limit}\n" for name, limit in ranges.items()))
        entries = re.split(r"(?m)^(?=\[\[package\]\])", read(job["lockfile"]))
        kept = [it for it in entries if not names_in(it) & ranges.keys()]
        if any(kept):
            write(job["lockfile"], "".join(kept))
        run(*command, "--override=/tmp/overrides.txt")
    run(*command)


def lock_pipenv(job, ranges):
    """`pipenv lock` would move everything. The last run records the real Pipfile's hash."""
    write(f"{site_packages()}/pip.pth", pip_source())  # Pipenv builds source archives with it
    if not os.path.exists(job["lockfile"]):
        run("pipenv", "lock")
    held = json.loads(read(job["lockfile"]))
    del held["_meta"]
    names = {category: {canonical(name) for name in held[category]} for category in held}
    new = ranges.keys() - set().union(*names.values())
    for category in sorted(held):
        if ranges.keys() & names[category]:
            wanted = [name + ranges[name] for name in ranges.keys() & (names[category] | new)]
            title = {"default": "packages", "develop": "dev-packages"}.get(category, category)
            with restoring("Pipfile"):
                run("pipenv", "upgrade", f"--categories={title}", *sorted(wanted))
    run("pipenv", "upgrade")


def lock(job):
    write_with = {"uv": lock_uv, "poetry": lock_poetry, "pdm": lock_pdm, "pipenv": lock_pipenv}
    settle(job, job["lockfile"], locked_in, lambda it: write_with[job["manager"]](job, it))
    for path in job["lists"] if job["targets"] else ():
        command = command_in(path)
        if command[:2] == ["uv", "export"]:
            regenerate(path, command)


def command_in(path):
    """The words of the command that a generated file's header repeats."""
    header = re.match(HEADER, read(path))[0]
    found = re.search(r"(?m)^#\s+((?:pip-compile|uv pip compile|uv export)\b.*)", header)
    return shlex.split(found[1]) if found else []


def sources_of(command):
    """Without any, pip-compile reads requirements.in."""
    named = [it for it in command if re.match(r"[^-].*\.(in|toml|py|cfg)$", it)]
    return named or ["requirements.in"] * (command[:1] == ["pip-compile"])


def folder_for(path, command):
    """Where the command was run: its sources are named from there. None if they are gone."""
    folders = (".", os.path.dirname(path) or ".", "/repo")
    sources = sources_of(command)
    for folder in folders if sources else ():
        if all(os.path.exists(os.path.join(folder, source)) for source in sources):
            return folder
    return None


def pip_compile():
    """It resolves for the Python that it runs under, which must be the project's."""
    folder = os.environ.get("UPWRIGHT_PIPTOOLS") or refuse("pip-tools is not installed")
    python = f"{ENVIRONMENT}/bin/python"
    start = f"import site; site.addsitedir({folder!r}); import piptools.scripts.compile as c"
    version = f"{sys.version_info[0]}.{sys.version_info[1]}"
    if f"/python{version}/" not in folder and subprocess.call(
        [python, "-I", "-c", start], stderr=subprocess.DEVNULL
    ):
        refuse(f"pip-compile does not run under Python {version}; install pip-tools for that")
    gates = f"import sys; sys.path.append({os.path.dirname(__file__)!r}); import gates"
    return [python, "-I", "-c", f"{gates}; {start}; c.cli()"]


def regenerate(path, command, folder="."):
    """The header stays: it would name the options added here."""
    old = read_bytes(path)
    header = re.match(HEADER, read(path))[0]
    if not shutil.which(command[0]):
        refuse(f"{command[0]} is not installed, and wrote {path}")
    words = []
    for previous, word in zip([""] + command, command):
        if previous not in ("-o", "--output-file") and not re.match("-o|--output-file", word):
            words.append(word)
    output = f"--output-file={os.path.relpath(path, folder)}"
    status = subprocess.call([*words, output], cwd=folder, stdout=subprocess.DEVNULL)
    if status != 0:
        sys.exit(status)
    write(path, header + re.sub(HEADER, "", read(path), count=1), old)


def compile_again(job, path, command, folder):
    if command[0] == "pip-compile":
        names_index = re.search(r"(?m)^--(extra-)?index-url", read(path))
        command = pip_compile() + command[1:] + ["--no-emit-index-url"] * (not names_index)
    settle(
        job,
        path,
        lambda it: pins_in(read(it)),
        lambda ranges: regenerate(path, command + upgrade_options(ranges), folder),
    )


def repin(job, path):
    """Moves the pins of a file that nothing generates, and renews their hashes."""

    def moved(pin):
        name = canonical(pin["name"])
        if job["origins"].get(name) != pin["version"] or (name, job["targets"][name]) in pins:
            return pin[0]
        return pin[0][: -len(pin["version"])] + job["targets"][name]

    def rehashed(pin):
        name = canonical(pin["name"])
        if job["targets"].get(name) != pin["version"]:
            return pin[0]
        digests = {digest for at, digest, _ in files_of(job, name) if at == pin["version"]} - {""}
        if not digests:
            refuse(f"the index gives no hash for {name} {pin['version']}, which {path} needs")
        if digests & set(re.findall(r":(\w+)", pin["hashes"])):
            return pin[0]
        lead = re.match(HASH, pin["hashes"])[0].partition("--hash")[0]
        hashes = "".join(f"{lead}--hash=sha256:{digest}" for digest in sorted(digests))
        return pin[0][: -len(pin["hashes"])] + hashes

    text = read(path)
    pins = pins_in(text)
    new = re.sub(HASHED_PIN, rehashed, re.sub(PIN, moved, text))
    if new != text:
        write(path, new)


def in_order(paths, commands):
    """Each file after those that its sources name, as with `-c requirements.txt`."""

    def needs(path):
        folder = folder_for(path, commands[path])
        sources = sources_of(commands[path]) if folder else []
        text = " ".join(commands[path] + [read(os.path.join(folder, it)) for it in sources])
        named = {os.path.basename(word) for word in re.split(r"[\s=]+", text)}
        return [other for other in paths if os.path.basename(other) in named]

    ordered, seen = [], set()

    def visit(path):
        if path not in seen:
            seen.add(path)
            for other in needs(path):
                visit(other)
            ordered.append(path)

    for path in paths:
        visit(path)
    return ordered


def recompile(job):
    paths = [path for path in job["lists"] if job["targets"] and not path.endswith(".in")]
    commands = {path: command_in(path) for path in paths}
    for path in in_order(paths, commands):
        command = commands[path]
        holds_target = {name for name, _ in pins_in(read(path))} & job["targets"].keys()
        if not holds_target or (command[:2] == ["uv", "export"] and job["manager"] == "uv"):
            continue
        folder = folder_for(path, command)
        if folder is None:
            repin(job, path)
        else:
            compile_again(job, path, command, folder)


def resync(job):
    """uv starts the environment's Python, which must not run the old packages' .pth files."""
    hooks = glob.glob(f"{glob.escape(site_packages())}/*.pth")
    for hook in hooks:
        os.chmod(hook, 0)
    run("sh", "-c", job["sync"])
    for hook in filter(os.path.exists, hooks):
        os.chmod(hook, 0o644)
