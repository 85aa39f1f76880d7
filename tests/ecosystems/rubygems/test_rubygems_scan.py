"""Ruby's targets and Bundler's settings, against a compact index on loopback."""

import pytest

from support.cli import write
from support.scanning import basic, days_ago, dependency, gaps, held, targets
from support.server import Response, Server


class Index(Server):
    def publish(self, name, *versions, needs="", ruby=">= 0", days=100):
        dated = f",created_at:{days_ago(days)}" if days else ""
        lines = "".join(f"{version} {needs}|ruby:{ruby}{dated}\n" for version in versions)
        before = self.routes.get(f"/info/{name}", Response("---\n")).body
        self.routes[f"/info/{name}"] = Response(before + lines)

    def credentials(self):
        return {request.headers.get("authorization") for request in self.requests}


@pytest.fixture
def index():
    with Index() as running:
        running.publish("a", "1.0", "1.1")
        yield running


@pytest.fixture
def scan(upwright, repo, index):
    def run(gemfile="gem 'a', '1.0'", source=index.url, **env):
        write(repo, {"Gemfile": f"source '{source}'\n{gemfile}\n"})
        return upwright("scan", repo, "--json", **env).json

    return run


def lock(repo, index, specs, needs):
    """`specs` maps each "NAME (VERSION)" to what it needs."""
    lines = ["GEM", f"  remote: {index.url}/", "  specs:"]
    for spec, its_needs in specs.items():
        lines += [f"    {spec}", *(f"      {need}" for need in its_needs)]
    lines += ["", "DEPENDENCIES", *(f"  {need}" for need in needs), ""]
    write(repo, {"Gemfile.lock": "\n".join(lines)})


def test_floor_cooldown_and_prereleases(index, scan):
    index.publish("a", "1.2", ruby=">= 3.2&< 4")
    index.publish("a", "1.3", days=2)
    index.publish("a", "2.0.rc1")
    found = scan("ruby '~> 3.1'\ngem 'a', '1.0'")
    assert targets(found) == {"a": "1.1"}
    assert "3.2" in held(found, "a")["1.2"]
    assert "1.3" in held(found, "a")


def test_bundlers_own_cooldown(index, scan):
    index.publish("a", "1.2", days=10)
    assert targets(scan()) == {"a": "1.2"}
    assert targets(scan(BUNDLE_COOLDOWN="14")) == {"a": "1.1"}


def test_dates_come_from_the_api_where_the_index_has_none(index, scan):
    index.publish("b", "1.0", "1.1", "1.2", days=None)
    ages = {"1.2": 1, "1.1": 30, "1.0": 60}
    dates = [{"number": number, "created_at": days_ago(days)} for number, days in ages.items()]
    index.routes["/api/v1/versions/b.json"] = Response.json(dates)
    assert targets(scan("gem 'b', '1.0'")) == {"b": "1.1"}


def test_platforms(index, scan):
    index.publish("a", "1.2-java", "1.2", "1.3", "1.4-java")
    index.publish("a", "1.3-x86_64-linux", days=1)
    index.publish("native", "1.0-x86_64-linux", "1.1-java", "1.1-x86_64-linux", "1.2-java")
    found = scan("gem 'a', '1.0'\ngem 'native', '1.0'")
    assert targets(found) == {"a": "1.2", "native": "1.1"}
    assert "other platforms" in held(found, "a")["1.4"]


def publish_train(index):
    for version in ("7.0", "7.1"):
        index.publish("train", version, needs=f"engine:= {version},wagon:= {version}")
        index.publish("engine", version)
        index.publish("wagon", version)
    index.publish("engine", "7.2")


def test_gems_that_pin_each_other_are_one_change(index, repo, scan):
    publish_train(index)
    specs = {"engine (7.0)": [], "train (7.0)": ["engine (= 7.0)", "wagon (= 7.0)"]}
    lock(repo, index, specs | {"wagon (7.0)": []}, ["engine", "train"])
    found = scan("gem 'train'\ngem 'engine'")
    assert targets(found) == {"train": "7.1", "engine": "7.1"}
    assert len(found["changes"]) == 1


def test_gems_that_pin_the_same_gem_are_one_change(index, repo, scan):
    for name in ("left", "right"):
        for version in ("7.0", "7.1"):
            index.publish(name, version, needs=f"base:= {version}")
    index.publish("left", "7.2", needs="base:= 7.2")
    specs = {"base (7.0)": [], "left (7.0)": ["base (= 7.0)"], "right (7.0)": ["base (= 7.0)"]}
    lock(repo, index, specs, ["left", "right"])
    found = scan("gem 'left'\ngem 'right'")
    assert targets(found) == {"left": "7.1", "right": "7.1"}
    assert len(found["changes"]) == 1


def test_a_fix_in_a_pinned_transitive_gem_moves_the_gem_that_pins_it(index, osv, repo, scan):
    publish_train(index)
    index.publish("train", "7.2", needs="engine:= 7.2")
    osv.add("GHSA-1111-2222-3333", "engine", fixed="7.1", ecosystem="RubyGems")
    lock(repo, index, {"engine (7.0)": [], "train (7.0)": ["engine (= 7.0)"]}, ["train"])
    found = scan("gem 'train'")
    assert targets(found) == {"train": "7.1", "engine": "7.1"}
    assert [change["kind"] for change in found["changes"]] == ["security"]


@pytest.mark.parametrize("needer", ["train", "engine"])
def test_what_a_declared_or_pinned_gem_needs_holds_a_target(index, repo, scan, needer):
    index.publish("a", "2.0")
    index.publish("train", "7.0", needs="a:>= 1&< 2" if needer == "train" else "")
    specs = {"a (1.0)": [], "engine (7.0)": [], "train (7.0)": ["engine (= 7.0)"]}
    specs[f"{needer} (7.0)"].append("a (>= 1, < 2)")
    lock(repo, index, specs, ["a", "train"])
    found = scan("gem 'a'\ngem 'train'")
    assert targets(found) == {"a": "1.1"}
    assert "< 2" in held(found, "a")["2.0"]


def test_sources_are_not_mixed(index, scan):
    with Index() as own:
        own.publish("b", "1.0", "1.1")
        index.publish("b", "9.0")
        found = scan(f"gem 'a', '1.0'\nsource '{own.url}' do\n  gem 'b', '1.0'\nend")
    assert targets(found) == {"a": "1.1", "b": "1.1"}
    assert "/info/b" not in [request.path for request in index.requests]


@pytest.mark.parametrize("body", ["", "<html>Sign in</html>", "---\n<p>\n", "---\n"])
def test_what_is_no_list_of_versions_is_a_gap(index, scan, body):
    index.routes["/info/a"] = Response(body)
    assert "version" in gaps(scan())


@pytest.mark.parametrize("key", ["ALL", "HTTPS://GEMS__EXAMPLE/", "GEMS__EXAMPLE"])
def test_mirrors(index, upwright, scan, key):
    write(upwright.home, {".bundle/config": f'---\nBUNDLE_MIRROR__{key}: "{index.url}"\n'})
    assert targets(scan(source="https://gems.example")) == {"a": "1.1"}


def test_the_projects_settings_come_first(index, repo, scan):
    write(repo, {".bundle/config": f"BUNDLE_MIRROR__ALL: {index.url}\n"})
    assert targets(scan(BUNDLE_MIRROR__ALL="https://gems.example")) == {"a": "1.1"}


def test_a_hosts_credential(index, scan):
    found = scan(BUNDLE_127__0__0__1="me:p%40ss")
    assert targets(found) == {"a": "1.1"}
    assert index.credentials() == {basic("me:p@ss")}


def test_a_credential_in_the_gemfile_is_used_and_not_shown(index, scan):
    found = scan("gem 'absent'", source=index.url.replace("//", "//me:secret@"))
    assert index.credentials() == {basic("me:secret")}
    assert found["gaps"] and "secret" not in str(found)


def test_a_repositorys_mirror_gets_no_credential_of_the_users(index, repo, scan):
    write(repo, {".bundle/config": f"BUNDLE_MIRROR__GEMS__EXAMPLE: {index.url}\n"})
    found = scan(source="https://gems.example", BUNDLE_GEMS__EXAMPLE="me:secret")
    assert targets(found) == {"a": "1.1"}
    assert index.credentials() == {None}


def test_nothing_runs_and_no_variable_is_read(index, repo, scan):
    ran = repo / "ran"
    found = scan(f"File.write('{ran}', '')\ngem 'a', ENV['TOKEN']", TOKEN="1.0")
    assert not ran.exists()
    assert dependency(found, "a")["version"] is None
    assert "known only by running it" in gaps(found)
