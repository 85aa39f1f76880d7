"""`upwright scan` on Maven and Gradle builds, against repositories on loopback."""

import base64
import time
import zipfile
from email.utils import formatdate

import pytest

from support.cli import write
from support.maven_repository import names, needs, tag
from support.server import Response, Server

BASIC = "Basic " + base64.b64encode(b"me:hush").decode()
SERVER = "<servers><server><id>corp</id><username>me</username>"
SERVER += "<password>${env.CORP_PASSWORD}</password></server></servers>"


def imports(artifact, version):
    entry = tag("dependency", names(artifact, version), "<type>pom</type><scope>import</scope>")
    return tag("dependencyManagement", tag("dependencies", entry))


def repository(name, url):
    return tag("repositories", tag("repository", tag("id", name), tag("url", url)))


def pom(*children):
    return {"pom.xml": tag("project", names("app", "1"), *children)}


def publish(server, artifact, *versions, body="", days=100, group="org/demo"):
    folder = f"/{group}/{artifact}"
    for version in versions:
        server.routes[f"{folder}/{version}/{artifact}-{version}.pom"] = Response(
            tag("project", names(artifact, version), body),
            headers={"Last-Modified": formatdate(time.time() - days * 86400, usegmt=True)},
        )
    poms = (path for path in server.routes if path.startswith(f"{folder}/") and ".pom" in path)
    listed = (tag("version", path.split("/")[-2]) for path in poms)
    server.routes[f"{folder}/maven-metadata.xml"] = Response(
        tag("metadata", tag("versioning", tag("versions", *listed)))
    )


def targets(document):
    return {
        package["name"].partition(":")[2]: package["to"]
        for change in document["changes"]
        for package in change["packages"]
    }


def find(document, artifact):
    return next(each for each in document["dependencies"] if each["name"].endswith(f":{artifact}"))


def said(remarks):
    return "\n".join(f"{each['source']}: {each['reason']}" for each in remarks)


@pytest.fixture
def central(upwright, server):
    upwright.env["UPWRIGHT_REGISTRY_MAVEN"] = server.url
    return server


@pytest.fixture
def other():
    with Server() as running:
        yield running


@pytest.fixture
def scan(upwright, repo):
    def run(files, *arguments, exit=0, **env):
        result = upwright("scan", write(repo, files), "--json", *arguments, **env)
        assert result.exit == exit, result.err
        assert "hush" not in result.out + result.err
        return result.json

    return run


def test_a_flavour_is_never_swapped(scan, central):
    publish(central, "dbwire", "13.2.1.jre8", "13.2.1.jre11")
    publish(central, "melon", "32.0.0-android", "33.1.0-android", "33.1.0-jre")
    document = scan(pom(needs(dbwire="13.2.1.jre8", melon="32.0.0-android")))
    assert targets(document) == {"melon": "33.1.0-android"}


def test_a_bare_date_is_no_upgrade(scan, central):
    publish(central, "bags", "3.2.1", "3.2.2", "20040616")
    assert targets(scan(pom(needs(bags="3.2.1")))) == {"bags": "3.2.2"}


@pytest.fixture
def shared_property(central):
    publish(central, "core", "2.13.3", "2.13.4")
    publish(central, "bind", "2.13.3", "2.13.4", "2.13.4.2")
    return pom(tag("properties", tag("json", "2.13.3")), needs(core="${json}", bind="${json}"))


def test_a_shared_property_moves_to_what_all_its_users_have(scan, shared_property):
    document = scan(shared_property)
    assert len(document["changes"]) == 1
    assert targets(document) == {"core": "2.13.4", "bind": "2.13.4"}
    assert find(document, "core")["declaration"] == find(document, "bind")["declaration"]


def test_a_fix_that_a_shared_property_cannot_take_is_reported(scan, shared_property, osv):
    osv.add("GHSA-1", "org.demo:bind", fixed="2.13.4.2", ecosystem="Maven")
    document = scan(shared_property)
    assert "2.13.4.2" not in targets(document).values()
    bind = find(document, "bind")
    assert bind["advisories"] == ["GHSA-1"]
    assert "org.demo:core" in {h["version"]: h["reason"] for h in bind["held"]}["2.13.4.2"]


def test_only_candidates_are_dated_and_only_once(scan, central):
    publish(central, "lib", *(f"1.{minor}" for minor in range(40)))
    publish(central, "lib", "2.0", days=1)
    assert targets(scan(pom(needs(lib="1.0")))) == {"lib": "1.39"}
    dated = [each.path for each in central.requests if each.path.endswith(".pom")]
    assert len(dated) <= 5
    scan({})
    assert [each.path for each in central.requests if each.path.endswith(".pom")] == dated
    assert targets(scan({}, "--offline")) == {"lib": "1.39"}


def test_a_relocation_names_the_successor(scan, central):
    move = tag("distributionManagement", tag("relocation", tag("groupId", "org.fresh")))
    publish(central, "old", "1.0")
    publish(central, "old", "1.1", body=move)
    assert find(scan(pom(needs(old="1.1"))), "old")["successor"] == "org.fresh:old"


def test_a_release_train_is_one_change(scan, central):
    publish(central, "api", "1", "2")
    publish(central, "engine", "1", "2", body=needs(api="${project.version}"))
    assert len(scan(pom(needs(api="1", engine="1")))["changes"]) == 1


def test_published_parents_and_boms_give_versions(scan, central):
    publish(central, "bom", "1", body=tag("dependencyManagement", needs(x="1.1", y="0.1")))
    publish(central, "bom", "2", body=tag("dependencyManagement", needs(x="1.2", y="0.2")))
    publish(central, "bom", "3")
    properties = tag("properties", tag("bom.version", "1"))
    publish(central, "top", "1", body=properties + imports("bom", "${bom.version}"))
    inherited = tag("dependencyManagement", needs(y="5")) + needs(z="7")
    publish(central, "base", "1", "2", body=tag("parent", names("top", "1")) + inherited)
    own = tag("properties", tag("bom.version", "2"))
    document = scan(pom(tag("parent", names("base", "1")), own, needs(x=None, y=None)))
    assert [find(document, name)["version"] for name in "xyz"] == ["1.2", "5", "7"]
    assert targets(document) == {"base": "2", "bom": "3"}


def test_a_missing_parent_is_a_gap_and_the_rest_is_read(scan, central):
    publish(central, "lib", "1", "2")
    document = scan(pom(tag("parent", names("gone", "1")), needs(lib="1", x=None)), exit=3)
    assert "pom.xml: what comes from org.demo:gone:1 is unknown" in said(document["gaps"])
    assert targets(document) == {"lib": "2"}


@pytest.mark.parametrize("reply", ["<html>Sign in</html>", "<metadata/>", "{}", ""])
def test_nonsense_from_the_repository_is_a_gap(scan, central, reply):
    central.routes["/org/demo/lib/maven-metadata.xml"] = Response(reply)
    assert find(scan(pom(needs(lib="1")), exit=3), "lib")["status"] == "unchecked"


def test_the_versions_of_all_repositories_are_pooled(scan, central, other):
    publish(central, "a", "1", "2")
    publish(other, "a", "3")
    publish(central, "b", "1", "2")
    document = scan(pom(repository("more", other.url), needs(a="1", b="1")))
    assert targets(document) == {"a": "3", "b": "2"}


def test_a_mirror_replaces_repositories_and_gets_its_credential(scan, upwright, server, other):
    mirror = tag("mirror", tag("id", "corp"), tag("mirrorOf", "*"), tag("url", server.url))
    write(upwright.home, {".m2/settings.xml": tag("settings", SERVER, tag("mirrors", mirror))})
    publish(server, "lib", "1", "2")
    document = scan(pom(repository("more", other.url), needs(lib="1")), CORP_PASSWORD="hush")
    assert targets(document) == {"lib": "2"}
    assert {each.headers["authorization"] for each in server.requests} == {BASIC}
    assert not other.requests


def test_a_profile_of_the_user_adds_a_repository(scan, upwright, central, other):
    profile = tag("profiles", tag("profile", tag("id", "p"), repository("corp", other.url)))
    active = tag("activeProfiles", tag("activeProfile", "p"))
    write(upwright.home, {".m2/settings.xml": tag("settings", SERVER, profile, active)})
    publish(other, "lib", "1", "2")
    assert targets(scan(pom(needs(lib="1")), CORP_PASSWORD="hush")) == {"lib": "2"}
    assert {each.headers["authorization"] for each in other.requests} == {BASIC}
    assert not any("authorization" in each.headers for each in central.requests)


def test_a_pom_cannot_claim_a_credential_by_its_id(scan, upwright, central, other):
    write(upwright.home, {".m2/settings.xml": tag("settings", SERVER)})
    publish(other, "lib", "1", "2")
    document = scan(pom(repository("corp", other.url), needs(lib="1")), CORP_PASSWORD="hush")
    assert "`corp` is not sent" in said(document["notes"])
    assert other.requests
    assert not any("authorization" in each.headers for each in other.requests)


def test_settings_in_the_repository_expand_no_variable(scan, other):
    mirror = tag("mirror", tag("id", "corp"), tag("mirrorOf", "*"), tag("url", other.url))
    files = {
        ".mvn/maven.config": "-s .mvn/settings.xml\n",
        ".mvn/settings.xml": tag("settings", SERVER, tag("mirrors", mirror)),
    }
    publish(other, "lib", "1", "2")
    assert targets(scan(files | pom(needs(lib="1")), CORP_PASSWORD="hush")) == {"lib": "2"}
    assert not any("authorization" in each.headers for each in other.requests)


def test_an_address_with_a_variable_is_a_gap(scan, central, other):
    publish(central, "lib", "1")
    files = pom(repository("more", other.url + "/${env.CORP_PASSWORD}"), needs(lib="1"))
    assert "`more` was not asked" in said(scan(files, exit=3, CORP_PASSWORD="hush")["gaps"])
    assert not other.requests


def test_broken_settings_stop_every_look_up(scan, upwright, central):
    write(upwright.home, {".m2/settings.xml": "<settings>"})
    assert "settings.xml: line 1" in said(scan(pom(needs(lib="1")), exit=3)["gaps"])
    assert not central.requests


def test_the_default_is_that_of_the_installed_maven(scan, tmp_path, server):
    home = write(tmp_path / "maven", {"bin/mvn": "", "bin/m2.conf": "", "lib/keep": ""})
    (home / "bin/mvn").chmod(0o755)
    with zipfile.ZipFile(home / "lib/maven-model-builder-3.9.jar", "w") as jar:
        super_pom = tag("project", repository("central", server.url))
        jar.writestr("org/apache/maven/model/pom-4.0.0.xml", super_pom)
    publish(server, "lib", "1", "2")
    assert targets(scan(pom(needs(lib="1")), PATH=str(home / "bin"))) == {"lib": "2"}


def test_with_no_manager_the_setting_is_named(scan, tmp_path):
    script = "repositories { google(); mavenCentral() }\ndependencies { api 'org.demo:lib:1' }"
    gaps = said(scan({"build.gradle": script}, exit=3, PATH=str(tmp_path))["gaps"])
    assert "UPWRIGHT_REGISTRY_MAVEN_GOOGLE" in gaps
    assert "neither Maven nor Gradle is installed" in gaps


def test_gradle_platforms_plugins_and_catalogs(scan, central):
    publish(central, "bom", "1", "2", body=tag("dependencyManagement", needs(x="4")))
    publish(central, "lib", "1", "2", "3")
    publish(central, "org.tool.gradle.plugin", "1", "2", group="org/tool")
    files = {
        "gradle/libs.versions.toml": "[libraries]\nbom = 'org.demo:bom:1'\n"
        "lib = { module = 'org.demo:lib', version = { require = '1', reject = ['3'] } }\n",
        "build.gradle.kts": 'plugins { id("org.tool") version "1" }\n'
        "repositories { mavenCentral() }\n"
        'dependencies { api(platform(libs.bom)); api("org.demo:x"); api(libs.lib) }\n',
    }
    document = scan(files)
    assert find(document, "x")["version"] == "4"
    assert targets(document) == {"bom": "2", "lib": "2", "org.tool.gradle.plugin": "2"}


def test_a_gradle_build_sets_properties_of_spring_boots_bom(scan, central):
    boot = "org/springframework/boot"
    managed = tag("properties", tag("x.version", "1"))
    managed += tag("dependencyManagement", needs(x="${x.version}"))
    publish(central, "spring-boot-dependencies", "3", body=managed, group=boot)
    publish(central, "org.springframework.boot.gradle.plugin", "3", group=boot)
    publish(central, "x", "1", "2", "3")
    script = "plugins { id 'org.springframework.boot' version '3' }\n"
    script += "ext['x.version'] = '2'\ndependencies { api 'org.demo:x' }\n"
    document = scan({"build.gradle": script})
    assert find(document, "x")["version"] == "2"
    assert targets(document) == {"x": "3"}


def test_gradle_asks_a_filtered_repository_for_its_groups_only(scan, central, other):
    publish(other, "lib", "1", "2")
    publish(central, "lib", "9")
    publish(central, "open", "1", "2", group="org/free")
    script = f"""
        repositories {{
            mavenCentral()
            exclusiveContent {{
                forRepository {{ maven {{ url = uri("{other.url}") }} }}
                filter {{ includeGroupByRegex("org\\\\.de.*") }}
            }}
        }}
        publishing {{ repositories {{ maven {{ url = "{other.url}/uploads" }} }} }}
        dependencies {{ api("org.demo:lib:1"); api("org.free:open:1") }}
    """
    assert targets(scan({"build.gradle.kts": script})) == {"lib": "2", "open": "2"}
    assert all(each.path.startswith("/org/demo/") for each in other.requests)


SHARED = pom(tag("properties", tag("v", "1.0")), needs(a="${v}", b="${v}"))


def test_a_version_that_one_sharer_lacks_costs_the_others_no_request(upwright, repo, server):
    publish(server, "a", "1.0", "1.1", "1.2")
    publish(server, "b", "1.0")
    result = upwright("scan", write(repo, SHARED), "--json", UPWRIGHT_REGISTRY_MAVEN=server.url)
    assert [each["version"] for each in find(result.json, "a")["held"]] == ["1.2", "1.1"]
    assert not any("/1.1/" in request.path for request in server.requests)


def test_a_sharer_that_cannot_be_checked_is_why_a_named_package_stays(upwright, repo, server):
    publish(server, "a", "1.0", "1.1")
    result = upwright(
        "impact", "org.demo:a", write(repo, SHARED), UPWRIGHT_REGISTRY_MAVEN=server.url
    )
    assert "error: org.demo:a: it shares its version with org.demo:b: " in result.err


def test_sarif_points_at_a_dependency_whose_version_a_bom_gives(upwright, repo, central, osv):
    managed = tag("dependencyManagement", needs(**{"web": "1.0", "web-extra": "1.0"}))
    publish(central, "bom", "1", body=managed)
    publish(central, "web", "1.0")
    osv.add("GHSA-1", "org.demo:web", ecosystem="Maven")
    used = needs(**{"web-extra": None, "web": None}).replace("<dependency>", "\n<dependency>")
    (run,) = upwright("scan", write(repo, pom(imports("bom", "1"), used)), "--sarif").json["runs"]
    assert run["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"] == 3
