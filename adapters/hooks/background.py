"""Starts a process that outlives the hook."""

import os
import sys


def start(module: str, *arguments: str, stdin: int | None = None) -> None:
    # It must not inherit the hook's output: the coding client waits until that is closed.
    silence = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in range(3)]
    actions = silence if stdin is None else [*silence, (os.POSIX_SPAWN_DUP2, stdin, 0)]
    command = [sys.executable, "-P", "-m", module, *arguments]
    os.posix_spawn(sys.executable, command, os.environ, file_actions=actions, setsid=True)
