"""A developer's machine in a scratch folder: a home, a clone, and an environment that holds nothing else."""

import json
import os
import subprocess
import sys
from pathlib import Path

MYCELIUM = str(Path(sys.executable).with_name("mycelium"))


class Laptop:
    def __init__(self, folder):
        self.home = folder / "home"
        self.clone = folder / "shop"
        self.home.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "PATH": os.defpath, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        self.env["KF_RULE_CACHE_DIR"] = os.environ["KF_RULE_CACHE_DIR"]
        self.clone.mkdir()
        self.run("git", "init", "--initial-branch=main").check_returncode()
        self.run("git", "remote", "add", "origin", "git@git.example:acme/shop.git").check_returncode()

    def run(self, *command, input="", **env):
        return subprocess.run(
            command, cwd=self.clone, env=self.env | env, input=input, capture_output=True, text=True, timeout=200
        )

    def mycelium(self, *arguments, **env):
        return self.run(MYCELIUM, *arguments, **env)

    def log_in(self, url, key):
        save = "import sys; from mycelium.adapters.local import login; login.save(*sys.argv[1:])"
        self.run(sys.executable, "-c", save, url, key).check_returncode()

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def json(self, name):
        return json.loads((self.home / name).read_bytes())

    def files(self):
        """Everything in the home but the backups."""
        found = {str(path.relative_to(self.home)): path for path in self.home.rglob("*") if path.is_file()}
        return {name: path.read_bytes() for name, path in found.items() if "/backups/" not in name}
