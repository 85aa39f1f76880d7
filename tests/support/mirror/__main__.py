"""`./dev mirror COMMAND...`: runs COMMAND with Upwright's look-ups going to the mirror."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from support.mirror import Mirror

# Upwright caches by address, so the same port each time keeps its cache warm.
PORTS = range(28471, 28479)
FROM_TERMINAL = (signal.SIGINT, signal.SIGQUIT)


def open_mirror() -> Mirror:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "upwright-mirror"
    for port in PORTS:
        with suppress(OSError):
            return Mirror(folder, port)
    return Mirror(folder)


def in_foreground() -> bool:
    try:
        with open("/dev/tty") as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def run(command: list[str], env: dict[str, str]) -> int:
    children: list[subprocess.Popen[bytes]] = []
    early: list[int] = []

    def pass_on(number: int, _: object) -> None:
        if not children:
            early.append(number)
        # The terminal has signalled the child too, and Ctrl-C twice means more than once.
        elif not (number in FROM_TERMINAL and in_foreground()):
            children[0].send_signal(number)

    for passed in (*FROM_TERMINAL, signal.SIGTERM, signal.SIGHUP):
        signal.signal(passed, pass_on)
    try:
        children.append(subprocess.Popen(command, env=env))
    except OSError as error:
        print(f"error: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    for number in early:
        children[0].send_signal(number)
    return children[0].wait()


def main(command: list[str]) -> int:
    if not command:
        print("usage: ./dev mirror COMMAND...", file=sys.stderr)
        return 2
    # The mirror is silent while its clients work through a queue of packages.
    env = {"UPWRIGHT_TIMEOUT": "600", **os.environ, "UPWRIGHT_ALLOW_HOSTS": "127.0.0.1"}
    if not env.get("UPWRIGHT_OSV_URL"):
        env["UPWRIGHT_OSV_URL"] = "off"
        print("mirror: advisories are off; set UPWRIGHT_OSV_URL to check them", file=sys.stderr)
    with open_mirror() as mirror:
        status = run(command, env | mirror.env)
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
