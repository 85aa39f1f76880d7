"""`diff`: all that changed, whatever the code uses."""

from support.cli import write
from support.projects import npm_project


def test_lists_each_difference_under_its_module(upgrade):
    both = {".": "./index.js", "./extra": "./extra.js"}
    upgrade.publish(
        {
            "package.json": {"exports": both},
            "index.js": "",
            "extra.js": "",
            "index.d.ts": """
                export class Client { get(url: string): void; put(): void; stays(): void }
                export function gone(): void;
                export function old(): void;""",
        },
        {
            "package.json": {"exports": {".": "./index.js"}},
            "index.js": "",
            "index.d.ts": """
                export class Client { get(url: string, how: string): void; stays(): void }
                export function added(): void;
                /** @deprecated */
                export function old(): void;""",
        },
    )
    write(upgrade.repo, npm_project({"lib": "1.0.0"}))
    result = upgrade.upwright("diff", "lib@2.0.0", upgrade.repo, "--json")
    found = {(each["module"], each["symbol"], each["rule"]) for each in result.json["differences"]}
    assert result.exit == 0
    assert found == {
        (".", "Client.get", "required-parameter"),
        (".", "Client.put", "removed-member"),
        (".", "gone", "removed-export"),
        (".", "old", "deprecated"),
        ("./extra", "./extra", "removed-module"),
    }
    assert "5 differences" in upgrade.upwright("diff", "lib@2.0.0", upgrade.repo).out
