"""pip has no lockfile. Its resolution is written down as one, so that both sides install alike."""

import csv
import glob
import json
import os
import re
import runpy
import sys
from contextlib import suppress

from driver_shared import (
    ENVIRONMENT,
    HASH,
    canonical,
    fail,
    pins_in,
    pip_source,
    read,
    refuse,
    restoring,
    run,
    site_packages,
    too_young,
    write,
)

DRIVER = os.path.join(os.path.dirname(__file__), "driver.py")
ENTRY = r'name = "(.+)"\nversion = "(.+)"(?:\nwheels = \[\{url = "(.+?)", .*sha256 = "(\w+)")?'


def pip(*arguments, job=None):
    run(f"{ENVIRONMENT}/bin/python", "-I", DRIVER, "in-pip", json.dumps(job), *arguments)


def entries_in(path):
    """A name to its version and, if a wheel was chosen, that one's address and hash."""
    return {name: tuple(rest) for name, *rest in re.findall(ENTRY, read(path))}


def steer(job):
    """pip can neither prefer a version nor, before 26.0, leave out the young ones."""
    from pip._internal.index.package_finder import CandidateEvaluator

    locked = {name: entry[0] for name, entry in entries_in(job["lockfile"]).items()}
    usual = CandidateEvaluator.get_applicable_candidates

    def steered(evaluator, candidates):
        found = usual(evaluator, candidates)
        if not found:
            return found
        name = canonical(found[0].name)
        young = too_young(job, name) - {locked.get(name)}
        found = [it for it in found if str(it.version) not in young]
        return sorted(found, key=lambda it: str(it.version) == locked.get(name))

    CandidateEvaluator.get_applicable_candidates = steered


def be_pip(job, *arguments):
    sys.path[0] = pip_source() or refuse("this Python has no pip 22.2 or later")
    job = json.loads(job)
    if job:
        steer(job)
    sys.argv[1:] = arguments
    runpy.run_module("pip", run_name="__main__", alter_sys=True)


def install_all(job, *options, steered=False):
    """The project's requirements in one go, which pip refuses if only some have hashes."""
    wanted = [f"--requirement={path}" for path in job["installed"]]
    wanted += [f"--constraint={path}" for path in job["constraints"]]
    wanted += [f"--editable={job['editable']}"] if job["editable"] else []
    hashed = [path for path in job["lists"] if re.search(HASH, read(path))]
    write("/tmp/wanted.txt", "\n".join(job["requirements"]))
    with restoring(*hashed):
        for path in hashed:
            write(path, re.sub(HASH + "|--require-hashes", "", read(path)))
        pip("install", "-r", "/tmp/wanted.txt", *wanted, *options, job=job if steered else None)


def describe(item):
    name, version = canonical(item["metadata"]["name"]), item["metadata"]["version"]
    url = item["download_info"]["url"]
    digest = item["download_info"].get("archive_info", {}).get("hash", "").partition("sha256=")[2]
    entry = f'\n[[packages]]\nname = "{name}"\nversion = "{version}"\n'
    if digest and re.fullmatch(r'https?://[^"\s]+\.whl', url):
        entry += f'wheels = [{{url = "{url}", hashes = {{sha256 = "{digest}"}}}}]\n'
    needs = [it for it in item["metadata"].get("requires_dist", ()) if "extra ==" not in it]
    return entry + f"dependencies = {json.dumps(needs, ensure_ascii=False)}\n"


def lock(job):
    pinned = {name for path in job["installed"] for name, _ in pins_in(read(path))}
    free = job["targets"].keys() - pinned
    write("/tmp/targets.txt", "".join(f"{name}=={job['targets'][name]}\n" for name in free))
    options = ("--dry-run", "--report=/tmp/report.json", "--constraint=/tmp/targets.txt")
    install_all(job, *options, steered=True)
    items = json.loads(read("/tmp/report.json") or '{"install": []}')["install"]
    entries = sorted(describe(item) for item in items if not item["is_direct"])
    whole = len(entries) == len(items) and all("\nwheels" in entry for entry in entries)
    head = f'lock-version = "1.0"\ncreated-by = "upwright"\ntool.upwright.wheels = {whole:d}\n'
    write(job["lockfile"], head + "".join(entries))
    for path in job["installed"]:
        if re.search(HASH, read(path)):
            add_setuptools()
            pip("install", "--dry-run", "--require-hashes", "-r", path)


def installed():
    """Yields the name, version, source and files of each package."""
    folder = site_packages()
    for about in glob.glob(f"{glob.escape(folder)}/*.dist-info"):
        name, _, version = os.path.basename(about)[: -len(".dist-info")].rpartition("-")
        rows = csv.reader(read(f"{about}/RECORD").splitlines())
        files = [os.path.normpath(os.path.join(folder, row[0])) for row in rows if row]
        yield canonical(name), version, read(f"{about}/direct_url.json"), files


def prepare_update(job):
    """Fails where taking a package out would not leave what a clean install has."""
    files = [path for *_, owned in installed() for path in owned]
    same_python = os.path.samefile(f"{ENVIRONMENT}/bin/python", sys.executable)
    if not same_python or len(set(files)) < len(files):
        fail("packages share a file, or the Python has changed")


def uninstall(files):
    for path in files:
        os.remove(path)
        with suppress(OSError):
            while os.path.dirname(path) != site_packages():
                path = os.path.dirname(path)
                os.rmdir(path)


def shed_folders(job):
    """What was built from the repository must be built again, since its source may have changed."""
    for _, _, source, files in list(installed()):
        if "file:" in source:
            uninstall(files)


def download(job):
    """Wheels only, which run no code. pip would keep a package that is no longer wanted."""
    wheels = {name: entry for name, entry in entries_in(job["lockfile"]).items() if entry[1]}
    for name, _, source, files in list(installed()):
        if name in wheels and wheels[name][2] in source:
            del wheels[name]
            continue
        uninstall(files)
    if wheels:
        urls = [f"{name} @ {url}#sha256={digest}" for name, (_, url, digest) in wheels.items()]
        write("/tmp/wheels.txt", "\n".join(urls))
        pip("install", "--no-deps", "--no-compile", "-r", "/tmp/wheels.txt")


def add_setuptools():
    """Before 3.12 an environment comes with it, and code relies on that without saying so."""
    import sysconfig
    import zipfile

    folders = (sysconfig.get_path("stdlib") + "/ensurepip/_bundled", "/usr/share/python-wheels")
    wheels = [wheel for folder in folders for wheel in glob.glob(f"{folder}/setuptools-*.whl")]
    if wheels and sys.version_info < (3, 12) and not os.path.isdir(f"{site_packages()}/setuptools"):
        with zipfile.ZipFile(wheels[0]) as wheel:
            wheel.extractall(site_packages())


def build(job):
    """Source archives, folders and the project itself."""
    if "tool.upwright.wheels = 1" not in read(job["lockfile"]):
        entries = entries_in(job["lockfile"])
        write("/tmp/pins.txt", "".join(f"{name}=={it[0]}\n" for name, it in entries.items()))
        # An older pip would run setup.py among the wheels, whose pins can break setuptools.
        install_all(job, "--no-compile", "--use-pep517", "--constraint=/tmp/pins.txt")
    add_setuptools()
