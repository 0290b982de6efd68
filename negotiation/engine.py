"""The door to NegMAS."""

import importlib
import threading
import warnings
from functools import cache
from types import ModuleType

_LOCK = threading.Lock()


@cache
def negmas(module: str) -> ModuleType:
    """Import a part of NegMAS on first use: it takes most of a second, which other commands should not pay."""
    with _LOCK, warnings.catch_warnings():
        # A dependency of NegMAS warns as it is compiled, which is fatal where warnings are errors.
        warnings.filterwarnings("ignore", message=".*invalid escape sequence")
        return importlib.import_module(f"negmas.{module}")
