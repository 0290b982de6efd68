"""The committed files that are made from the code. `make generate` runs this module."""

from itertools import groupby
from pathlib import Path

from mycelium.app import application  # noqa: F401 (importing the server registers every query)
from mycelium.graph.cypher import CATALOGUE
from mycelium.resolvers.assembly import schema
from mycelium.settings import Settings

ROOT = Path(__file__).parents[2]
NOTE = "<!-- Made by `make generate`. Do not edit. -->"


def cypher():
    lines = [
        NOTE,
        "# Cypher catalogue\n",
        "Every query that the server can send. A **read** is sent as it stands, read-only. A write is one query made "
        "of **guards**, which recheck what the decision assumed, and then **steps**. `$scopes` is what the viewer "
        "may see. [Architecture](architecture.md) explains both.",
    ]
    product = sorted(name for name in CATALOGUE if not name.startswith("test"))
    for subject, names in groupby(product, lambda name: name.partition(".")[0]):
        lines.append(f"\n## {subject}")
        for query in map(CATALOGUE.get, names):
            lines.append(f"\n`{query.name}` ({type(query).__name__.lower()})\n```cypher\n{query.text}\n```")
    return "\n".join(lines) + "\n"


def settings():
    lines = [
        NOTE,
        "# Settings\n",
        "The server reads these from the environment. A flag of `mycelium serve` wins over its variable.\n",
        "| Variable | Default | Meaning |\n|---|---|---|",
    ]
    for name, field in Settings.model_fields.items():
        default = "the user's folder for it" if field.default_factory else f"`{field.default}`"
        lines.append(
            f"| `MYCELIUM_{name.upper()}` | {'none' if field.default is None else default} | {field.description} |"
        )
    return "\n".join(lines) + "\n"


GENERATED = {
    "schema/schema.graphql": lambda: schema.as_str() + "\n",
    "docs/cypher.md": cypher,
    "docs/settings.md": settings,
}

if __name__ == "__main__":
    for path, make in GENERATED.items():
        (ROOT / path).write_text(make())
