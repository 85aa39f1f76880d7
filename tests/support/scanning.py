"""Reading the document that `upwright scan --json` prints."""

from base64 import b64encode
from datetime import UTC, datetime, timedelta
from typing import Any


def days_ago(days: float) -> str:
    return (datetime.now(UTC) - timedelta(days)).strftime("%Y-%m-%dT%H:%M:%SZ")


def basic(credential: str) -> str:
    return "Basic " + b64encode(credential.encode()).decode()


def targets(document: Any) -> dict[str, str]:
    """Where each package moves to, in a scan that has no gap."""
    assert document["gaps"] == []
    moves = (move for change in document["changes"] for move in change["packages"])
    return {move["name"]: move["to"] for move in moves}


def dependency(document: Any, name: str) -> Any:
    (found,) = (each for each in document["dependencies"] if each["name"] == name)
    return found


def held(document: Any, name: str) -> dict[str, str]:
    return {each["version"]: each["reason"] for each in dependency(document, name)["held"]}


def gaps(document: Any) -> str:
    return "\n".join(f"{gap['source']}: {gap['reason']}" for gap in document["gaps"])
