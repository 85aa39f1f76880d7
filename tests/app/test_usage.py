"""What every command has in common."""

import pytest

from support.cli import write

COMMANDS = ["scan", "impact", "diff", "fix", "verify", "run", "doctor"]


def test_help_lists_the_commands_and_each_has_its_own(upwright):
    overview = upwright("--help")
    assert (overview.exit, upwright("--version").exit, upwright().exit) == (0, 0, 2)
    for command in COMMANDS:
        result = upwright(command, "--help")
        assert f"  {command} " in overview.out
        assert result.exit == 0
        assert result.out.startswith(f"usage: upwright {command} ")
        assert "--json" in result.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sacn"], "no command `sacn`"),
        (["scan", "--test", "x"], "unknown option --test"),
        (["scan", "a", "b"], "`b` is one argument too many"),
        (["scan", "nowhere"], "nowhere is not a folder"),
        (["scan", "--as-of", "soon"], "--as-of is `soon`"),
        (["scan", "--fail-on", "all"], "--fail-on is `all`"),
        (["impact"], "needs a package"),
        (["impact", "left-pad"], "no manifest or lockfile names left-pad"),
        (["fix", "left-pad"], "not in a git repository"),
        (["verify"], "needs --base"),
    ],
)
def test_a_mistake_gets_its_cause_and_a_hint(upwright, arguments, cause):
    result = upwright(*arguments, "--json")
    error, hint = result.err.splitlines()[-2:]
    assert (result.exit, error[:7], hint[:6]) == (2, "error: ", "hint: ")
    assert cause in error
    assert cause in result.json["error"]["message"]


def test_a_misspelt_setting_names_its_file_and_line(upwright, repo):
    write(repo, {"upwright.yml": "upgrades:\n  cooldown: 3\n"})
    result = upwright("scan", repo)
    assert result.exit == 2
    assert "upwright.yml" in result.err
    assert "line 2" in result.err


def test_doctor_says_what_works_and_how_to_mend_the_rest(upwright, registry, osv, tmp_path):
    result = upwright("doctor", "--json")
    checks = {each["name"]: each for each in result.json["checks"]}
    assert result.exit == 0
    assert checks["sandbox"]["ok"]
    assert checks["npm registry"]["detail"] == registry.url

    result = upwright("doctor", "--json", PATH=str(tmp_path))
    checks = {each["name"]: each for each in result.json["checks"]}
    assert not checks["npm"]["ok"]
    assert "install npm" in checks["npm"]["hint"]
    assert result.exit == (0 if checks["sandbox"]["ok"] else 1)
