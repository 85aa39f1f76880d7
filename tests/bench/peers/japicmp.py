"""japicmp, which Maven brings into TOOLS on first use.

It compares the two jars alone. It also lists a member that only moved up to a superclass.
"""

import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

Pair = tuple[str, str, str]

PAIRS: list[Pair] = [
    ("net.lingala.zip4j:zip4j", "1.3.2", "2.11.1"),
    ("org.jsoup:jsoup", "1.11.3", "1.18.1"),
    ("org.yaml:snakeyaml", "1.26", "2.2"),
    ("com.zaxxer:HikariCP", "2.4.7", "5.1.0"),
    ("org.ow2.asm:asm", "5.2", "9.6"),
]
TOOL = "com.github.siom79.japicmp:japicmp:0.23.1:jar:jar-with-dependencies"
COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"


def project(package: str, old: str) -> dict[str, str]:
    group, artifact = package.split(":")
    own = "<groupId>app</groupId><artifactId>app</artifactId><version>1</version>"
    need = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{old}</version>"
    needs = f"<dependencies><dependency>{need}</dependency></dependencies>"
    return {"pom.xml": f"<project>{own}{needs}</project>"}


def jar(artifact: str, tools: Path) -> Path:
    """GROUP:NAME:VERSION, perhaps with :TYPE:CLASSIFIER."""
    parts = artifact.split(":")
    path = tools.resolve() / f"{'-'.join(parts[1:3] + parts[4:])}.jar"
    if not path.exists():
        tools.mkdir(parents=True, exist_ok=True)
        command = ["mvn", "-B", "-q", COPY, f"-Dartifact={artifact}", "-DoutputDirectory=."]
        subprocess.run(command, cwd=tools, check=True)
    return path


def jars(pair: Pair, tools: Path) -> list[Path]:
    return [jar(each, tools) for each in (TOOL, f"{pair[0]}:{pair[1]}", f"{pair[0]}:{pair[2]}")]


def prepare(pair: Pair, tools: Path, scratch: Path) -> None:
    jars(pair, tools)


def is_removed(element: ElementTree.Element) -> bool:
    return element.get("changeStatus") == "REMOVED"


def removals(pair: Pair, tools: Path, scratch: Path) -> list[str]:
    """Classes, fields, and methods of which no overload is left."""
    tool, old, new = jars(pair, tools)
    report = scratch / "report.xml"
    command: list[str | Path] = ["java", "-jar", tool, "-o", old, "-n", new, "-x", report]
    subprocess.run([*command, "--ignore-missing-classes"], check=True, stdout=subprocess.DEVNULL)
    names = []
    for each in ElementTree.parse(report).iterfind("classes/class"):
        owner = re.sub(r"\$", ".", each.attrib["fullyQualifiedName"])
        if is_removed(each):
            names.append(owner)
            continue
        members = [*each.iterfind("methods/method"), *each.iterfind("fields/field")]
        kept = {member.get("name") for member in members if not is_removed(member)}
        names += [f"{owner}.{m.get('name')}" for m in members if m.get("name") not in kept]
    return names
