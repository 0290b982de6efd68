import re
import subprocess
import sys

from graphql import parse, validate

from mycelium import limits
from mycelium.resolvers.assembly import schema
from tests.support.generated import ROOT
from tests.support.servers import environment

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def test_the_readmes_example_runs_twice(server):
    [example] = blocks(ROOT / "README.md", "python")
    for _ in range(2):
        ran = subprocess.run([sys.executable, "-Pc", example], env=environment(url=server.url), capture_output=True)
        assert ran.stdout.decode().splitlines()[1:] == ["Send an idempotency key."], ran.stderr


def test_graphql_examples_are_valid():
    examples = [example for page in PAGES for example in blocks(page, "graphql")]
    assert examples
    assert [error for example in examples for error in validate(schema._schema, parse(example))] == []


def test_the_stated_limits_are_the_real_ones():
    table = (ROOT / "docs/api.md").read_text().partition("## Limits")[2]
    real = [f"{value:,}" for name, value in vars(limits).items() if name.isupper()]
    assert re.findall(r"\| ([\d,]+) \|", table) == real


def test_links_lead_somewhere():
    links = [
        page.parent / link for page in PAGES for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", page.read_text())
    ]
    assert [link for link in links if not link.exists()] == []
