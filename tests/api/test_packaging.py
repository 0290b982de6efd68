"""What the two pyproject.toml files say of the tree. `.ci/package` installs both packages for real."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
from packaging.utils import canonicalize_name

from mycelium.adapters.local import symbols
from tests.support.generated import ROOT

FULL, LIGHT = (tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["tool"] for folder in (".", "light"))
SERVER_COMMANDS = {f"mycelium.cli.{name}" for name in ("server", "database", "evaluate", "local")}


def test_each_top_level_folder_has_its_link_and_its_ban():
    folders = {marker.parent.name for marker in ROOT.glob("*/__init__.py")}
    assert {path.name for path in (ROOT / "src/mycelium").iterdir() if path.is_symlink()} == folders
    assert set(FULL["hatch"]["build"]["exclude"]) == {f"/src/mycelium/{folder}" for folder in folders}
    assert set(FULL["ruff"]["lint"]["flake8-tidy-imports"]["banned-api"]) == folders


def test_the_light_package_has_all_that_clients_import_and_requires_no_more():
    graph = grimp.build_graph("mycelium", include_external_packages=True, cache_dir=None)
    paths = LIGHT["hatch"]["build"]["targets"]["wheel"]["force-include"].values()
    parts = {re.sub(r"\.py$", "", path).replace("/", ".") for path in paths}
    shipped = {"mycelium"} | {module for module in graph.modules if ".".join(module.split(".")[:2]) in parts}
    imported = {
        name for module in shipped - SERVER_COMMANDS for name in graph.find_modules_directly_imported_by(module)
    }
    imported |= {grammar.package for grammar in symbols._GRAMMARS}  # Imported by name, when first needed.
    imported.add("sniffio")  # For httpcore, as pyproject.toml explains.
    outside = imported - shipped - sys.stdlib_module_names
    assert [name for name in outside if name.startswith("mycelium.")] == []
    providers = packages_distributions()
    needed = {canonicalize_name(provider) for name in outside for provider in providers[name]}
    assert needed == set(LIGHT["hatch"]["metadata"]["hooks"]["custom"]["needs"])


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches `(?:ab)*+` wrongly. `(?>(?:ab)*)` means the same."""
    possessive = re.compile(r"""\br[fb]?['"].*(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+""")
    sources = [path for folder in (ROOT / "src/mycelium").iterdir() for path in folder.resolve().rglob("*.py")]
    assert any(path.name == "hosts.py" for path in sources)
    assert [line for path in sources for line in path.read_text("utf-8").splitlines() if possessive.search(line)] == []
