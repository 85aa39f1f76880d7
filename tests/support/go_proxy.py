"""A Go module proxy on loopback."""

import io
import re
import zipfile
from collections.abc import Mapping

from support.scanning import days_ago
from support.server import Response, Server


def escaped(path: str) -> str:
    return re.sub("[A-Z]", lambda match: "!" + match[0].lower(), f"/{path}")


class GoProxy(Server):
    def publish(
        self,
        path: str,
        *versions: str,
        mod: str = "go 1.16\n",
        days: float = 100,
        module: str | None = None,
        files: Mapping[str, str] | None = None,
    ) -> None:
        """`mod` is what follows the module's name in its go.mod."""
        base = escaped(path)
        listed = self.routes.get(f"{base}/@v/list")
        earlier = str(listed.body) if isinstance(listed, Response) else ""
        self.routes[f"{base}/@v/list"] = Response("".join(f"{v}\n" for v in versions) + earlier)
        for version in versions:
            info = Response.json({"Version": version, "Time": days_ago(days)})
            self.routes[f"{base}/@v/{version}.info"] = self.routes[f"{base}/@latest"] = info
            rest = "\n" if version.endswith("+incompatible") else f" {mod}"
            if not rest.startswith(" //"):
                rest = "\n" + rest
            text = f"module {module or path}{rest}"
            self.routes[f"{base}/@v/{version}.mod"] = Response(text)
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w") as opened:
                for name, content in {"go.mod": text, **(files or {})}.items():
                    opened.writestr(f"{path}@{version}/{name}", content)
            self.routes[f"{base}/@v/{version}.zip"] = Response(archive.getvalue())
