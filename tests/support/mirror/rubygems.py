"""A compact index of the gems that are installed on this machine, as RubyGems describes them.

With GEM_CLONES set to a folder of git clones, named as for tests/bench/corpus.py, a gem whose
gemspec is in one of them is built from that clone's tags instead. No gemspec is run.
"""

import functools
import io
import os
import re
import subprocess
import tarfile
from pathlib import Path

from support.gem_server import build_gem
from support.mirror.shelf import Missing, Shelf, run_client, scratch
from support.server import Response

INFO = """
specs = Gem::Specification.find_all_by_name(ARGV[0]).sort_by(&:version)
abort "no such gem" if specs.empty?
puts "---"
specs.each do |spec|
  needs = spec.runtime_dependencies.map { |d| "#{d.name}:#{d.requirement.as_list.join('&')}" }
  ruby = spec.required_ruby_version.as_list.join("&")
  puts "#{spec.version} #{needs.join(',')}|ruby:#{ruby},created_at:#{spec.date.strftime('%FT%TZ')}"
end
"""
NEED = r"""add_(?:runtime_)?dependency[( ]+["']([\w.-]+)["'](?:, *["']([<>=~]+ [\d.]+)["'])?"""
KEPT = r"(lib|ext|app|exe)/.*|(?i:change|history|upgrad|news)[^/]*"


def git(clone: Path, *words: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *words], capture_output=True).stdout


@functools.cache
def find_source(name: str) -> tuple[Path, str] | None:
    """The clone that has the gem, and its folder there."""
    clones = os.environ.get("GEM_CLONES")
    for folder in sorted(Path(clones).glob("*+*")) if clones else []:
        clone = folder / "repo" if (folder / "repo").is_dir() else folder
        places = f"{name}.gemspec", f"{name}/{name}.gemspec"
        if found := git(clone, "ls-tree", "--name-only", "HEAD", *places).decode().split():
            return clone, found[0].rpartition("/")[0]
    return None


def releases(clone: Path) -> dict[str, tuple[str, str]]:
    """Each version's tag and date."""
    listed = git(clone, "tag", "--format=%(refname:short) %(creatordate:iso-strict)").decode()
    found = re.findall(r"^(v?(\d+(?:\.\d+)+)) (.*)$", listed, re.MULTILINE)
    return {version: (tag, date) for tag, version, date in found}


def build(name: str, version: str, clone: Path, folder: str) -> bytes:
    if version not in releases(clone):
        raise Missing(version)
    tree = f"{releases(clone)[version][0]}:{folder}"
    with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", tree))) as archive:
        files = {
            entry.name: content.read()
            for entry in archive
            if entry.isfile()
            and re.fullmatch(KEPT, entry.name)
            and (content := archive.extractfile(entry))
        }
    gemspec = git(clone, "show", f"{tree}{folder and '/'}{name}.gemspec").decode(errors="replace")
    needs = {need: wanted or ">= 0" for need, wanted in re.findall(NEED, gemspec)}
    return build_gem(name, version, files, needs)


def serve(path: str, shelf: Shelf) -> Response | None:
    """Of installed gems nothing is kept, since asking is local and more may be installed."""
    archive = re.fullmatch(r"gems/(\w[\w.-]*)-([\d.]+)\.gem", path, re.ASCII)
    if archive and (source := find_source(archive[1])):
        return Response(shelf.keep(path, functools.partial(build, archive[1], archive[2], *source)))
    address = re.fullmatch(r"info/(\w[\w.-]*)", path, re.ASCII)
    if not address:
        return None
    if source := find_source(address[1]):
        listed = releases(source[0]).items()
        return Response("---\n" + "".join(f"{it} |created_at:{tag[1]}\n" for it, tag in listed))
    with scratch() as folder:
        return Response(run_client(["ruby", "-e", INFO, address[1]], folder, missing="no such gem"))
