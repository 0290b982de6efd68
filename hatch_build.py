"""Puts the console into wheels and source distributions."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Console(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # There, `make setup` builds it in place.
            subprocess.run([sys.executable, Path(self.root, "console/bundle.py")], check=True)
