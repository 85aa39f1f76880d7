"""`fix`, `verify` and `scan --resolve` with the real Maven and Gradle.

A JVM is slow to start, so one run holds many planted faults, and each is looked for by name.
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

from support.cli import ROOT, Upwright, commit, git, require, write
from support.maven_repository import PLUGINS, MavenRepository, compile_classes, names, needs, tag
from support.npm_project import stored
from support.osv_server import OsvServer
from support.scanning import dependency

PARENT = (ROOT / "tests/ecosystems/maven/plugins/pom.xml").read_text()
GRADLE = ROOT / "build/runners/gradle/bin"
PASSWORD = "hush-hush-hush"
SERVER = tag(
    "servers", tag("server", "<id>corp</id><username>me</username>", tag("password", PASSWORD))
)
POM_ONLY = tag("packaging", "pom")
STUBS = {
    "org/gradle/api/Plugin.java": "package org.gradle.api; public interface Plugin<T> {"
    "void apply(T target); }",
    "org/apache/maven/plugin/AbstractMojo.java": "package org.apache.maven.plugin;"
    "public class AbstractMojo {}",
}
MOJO = """<goalPrefix>step</goalPrefix><mojos><mojo><goal>go</goal><phase>validate</phase>
<implementation>demo.Goal</implementation><language>java</language>
<instantiationStrategy>per-lookup</instantiationStrategy></mojo></mojos>"""
# Maven 3.8 gives a plugin without this a version of it that the tests have not fetched.
UTILS = """<dependencies><dependency><groupId>org.codehaus.plexus</groupId>
<artifactId>plexus-utils</artifactId><version>4.0.0</version></dependency></dependencies>"""
APP = "src/main/java/app/App.java"
SOURCE = """package app;

public class App {
    public static int twice(int n) {
        return demo.Sum.add(n, n);
    }

    public static int clamp(int n) {
        if (n > 100) return 100;
        return n;
    }

    public static int unused(int n) {
        return n;
    }
}
"""


def case(name, **tests):
    """A test class, from the body of each of its methods."""
    methods = (
        f"@org.junit.Test public void {test}() throws Exception {{ {body}; }}\n"
        for test, body in tests.items()
    )
    head = f"package app;\nimport static org.junit.Assert.*;\npublic class {name} {{\n"
    return {f"src/test/java/app/{name}.java": head + "".join(methods) + "}\n"}


CODE = {APP: SOURCE} | case("AppTest", doubles="assertEquals(4, App.twice(App.clamp(2)))")


def below(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def top(*modules, version="1.0.0"):
    text = PARENT.replace("<properties>", f"<properties>\n    <sum.version>{version}</sum.version>")
    listed = tag("modules", *(tag("module", each) for each in modules))
    return {
        "pom.xml": text.replace("<properties>", f"<packaging>pom</packaging>{listed}<properties>")
    }


def module(name, *children):
    head = tag("modelVersion", "4.0.0") + tag("parent", names("plugins", "1"))
    return {f"{name}/pom.xml": tag("project", head, tag("artifactId", name), *children)}


def single(**versions):
    listed = "".join(tag("dependency", names(*each)) for each in versions.items())
    return {"pom.xml": PARENT.replace("</dependencies>", f"{listed}</dependencies>")}


@pytest.fixture(scope="module")
def central(tmp_path_factory):
    require("bwrap", "javac", "mvn")
    if not PLUGINS.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("skipped: no Maven plugins fetched")
    add = 'public static int add(int a, int b) { return Sum.class.getResource("wrong") == null'
    sources = {"Sum": add + " ? a + b : a - b; }", "Idle": "", "Named": "", "Typed": ""}
    folder = write(tmp_path_factory.mktemp("classes"), STUBS)
    sources["Goal extends org.apache.maven.plugin.AbstractMojo"] = "public void execute() {}"
    sources["Tool implements org.gradle.api.Plugin<Object>"] = "public void apply(Object to) {}"
    classes = compile_classes(folder, sources)
    tool, goal = classes.pop("Tool"), classes.pop("Goal")
    with MavenRepository() as repository:
        for version in ("1.0.0", "1.1.0"):
            for name, code in classes.items():
                repository.publish(name.lower(), version, {f"demo/{name}.class": code})
            managed = tag("dependencyManagement", needs(sum=version))
            repository.publish("bom", version, {}, POM_ONLY + managed)
            descriptor = tag("plugin", names("step", version), MOJO)
            files = {"demo/Goal.class": goal, "META-INF/maven/plugin.xml": descriptor}
            repository.publish("step", version, files, UTILS)
            repository.publish("above", version, {}, POM_ONLY)
            repository.publish("starter", version, {"notice": ""}, needs(sum=version))
            plugin = "implementation-class=demo.Tool"
            repository.publish(
                "tool",
                version,
                {"META-INF/gradle-plugins/org.demo.properties": plugin, "demo/Tool.class": tool},
            )
            repository.publish(
                "org.demo.gradle.plugin", version, {}, POM_ONLY + needs(tool=version)
            )
        repository.publish("sum", "2.0.0", {"demo/Sum.class": classes["Sum"], "demo/wrong": ""})
        repository.publish("kit", "1.0.0", {"kit": ""}, needs(sum="1.0.0"))
        yield repository


def user(home, central, servers=""):
    upwright = Upwright(home)
    write(home, central.settings(servers))
    upwright.env["PATH"] = f"{GRADLE}:{os.environ['PATH']}"
    return upwright


def verify(folder, central, before, after):
    repo = folder / "repo"
    base, head = commit(repo, before), commit(repo, after)
    result = user(folder / "home", central)(
        "verify", repo, "--base", base, "--head", head, "--json"
    )
    assert result.exit == (result.json["evidence"] != "verified")
    return json.loads(Path(result.json["receipt"]).read_text())


def changed(repo, found):
    return git(repo, "diff", "--name-only", "main", found["branch"]).split()


def grant(upwright, central, server):
    """Makes `server` a copy of `central` with a password, which Upwright's settings hold."""
    server.handler, server.routes, server.password = central.handler, central.routes, PASSWORD
    entry = {"url": server.url, "credentialEnv": "CORP"}
    write(upwright.home, {".config/upwright/config.yml": {"registries": [entry]}})
    upwright.env["CORP"] = f"me:{PASSWORD}"


def test_a_poms_own_repository_gets_its_password(central, server, repo, tmp_path):
    upwright = Upwright(tmp_path / "home")
    grant(upwright, central, server)
    own = tag("repositories", tag("repository", tag("id", "central"), tag("url", "${corp}")))
    own += own.replace("repositor", "pluginRepositor") + "<properties>" + tag("corp", server.url)
    commit(repo, {"pom.xml": single(kit="1.0.0")["pom.xml"].replace("<properties>", own)})
    found = upwright("scan", repo, "--resolve", "--json").json
    assert dependency(found, "org.demo:sum")["version"] == "1.0.0", found["gaps"]


def test_scan_finds_a_transitive_flaw(central, repo, tmp_path):
    upwright = user(tmp_path / "home", central)
    commit(repo, single(kit="1.0.0"))
    with OsvServer() as osv:
        osv.add("GHSA-sum", "org.demo:sum", fixed="1.1.0", ecosystem="Maven")
        found = upwright("scan", repo, "--resolve", "--json", **osv.env).json
    (change,) = found["changes"]
    assert (change["id"], change["advisories"]) == ("maven/org.demo/sum/1.1.0", ["GHSA-sum"])
    assert git(repo, "status", "--porcelain") == ""
    refused = upwright("fix", "org.demo:sum@1.1.0", repo)
    assert refused.exit == 2 and "gives `org.demo:sum` no version of its own" in refused.err


def test_a_parent_a_bom_a_starter_a_plugin_and_a_type_count(central, tmp_path):
    def pom(version):
        imported = tag("dependency", names("bom", version), "<type>pom</type><scope>import</scope>")
        head = tag("parent", names("above", version), "<relativePath/>")
        head += tag("dependencyManagement", tag("dependencies", imported))
        text = single(starter=version, typed=version)["pom.xml"]
        run = tag("executions", tag("execution", tag("goals", tag("goal", "go"))))
        text = text.replace("</plugins>", tag("plugin", names("step", version), run) + "</plugins>")
        return {"pom.xml": text.replace("<properties>", head + "<properties>")}

    typed = {"src/main/java/app/Holder.java": "package app; class Holder { demo.Typed held; }"}
    found = verify(tmp_path, central, pom("1.0.0") | CODE | typed, pom("1.1.0"))
    assert found["evidence"] == "verified", found["reasons"]
    packages = {each["name"][9:]: each["reached_by"] for each in found["reach"]["packages"]}
    assert packages == dict.fromkeys(("above", "bom", "starter", "step"), "check") | {
        "typed": "compiler"
    }


def test_maven_verifies_a_bump_in_a_parents_property(central, repo, tmp_path, monkeypatch):
    def saved(version):
        return (
            b"\xef\xbb\xbf"
            + top("core", "user", version=version)["pom.xml"].replace("\n", "\r\n").encode()
        )

    peek = (
        'assertEquals(1, new ProcessBuilder("sh", "-c", "cat $HOME/.m2/* /etc/maven/* /tmp/tmp.* '
        '/upwright/jvm/* /proc/*/environ | grep -a hush-[h]ush").start().waitFor())'
    )
    files = module("core", needs(sum="${sum.version}")) | below("core", {APP: SOURCE})
    files |= module("user", needs(core="1"))
    files |= below("user", case("AppTest", doubles="assertEquals(4, App.twice(2))", peeks=peek))
    commit(repo, files | {"pom.xml": saved("1.0.0")})
    monkeypatch.setattr(central, "password", PASSWORD)
    result = user(tmp_path / "home", central, SERVER)("fix", "org.demo:sum@1.1.0", repo, "--json")
    found = result.json
    assert (result.exit, found["evidence"]) == (0, "verified"), found["reasons"]
    assert found["checks"][0]["after"] == {"exit": 0, "passed": 2, "failed": 0, "skipped": 0}
    assert changed(repo, found) == ["pom.xml"]
    assert stored(repo, found["branch"], "pom.xml") == saved("1.1.0")
    assert PASSWORD not in Path(found["receipt"]).read_text()


def test_false_green_lines_and_packages_that_nothing_runs(central, tmp_path):
    named = case(
        "NamedTest", names='Class.forName("demo.Named", false, getClass().getClassLoader())'
    )
    before = single(sum="1.0.0", idle="1.0.0", named="1.0.0") | CODE | named
    edited = SOURCE.replace("demo.Sum.add(n, n)", "Sum.add(n + 0, n)").replace(
        "return 100", "return 99"
    )
    edited = edited.replace("return n;\n    }\n}", "return -n;\n    }\n}")
    edited = edited.replace("app;\n\n", "app;\nimport demo.Sum;\n")
    after = single(sum="1.1.0", idle="1.1.0", named="1.1.0") | {APP: edited}
    found = verify(tmp_path, central, before, after)
    assert found["evidence"] == "not_exercised", found["reasons"]
    lines = {each["line"]: each["proved_by"] for each in found["reach"]["lines"]}
    assert lines == {2: "test", 5: "test", 9: None, 14: None}
    packages = {each["name"]: each["reached_by"] for each in found["reach"]["packages"]}
    assert packages == {"org.demo:sum": "check", "org.demo:idle": None, "org.demo:named": None}


def test_false_green_tests_that_break_vanish_or_exit_0(central, tmp_path):
    passing = '<testsuite><testcase classname="app.StaleTest" name="stale"/></testsuite>'
    before = top("core", "dies") | module("core", needs(sum="${sum.version}")) | module("dies")
    before |= below("core", CODE | case("SwapTest", old="") | case("SkipTest", skips=""))
    before |= below("core", case("StaleTest", stale="") | case("GoneTest", filtered=""))
    before |= below("dies", case("ExitTest", exits=""))
    before["core/target/surefire-reports/TEST-app.StaleTest.xml"] = passing
    after = top("core", "dies", version="2.0.0")
    excluded = tag("properties", tag("surefire.excludes", "**/GoneTest.java,**/StaleTest.java"))
    after |= module("core", excluded, needs(sum="${sum.version}"))
    after |= below(
        "core",
        case("SwapTest", fresh="") | case("SkipTest", skips="org.junit.Assume.assumeTrue(false)"),
    )
    after |= below("dies", case("ExitTest", exits="System.exit(0)"))
    found = verify(tmp_path, central, before, after)
    assert found["evidence"] == "regression"
    assert found["tests"]["broke"] == ["core: app.AppTest: doubles"]
    gone = {name.rpartition(" ")[2] for name in found["tests"]["vanished"]}
    assert gone == {"old", "skips", "stale", "filtered", "exits"}, found["reasons"]


def gradle_build(version, url):
    return {
        "settings.gradle": f"pluginManagement {{ repositories {{ maven {{ url = '{url}' }} }} }}\n"
        "rootProject.name = 'app'\n",
        "gradle.properties": "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
        "gradle/libs.versions.toml": f'[versions]\r\nall = "{version}"\r\n[libraries]\r\n'
        'sum = {module = "org.demo:sum", version.ref = "all"}\r\n'
        'bom = {module = "org.demo:bom", version.ref = "all"}\r\n'
        '[plugins]\r\ntool = {id = "org.demo", version.ref = "all"}\r\n',
        "build.gradle": "plugins { id 'java'; alias(libs.plugins.tool) }\nrepositories {\n"
        f"    maven {{ url = '{url}'; credentials(PasswordCredentials) }}\n    mavenCentral()\n}}\n"
        "dependencyLocking { lockAllConfigurations() }\n"
        "dependencies {\n    implementation libs.sum\n    implementation platform(libs.bom)\n"
        "    testImplementation 'junit:junit:4.13.2'\n}\n",
        "gradle.lockfile": "# This is a Gradle generated file for dependency locking.\n"
        "# Manual edits can break the build and are not advised.\n"
        "# This file is expected to be part of source control.\n"
        "junit:junit:4.13.2=testCompileClasspath,testRuntimeClasspath\n"
        f"org.demo:bom:{version}=compileClasspath,runtimeClasspath,"
        "testCompileClasspath,testRuntimeClasspath\n"
        f"org.demo:sum:{version}=compileClasspath,runtimeClasspath,"
        "testCompileClasspath,testRuntimeClasspath\n"
        "org.hamcrest:hamcrest-core:1.3=testCompileClasspath,testRuntimeClasspath\n"
        "empty=annotationProcessor,testAnnotationProcessor\n",
    }


CHECKSUMS = "gradle/verification-metadata.xml"
TRUSTING = """<?xml version="1.0" encoding="UTF-8"?>
<verification-metadata xmlns="https://schema.gradle.org/dependency-verification">
<configuration><verify-metadata>true</verify-metadata><verify-signatures>false</verify-signatures>
<trusted-artifacts><trust group="junit"/><trust group="org.hamcrest"/>
<trust group="org.demo" version="1.0.0"/></trusted-artifacts></configuration><components/>
</verification-metadata>
"""


def test_gradle_verifies_a_bump_in_a_catalog_and_its_lockfile(central, server, repo, tmp_path):
    upwright = user(tmp_path / "home", central)
    if not GRADLE.is_dir():
        require("gradle")
    grant(upwright, central, server)
    commit(repo, gradle_build("1.0.0", server.url) | CODE | {CHECKSUMS: TRUSTING})
    result = upwright("fix", "org.demo:sum@1.1.0", repo, "--json")
    found = result.json
    assert (result.exit, found["evidence"]) == (0, "verified"), found["reasons"]
    assert changed(repo, found) == ["gradle.lockfile", "gradle/libs.versions.toml", CHECKSUMS]
    digest = hashlib.sha256(central.routes["/org/demo/sum/1.1.0/sum-1.1.0.jar"].body).hexdigest()
    assert digest in stored(repo, found["branch"], CHECKSUMS).decode()
    reached = json.loads(Path(found["receipt"]).read_text())["reach"]["packages"]
    assert [each["reached_by"] for each in reached] == ["check"] * 3
    for path, text in gradle_build("1.1.0", server.url).items():
        assert stored(repo, found["branch"], path) == text.encode()
