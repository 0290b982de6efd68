"""The command of a light install. Commands import the server before they act, so a refusal changes nothing."""

import sys

from mycelium import cli


def main() -> None:
    try:
        cli.main()
    except ModuleNotFoundError as missing:
        sys.exit(
            f"mycelium: This command needs the server, which this light install leaves out (no {missing.name}). "
            "Install the full package in its place. In a clone of Mycelium, run `uv tool install --reinstall .` "
            "or `pip install .`"
        )


if __name__ == "__main__":
    main()
