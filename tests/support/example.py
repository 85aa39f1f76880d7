"""`./dev run` with no folder: upgrades tests/examples/invoices from a registry on loopback.

usage: python3 -m support.example PROGRAM [FOLDER]

FOLDER, by default `example` beside PROGRAM, is made anew and left for the user to look at.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from support.npm_registry import NpmRegistry
from support.osv_server import OsvServer

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
MARKER = ".upwright-example"
# Name, version and age in days. The security fix is younger than the cooldown, which it skips.
INSTALLED = [("pocket-money", "1.4.0", 400), ("tag-guard", "1.0.1", 300)]
UPGRADES = [("pocket-money", "2.0.0", 45), ("tag-guard", "1.0.2", 2)]
# The user's settings for these would lead away from the example's registry or repository.
FOREIGN_VARIABLES = ("upwright_", "npm_config_", "git_", "github_token")


class Failed(Exception):
    pass


def make_anew(folder: Path) -> None:
    if (folder / MARKER).exists():
        shutil.rmtree(folder)
    elif folder.exists() and any(folder.iterdir()):
        raise Failed(f"{folder} holds files that are not the example's\nhint: move it away")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()


def environment(home: Path) -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not k.lower().startswith(FOREIGN_VARIABLES)}
    return kept | {
        "UPWRIGHT_HOME": str(home),
        "UPWRIGHT_ALLOW_HOSTS": "127.0.0.1",
        "XDG_CONFIG_HOME": str(home / "config"),
        "npm_config_userconfig": str(home / "npmrc"),
        "npm_config_cache": str(home / "npm"),
        "npm_config_noproxy": "127.0.0.1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def publish(registry: NpmRegistry, releases: list[tuple[str, str, int]]) -> None:
    for name, version, age in releases:
        paths = sorted((EXAMPLES / "packages" / name / version).iterdir())
        registry.publish(name, version, {path.name: path.read_bytes() for path in paths}, age=age)


def make_project(project: Path, registry: NpmRegistry, env: dict[str, str]) -> None:
    shutil.copytree(EXAMPLES / "invoices", project)
    # Also keeps a later `npm install` there from asking a public registry for these names.
    (project / ".npmrc").write_text(f"registry={registry.url}/\n")
    for command in (
        "npm install --package-lock-only",
        "git init --initial-branch main",
        "git add --all",
        "git -c user.name=Example -c user.email=author@mail.example commit -m 'Render invoices'",
    ):
        done = subprocess.run(
            shlex.split(command), cwd=project, env=env, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise Failed(f"`{command}` failed in {project}:\n{done.stderr.strip()}")


def upgrade(program: Path, project: Path, home: Path) -> int:
    with NpmRegistry() as registry, OsvServer() as osv:
        env = environment(home) | registry.env | osv.env
        publish(registry, INSTALLED)
        make_project(project, registry, env)
        publish(registry, UPGRADES)
        flaw = "Quotes are not escaped, so text can break out of an attribute"
        osv.add("EXAMPLE-2024-0001", "tag-guard", fixed="1.0.2", summary=flaw)
        print(f"$ upwright run {shown(project)}", flush=True)
        return subprocess.run([program, "run", project], env=env).returncode


def shown(path: Path) -> str:
    here = Path.cwd()
    return shlex.quote(str(path.relative_to(here) if path.is_relative_to(here) else path))


def run(program: Path, folder: Path) -> None:
    make_anew(folder)
    project, home = folder / "invoices", folder / "home"
    status = upgrade(program, project, home)
    if status != 0:
        raise Failed(f"`upwright run` exited with {status}\nhint: run `{shown(program)} doctor`")
    receipts = [json.loads(path.read_bytes()) for path in (home / "state").rglob("*.json")]
    verified = {each.get("branch") for each in receipts if each.get("evidence") == "verified"}
    branches = [f"upwright/npm/{name}/{version}" for name, version, _ in UPGRADES]
    if missing := [branch for branch in branches if branch not in verified]:
        raise Failed(f"not verified: {', '.join(missing)}\nhint: see {shown(home / 'state')}")
    print("\nBoth of the example's upgrades are verified. To see the branches:")
    for branch in branches:
        print(f"  git -C {shown(project)} show {branch}")
    print("The example's registry has stopped. To upgrade a repository of your own:")
    print("  ./dev run DIR")


def main(arguments: list[str]) -> int:
    if len(arguments) not in (1, 2):
        print("usage: python3 -m support.example PROGRAM [FOLDER]", file=sys.stderr)
        return 2
    program = Path(arguments[0]).resolve()
    try:
        run(program, Path(arguments[1]).resolve() if arguments[1:] else program.parent / "example")
    except (Failed, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
