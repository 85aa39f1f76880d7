"""`upwright impact` on Java and Kotlin. A line that ends in `//! RULE...` is a site of each."""

import json
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from support.cli import require, write
from support.impact import found, marked
from support.maven_repository import MavenRepository, names, needs, tag
from support.server import Response

# Each class with its two versions; `[[old|new]]` stands for what differs.
CLASSES = {
    "Base": "public class Base { [[public void inherited() {}|]] public void stays() {} }",
    "Item": """public class Item { [[public void gone() {}|]] public void kept() {}
        public static class Inner { [[public static int GONE;|]] } }""",
    "Orphan": "public class Orphan [[extends Base|]] {}",
    "Old": "[[public|]] class Old {}",
    "Mode": "public enum Mode { FAST [[, SLOW|]] }",
    "Level": "public enum Level { LOW [[|, HIGH]] }",
    "Event": """public sealed interface Event { record Up() implements Event {}
        [[|record Down() implements Event {}]] }""",
    "Token": """public class Token [[implements java.io.Serializable|]] {}""",
    "Maker": """public class Maker { public static Item of(int a) { return null; }
        public static Spare of(Item a) { return null; } }""",
    "Spare": "public class Spare { public void gone() {} }",
    "Box": "public class Box<T> { public T open() { return null; } }",
    "Listener": "public interface Listener { void on(Item item); }",
    "Plugin": "public interface Plugin { void start(); [[|void stop();]] }",
    "Frozen": "public [[|final]] class Frozen {}",
    "Shape": "public [[|abstract]] class Shape {}",
    "Tag": "public @interface Tag { [[int gone() default 0;|int needed();]] }",
    "Client": """public class Client extends Base {
        public Client() {} [[public Client(int size) {}|]]
        public [[|final]] int limit; [[public static void reset() {}|]]
        [[|{ limit = 0; }]]
        [[public|protected]] void shared() {}
        [[public void close() {}|]]
        [[|@Deprecated(since = "2")]] public void aged() {}
        public void send(String text [[|, int times]]) {}
        public void put(Item item) {} [[public void put(Mode mode) {}|]]
        public void log(String... parts) {} [[|public int log(int level) { return 0; }]]
        public void save() [[|throws java.io.IOException]] {}
        public void load() [[throws java.io.IOException|]] {}
        public [[String|Item]] name() { return null; }
        public java.util.List<Item> items() { return null; }
        public java.util.Map<String, Item> index() { return null; }
        public Box<Item> box() { return null; }
        public void listen(Listener listener) {}
        public void each(java.util.function.Consumer<? super Item> action) {}
        [[protected void hook() {}|]]
        public void resize([[int|long]] size) {}
        public [[|final]] void draw() {} }""",
}

JAVA = {
    "app/Main.java": """package app;
import lib.Client;
import lib.Item;
import lib.Mode;
import lib.Old; //! removed-export
import java.util.List;
import static lib.Client.reset; //! removed-member
@lib.Tag(gone = 1) //! removed-option required-option
class Main {
    Old old; //! removed-export
    private final Client client = new Client(3); //! removed-parameter
    void run(List<Item> items, Mode mode, Item[] array) {
        client.close(); //! removed-member
        client.inherited(); //! removed-member
        client.stays();
        client.shared(); //! removed-member
        lib.Base base = new lib.Orphan(); //! changed-type
        client.aged(); //! deprecated
        client.send("a"); //! required-parameter
        client.put(items.get(0));
        client.put(mode); //! rejected-argument
        client.log("a", "b");
        client.limit = 1; //! now-final
        client.save(); //! new-exception
        try { client.save(); } catch (Exception e) {}
        try { client.load(); } catch (java.io.IOException e) {} //! removed-exception
        String name = client.name(); //! changed-type
        var first = client.items().get(0);
        first.gone(); //! removed-member
        client.box().open().gone(); //! removed-member
        client.listen(item -> item.gone()); //! removed-member
        client.each(item -> item.gone()); //! removed-member
        items.stream().filter(i -> true).map(i -> i).forEach(i -> i.gone()); //! removed-member
        items.forEach(Item::gone); //! removed-member
        for (var entry : client.index().entrySet()) entry.getValue().gone(); //! removed-member
        array[0].gone(); //! removed-member
        int gone = lib.Item.Inner.GONE; //! removed-member
        switch (mode) { case SLOW: break; } //! removed-member
        if ((Object) name instanceof Item it) it.gone(); //! removed-member
        new lib.Shape(); //! not-constructible
        new lib.Plugin() { public void start() {} }; //! required-member
        new Own().close();
        new StringBuilder().append("client.close()");
    }
    static class Own { void close() {} }
}
""",
    "app/Sub.java": """package app;
import lib.*;
public class Sub extends Client {
    @Override protected void hook() {} //! removed-member
    @Override public void resize(int size) {} //! changed-override
    @Override public void draw() {} //! now-final
    @Override public void load() throws java.io.IOException {} //! changed-override
    public Item item() {
        shared();
        int close = 0;
        close(); //! removed-member
        return null;
    }
    class Cold extends Frozen {} //! now-final
    abstract class Half implements Plugin {}
}
""",
    "app/Neighbour.java": """package app;
class Neighbour {
    void run(Sub sub) {
        sub.item().gone(); //! removed-member
        sub.inherited(); //! removed-member
    }
}
""",
    "other/Far.kt": """package other
fun far() = app.Sub().item().gone() //! removed-member
""",
}

KOTLIN = {
    "app/Nulls.kt": """package app
fun look(index: lib.Index, key: String?) {
    index.first.kept() //! changed-type
    index.find("a").kept() //! changed-type
    index.find(key).kept() //! changed-type changed-parameter
}
""",
    "app/Main.kt": """package app

import lib.Command
import lib.Mode
import lib.Piece
import lib.Registry as Known
import lib.command
import lib.shout //! removed-export
import lib.whisper

class Mine : Command("mine", help = "") { //! removed-option
    private val other by lazy { Command("other") }

    override fun describe() = "" //! removed-member

    suspend fun go(piece: Piece, anything: Any) {
        main(arrayOf()) //! removed-member
        other.title //! removed-member
        other.level = 1 //! removed-member
        println(other.level)
        other.run(1, quiet = true) //! removed-option
        other.run(times = 1)
        other.grow(1)
        other.hidden() //! removed-member
        other.inside() //! removed-member
        other.aged(1) //! deprecated
        other.shout() //! removed-export
        other.whisper().gone() //! removed-member
        other.parts.first().gone() //! removed-member
        other.parts.forEach { it.gone() } //! removed-member
        load { part -> part.gone() } //! removed-member
        piece.let { it.gone() } //! removed-member
        piece.apply { gone() } //! removed-member
        piece.weigh() //! removed-member
        command("a") { hidden() } //! removed-member
        command { grow(1) }
        Command.create() //! removed-member
        println(Command.LIMIT)
        Known.gone() //! removed-member
        Known.kept()
        val hidden = hidden() //! removed-member
        println(Mode.SLOW) //! removed-member
        if (anything is Piece) anything.gone() //! removed-member
    }
}
""",
    "app/Wild.kt": """package app

import lib.*

fun measure(command: Command) = command.size //! removed-export
""",
    "app/Caller.java": """package app;
class Caller { void run(lib.Command command) {
    command.grow(1); //! required-parameter
} }
""",
}


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    require("javac")
    folder = tmp_path_factory.mktemp("classes")
    versions = []
    for side in (r"\1", r"\2"):
        files = {
            f"{name}.java": "package lib; " + re.sub(r"\[\[(.*?)\|(.*?)]]", side, text)
            for name, text in CLASSES.items()
        }
        command = ["javac", "-J-XX:TieredStopAtLevel=1", "-d", side[1], *files]
        subprocess.run(command, cwd=write(folder, files), check=True)
        built = folder / side[1]
        versions.append({str(f.relative_to(built)): f.read_bytes() for f in built.rglob("*.class")})
    versions[0]["lib/Removed.class"] = versions[0]["lib/Spare.class"]
    return versions


def kotlin_classes(name):
    with zipfile.ZipFile(Path(__file__).parent / "kotlin" / f"{name}.jar") as jar:
        return {each: jar.read(each) for each in jar.namelist()}


@pytest.fixture
def server():
    with MavenRepository() as repository:
        yield repository


@pytest.fixture
def impact(upwright, server, tmp_path):
    def run(files, body=None):
        write(upwright.home, server.settings())
        pom = tag("project", names("app", "1"), body or needs(lib="1"))
        sources = {f"src/main/java/{name}": text for name, text in files.items()}
        repo = write(tmp_path / "repo", {"pom.xml": pom} | sources)
        return upwright("impact", "org.demo:lib@2", repo, "--json").json

    return run


def publish(server, old, new, artifact="lib"):
    server.publish(artifact, "1", old)
    server.publish(artifact, "2", new)


def sites(document):
    return {(file.removeprefix("src/main/java/"), *rest) for file, *rest in found(document)}


def method(body, imports="import lib.*;"):
    return {"app/A.java": f"package app; {imports} class A {{ void a(Client c) {{ {body} }} }}"}


def saved_on_windows(text):
    return "\ufeff" + text.replace("    ", "\t").replace("\n", "\r\n")


@pytest.mark.parametrize("save", [str, saved_on_windows])
def test_java(server, impact, classes, save):
    publish(server, *classes)
    document = impact({name: save(text) for name, text in JAVA.items()})
    assert sites(document) == marked(JAVA)
    mark = next(each for each in document["sites"] if each["rule"] == "deprecated")
    assert '@Deprecated(since = \\"2\\")' in json.dumps(mark)


@pytest.mark.parametrize("save", [str, saved_on_windows])
def test_kotlin(server, impact, save):
    publish(server, kotlin_classes("old"), kotlin_classes("new"))
    document = impact({name: save(text) for name, text in KOTLIN.items()})
    assert sites(document) == marked(KOTLIN)
    assert "grow(count)" in json.dumps(document["sites"])
    assert "does not parse" not in json.dumps(document)


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        (method("c.stays(); System.out.println(c.items()); other.Util.take(c);"), "not_affected"),
        ({"app/A.java": "package app; import library.Client; class A {}"}, "not_applicable"),
        (method('Class.forName("lib.Client");'), "not_affected"),
        (method("other.Util.same(c).close();"), "inconclusive"),
        (method("c.index().values().stream().max(null).get().gone();"), "inconclusive"),
        (method("other.Util.mock(Item.class).gone();"), "inconclusive"),
        (method("c.stays(;"), "inconclusive"),
        (method("other.Util.make(Client::new);"), "inconclusive"),
        (method("int a = switch (Level.LOW) { case LOW -> 1; };"), "affected"),
        (method("int a = switch (Level.LOW) { case LOW -> 1; default -> 2; };"), "not_affected"),
        (method("switch (Level.LOW) { case LOW: break; }"), "not_affected"),
        (method("Event e = null; switch (e) { case Event.Up up -> {} }"), "affected"),
        ({"A.kt": "fun f(a: lib.Level) = when (a) { lib.Level.LOW -> 1 }"}, "affected"),
        ({"A.kt": "fun f(a: lib.Level) = when (a) { else -> 1 }"}, "not_affected"),
        (method("java.io.Serializable s = new Token();"), "inconclusive"),
        (method("Maker.of(c.hashCode()).gone();"), "inconclusive"),
        ({"beans.xml": '<bean class="lib.Removed"/>'}, "inconclusive"),
        ({"app.properties": "client=lib.Client\nmine=app.Removed"}, "not_affected"),
        ({"A.scala": "import lib.Client"}, "inconclusive"),
        ({"lib/A.java": "package lib; class A { Old old; }"}, "affected"),
        ({"A.java": "class A { lib\n  .Old old; }"}, "affected"),
    ],
)
def test_verdicts(server, impact, classes, files, verdict):
    publish(server, *classes)
    assert impact(files)["verdict"] == verdict


def test_a_damaged_class_is_inconclusive(server, impact, classes):
    old, new = classes
    publish(server, old, new | {"lib/Client.class": new["lib/Client.class"][:99]})
    assert "damaged" in str(impact(method("c.stays();"))["gaps"])


def test_a_damaged_installed_jar_is_inconclusive(server, impact, classes):
    publish(server, *classes)
    server.routes["/org/demo/lib/1/lib-1.jar"] = Response("<html>")
    assert "damaged" in str(impact(method("c.stays();"))["gaps"])


def test_a_dependency_that_cannot_be_had_is_inconclusive(server, impact, classes):
    server.publish("lib", "1", classes[0])
    server.publish("lib", "2", classes[0], needs(absent="1"))
    assert "org.demo:absent" in str(impact(method("c.stays();"))["gaps"])


def test_dependencies_move_unless_the_project_holds_them(server, impact, classes):
    publish(server, *classes, artifact="core")
    for version in "12":
        server.publish("lib", version, {"shell/Own.class": b""}, needs(core=version))
    assert impact(method("c.close();"))["verdict"] == "affected"
    assert impact(method("c.close();"), needs(lib="1", core="1"))["verdict"] == "not_applicable"


def test_a_dropped_dependency_is_lost_unless_another_brings_it(server, impact, classes):
    server.publish("core", "1", classes[0])
    server.publish("other", "1", {}, needs(core="1"))
    server.publish("lib", "1", {}, needs(core="1"))
    server.publish("lib", "2", {})
    assert ("app/A.java", 1, "removed-module") in sites(impact(method("")))
    assert impact(method(""), needs(lib="1", other="1"))["verdict"] == "not_affected"


def test_a_parent_moves_what_it_manages(server, impact, classes):
    publish(server, *classes, artifact="core")
    for version in "12":
        managed = tag("dependencyManagement", needs(core=version))
        server.publish("lib", version, {}, tag("packaging", "pom") + managed)
    body = tag("parent", names("lib", "1"), "<relativePath/>") + needs(core="")
    assert impact(method("c.close();"), body)["verdict"] == "affected"


def test_multiplatform_variant_in_an_aar(server, impact, classes):
    publish(server, *classes, artifact="inner")
    for version in "12":
        inner = server.routes[f"/org/demo/inner/{version}/inner-{version}.jar"].body
        server.publish("lib-android", version, {"classes.jar": inner}, tag("packaging", "aar"))
        stem = f"/org/demo/lib-android/{version}/lib-android-{version}"
        server.routes[f"{stem}.aar"] = server.routes.pop(f"{stem}.jar")
        server.publish("lib", version, {}, "<!-- do_not_remove: published-with-gradle-metadata -->")
        variant = {
            "attributes": {"org.jetbrains.kotlin.platform.type": "androidJvm"},
            "available-at": {"group": "org.demo", "module": "lib-android", "version": version},
        }
        module = Response(json.dumps({"variants": [variant]}))
        server.routes[f"/org/demo/lib/{version}/lib-{version}.module"] = module
    assert impact(method("c.close();"))["verdict"] == "affected"
