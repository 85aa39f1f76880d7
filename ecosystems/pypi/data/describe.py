"""Says where an installed Python keeps its files, and where its pip and the named tool are."""

import glob
import json
import os
import site
import sys
import sysconfig


def find_pip():
    """The first that can report a resolution: an installed one, or the wheel that Python brings."""
    stdlib = sysconfig.get_path("stdlib")
    installed = [f"{it}/pip-*.dist-info" for it in site.getsitepackages([sys.base_prefix])]
    wheels = [f"{stdlib}/ensurepip/_bundled/pip-*.whl", "/usr/share/python-wheels/pip-*.whl"]
    for path in (path for pattern in installed + wheels for path in glob.glob(pattern)):
        if [int(it) for it in version_in(path).split(".")[:2]] >= [22, 2]:
            return path if path.endswith(".whl") else os.path.dirname(path) + "/pip"
    return None


def version_in(path):
    return os.path.basename(path).replace(".dist-info", "").split("-")[1]


def default_index(pip):
    """Its address, and that of the host that keeps its files."""
    sys.path.insert(0, pip if pip.endswith(".whl") else os.path.dirname(pip))
    try:
        from pip._internal.models.index import PyPI
    except (ImportError, SyntaxError):
        return None, None
    return PyPI.simple_url, "https://" + PyPI.file_storage_domain


def files_in(prefix):
    """Never a whole prefix, whose pip.conf may hold a password."""
    if prefix in (os.path.expanduser("~"), os.path.expanduser("~/.local"), "/usr", "/usr/local"):
        return [sysconfig.get_path("stdlib"), os.path.realpath(sys.executable)]
    return [f"{prefix}/{name}" for name in ("bin", "lib", "lib64", "include", "pyvenv.cfg")]


facts = {"version": ".".join(map(str, sys.version_info[:3]))}
paths = files_in(sys.base_prefix)
if sys.argv[1:]:
    folders = site.getsitepackages() + [site.getusersitepackages()]
    found = [it for folder in folders for it in glob.glob(f"{folder}/{sys.argv[1]}-*.dist-info")]
    facts["version"] = version_in(found[0])
    facts["folder"] = os.path.dirname(found[0])
    if facts["folder"] == site.getusersitepackages():
        facts["user_base"] = site.getuserbase()
    paths += [*files_in(sys.prefix), facts["folder"]]
else:
    copied = f"{sys.base_prefix}/bin/python{sys.version_info[0]}.{sys.version_info[1]}"
    facts["python"] = os.path.realpath(copied if os.path.exists(copied) else sys.executable)
    facts["prefix"] = sys.base_prefix
    facts["pip"] = find_pip()
    facts["index"], facts["files"] = default_index(facts["pip"]) if facts["pip"] else (None, None)
facts["paths"] = [path for path in paths if os.path.exists(path)]
print(json.dumps(facts))
