import re

from graphql import parse, validate

from mycelium import limits
from mycelium.resolvers.assembly import schema
from tests.support.generated import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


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


def test_every_code_of_a_receipt_is_listed():
    sources = [file.read_text() for file in (*ROOT.glob("src/mycelium/*/*.py"), *ROOT.glob("src/mycelium/org/*/*.py"))]
    codes = {code for source in sources for code in re.findall(r'(?:code=|[pP]roblem\()"([A-Z_]+)"', source)}
    table = (ROOT / "docs/api.md").read_text().partition("| A receipt's code")[2].partition("\n\n")[0]
    assert codes - {"UNAUTHENTICATED"} == set(re.findall(r"`([A-Z_]+)`", table))
