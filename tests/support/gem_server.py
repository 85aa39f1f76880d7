"""A gem registry on loopback, with a compact index."""

import gzip
import hashlib
import io
import json
import subprocess
import tarfile
from collections.abc import Mapping
from pathlib import Path

from support.server import Request, Response, Server

DESCRIBE = """
ARGV.each do |name|
  spec = Gem::Specification.find_by_name(name)
  needs = spec.runtime_dependencies.to_h { |need| [need.name, need.requirement.to_s] }
  ARGV.concat(needs.keys - ARGV)
  programs = spec.executables.map { |it| spec.bin_file(it) }.select { |it| File.exist?(it) }
  puts JSON.generate([name, spec.version, needs, spec.full_gem_path, programs])
end
"""


def _tar(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def _version(text: str) -> str:
    return f"!ruby/object:Gem::Version {{version: '{text}'}}"


def _dependency(name: str, requirement: str) -> str:
    clauses = (clause.split() for clause in requirement.split(","))
    listed = ", ".join(f"['{sign}', {_version(version)}]" for sign, version in clauses)
    return (
        f"!ruby/object:Gem::Dependency {{name: {name}, type: !ruby/symbol runtime, "
        f"requirement: !ruby/object:Gem::Requirement {{requirements: [{listed}]}}}}"
    )


def build_gem(
    name: str,
    version: str,
    files: Mapping[str, str | bytes],
    needs: Mapping[str, str],
    platform: str = "ruby",
) -> bytes:
    """A file in `exe/` is a program, and an `extconf.rb` runs when the gem is installed."""
    programs = [path[4:] for path in files if path.startswith("exe/")]
    metadata = (
        f"--- !ruby/object:Gem::Specification\nname: {name}\nversion: {_version(version)}\n"
        f"platform: {platform}\nauthors: [Test]\nsummary: Test\nspecification_version: 4\n"
        f"rubygems_version: 3.0.0\nrequire_paths: [lib]\nbindir: exe\n"
        f"date: 2020-01-01 00:00:00.000000000 Z\nexecutables: {json.dumps(programs)}\n"
        f"extensions: {json.dumps([path for path in files if path.endswith('extconf.rb')])}\n"
        f"files: {json.dumps(list(files))}\n"
        f"dependencies: [{', '.join(_dependency(*need) for need in needs.items())}]\n"
    )
    data = _tar({path: it.encode() if isinstance(it, str) else it for path, it in files.items()})
    parts = {"metadata.gz": metadata.encode(), "data.tar.gz": data}
    return _tar({path: gzip.compress(part, 1) for path, part in parts.items()})


class GemServer(Server):
    def __init__(self) -> None:
        super().__init__(self._serve)
        self._index: dict[str, str] = {}

    def publish(
        self,
        name: str,
        version: str,
        files: Mapping[str, str | bytes],
        needs: Mapping[str, str] | None = None,
        platform: str = "ruby",
        created: str = "2020-01-01T00:00:00Z",
    ) -> None:
        needs = needs or {}
        gem = build_gem(name, version, files, needs, platform)
        release = version if platform == "ruby" else f"{version}-{platform}"
        self.routes[f"/gems/{name}-{release}.gem"] = Response(gem)
        listed = ",".join(f"{need}:{clauses.replace(', ', '&')}" for need, clauses in needs.items())
        details = f"checksum:{hashlib.sha256(gem).hexdigest()},created_at:{created}"
        self._index[name] = self._index.get(name, "---\n") + f"{release} {listed}|{details}\n"

    def publish_installed(self, *names: str) -> None:
        """Repacks gems of this machine, and those that they need."""
        command = ["ruby", "-rjson", "-e", DESCRIBE, *names]
        for line in subprocess.run(command, check=True, capture_output=True).stdout.splitlines():
            name, version, needs, folder, programs = json.loads(line)
            found = (path for path in Path(folder).glob("lib/**/*") if path.is_file())
            files = {str(path.relative_to(folder)): path.read_bytes() for path in found}
            files |= {f"exe/{Path(path).name}": Path(path).read_bytes() for path in programs}
            self.publish(name, version, files, needs)

    def _serve(self, request: Request) -> Response | None:
        text = self._index.get(request.path.removeprefix("/info/"))
        if request.path == "/versions":
            text = "---\n"
            for name, info in self._index.items():
                releases = ",".join(line.split()[0] for line in info.splitlines()[1:])
                text += f"{name} {releases} {hashlib.md5(info.encode()).hexdigest()}\n"
        if text is None:
            return None
        return Response(text, headers={"ETag": f'"{hashlib.md5(text.encode()).hexdigest()}"'})
