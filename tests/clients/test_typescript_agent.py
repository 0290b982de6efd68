"""The TypeScript agent in docs/agents.md, as printed, against a real server."""

import shutil
import subprocess
from pathlib import Path

from tests.cli.shell import check_librarian, examples

PACKAGES = ["graphql@16.15.0", "graphql-ws@6.4.3", "tsx@4.23.16", "ws@8.23.4"]
# Git ignores it by its name, and npm leaves alone what starts with a dot.
INSTALLED = Path(__file__).parent / "node_modules/.typescript-agent"


def installed():
    marker = INSTALLED / "installed"
    if not marker.exists() or marker.read_text().split() != PACKAGES:
        INSTALLED.mkdir(parents=True, exist_ok=True)
        quiet = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run(["npm", "install", "--prefix", INSTALLED, *quiet, *PACKAGES], check=True)
        marker.write_text(" ".join(PACKAGES))
    return INSTALLED / "node_modules"


async def test_the_typescript_agent_answers(co, tmp_path):
    [example] = examples("docs/agents.md", "typescript")
    (tmp_path / "node_modules").symlink_to(installed())
    (tmp_path / "librarian.mts").write_text(example)
    await check_librarian(co, tmp_path, shutil.which("node"), "--import", "tsx", "librarian.mts")
