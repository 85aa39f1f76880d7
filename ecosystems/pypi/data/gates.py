"""Sends a manager's requests for an index with a password to the gate that adds the credential.

    gates.py NAME PROGRAM ARGUMENT...    runs a manager so

Poetry, PDM and Pipenv hash the addresses of their indexes into the lockfile, so those must stay as
they are. Importing this file has `requests` and `httpx` change an address as they send it, and it
is the `sitecustomize` of the processes below. uv hashes none, and gets files that name the gates.
"""

import importlib.machinery
import os
import re
import sys

WORDS = os.environ.get("UPWRIGHT_GATES", "").split()
GATES = dict(zip(WORDS[::2], WORDS[1::2]))
UV_READS = r"pyproject\.toml|uv\.(toml|lock)|.*\.(in|txt)"


def inward(text):
    for origin, address in GATES.items():
        scheme, _, host = origin.partition("://")
        pattern = rf"(?i){scheme}://(?:[^/@\s\"']*@)?{re.escape(host)}(?![\w.:@-])"
        text = re.sub(pattern, address, text)
    return text


def outward(text):
    for origin, address in GATES.items():
        text = text.replace(address, origin)
    return text


def patch_requests(module):
    usual = module.HTTPAdapter.send

    def send(adapter, request, stream=False, timeout=None, verify=True, cert=None, proxies=None):
        url = inward(request.url)
        if outward(url) == url:
            return usual(adapter, request, stream, timeout, verify, cert, proxies)
        sent = request.copy()
        sent.url = url
        reply = usual(adapter, sent, stream, timeout, proxies={})
        reply.url, reply.request = request.url, request
        return reply

    module.HTTPAdapter.send = send


def patch_httpx(module):
    usual = module.HTTPTransport.handle_request

    def handle_request(transport, request):
        url = inward(str(request.url))
        if outward(url) == url:
            return usual(transport, request)
        sent = module.Request(
            request.method, url, headers=request.headers, extensions=request.extensions
        )
        return usual(direct, sent)

    direct = module.HTTPTransport(verify=False)  # without the proxy; a gate has no TLS
    module.HTTPTransport.handle_request = handle_request


class Finder:
    """Patches each copy of the two libraries as it is loaded: pip and Pipenv bring their own."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        is_requests = name.split(".")[-2:] == ["requests", "adapters"]
        if not is_requests and not re.fullmatch(r"httpx\d?", name):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is not None:
            usual = spec.loader.exec_module

            def exec_module(module):
                if module.__name__ != name:  # one loader may serve a whole archive
                    return usual(module)
                usual(module)
                return (patch_requests if is_requests else patch_httpx)(module)

            spec.loader.exec_module = exec_module
        return spec


def pass_on():
    if GATES:
        os.environ["PYTHONPATH"] = "/upwright/python/hook"


def files_for_uv():
    for folder, below, names in os.walk("/repo"):
        below[:] = set(below) - {".git", ".venv", "node_modules"}
        paths = (os.path.join(folder, it) for it in names if re.fullmatch(UV_READS, it))
        yield from (path for path in paths if not os.path.islink(path))


def opened(path, mode="r"):
    return open(path, mode, encoding="latin-1", newline="")


def run_uv(command):
    import subprocess

    changed = {}
    for path in files_for_uv():
        with opened(path) as file:
            old = file.read()
        if inward(old) != old:
            changed[path] = old, re.sub(r"(authenticate *= *.)always", r"\1auto", inward(old))
            with opened(path, "w") as file:
                file.write(changed[path][1])
    status = subprocess.call(command)
    for path in files_for_uv():
        with opened(path) as file:
            now = file.read()
        old, given = changed.get(path, (None, None))
        new = old if now == given else outward(now)
        if new != now:
            with opened(path, "w") as file:
                file.write(new)
    return status


def main(name, program, *arguments):
    if name == "uv":
        sys.exit(run_uv([program, *arguments]))
    pass_on()
    with opened(program) as file:
        flagged = re.match(r"#!(\S*python\S*) -", file.readline())
    command = [flagged[1], program] if flagged else [program]  # pipx's -E would hide PYTHONPATH
    os.execv(command[0], [*command, *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
elif GATES and not hasattr(sys, "upwright_gates"):
    sys.upwright_gates = True
    sys.meta_path.insert(0, Finder)
