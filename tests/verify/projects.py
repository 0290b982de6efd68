"""Small real projects to run tests in."""

import shutil
import subprocess
import sys

from mycelium.adapters.verify import bubblewrap

SANDBOXED = bubblewrap.why_unavailable() is None
UNITTEST = [sys.executable, "-m", "unittest"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
TOKEN = "ghp" + "_" + "a1B2" * 9


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def repository(root, files):
    write(root, files)
    git(root, "init", "-q")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Start")
    return root


def snapshot(root):
    """Every name and byte, git's own included."""
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def hide_bubblewrap(monkeypatch, folder):
    """Leave only git on the PATH."""
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder
