"""Runs git with a limit on its time and on how much of its output is read. Hooks import this module."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from threading import Thread


def run(
    arguments: Sequence[str], environment: Mapping[str, str], input: bytes, seconds: float | None, most_bytes: int
) -> subprocess.CompletedProcess[bytes]:
    """git is stopped once it has printed `most_bytes`, which counts as success. -1 is no limit."""
    reading, writing = os.pipe()
    printed: list[bytes] = []

    def read() -> None:
        with os.fdopen(reading, "rb") as pipe:  # Closing it ends git, at its next write.
            printed.append(pipe.read(most_bytes))

    reader = Thread(target=read, daemon=True)
    reader.start()
    try:
        ran = subprocess.run(
            ["git", *arguments], env=environment, input=input, stdout=writing, stderr=subprocess.PIPE, timeout=seconds
        )
    finally:
        os.close(writing)
    reader.join()
    [output] = printed
    return subprocess.CompletedProcess(ran.args, 0 if len(output) == most_bytes else ran.returncode, output, ran.stderr)
