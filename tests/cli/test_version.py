import tomllib

from tests.support.generated import ROOT


def test_it_prints_the_release(shell):
    release = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert shell("--version").strip() == f"mycelium {release}"
