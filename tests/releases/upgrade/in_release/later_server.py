"""A plugin for the release's own tests. It gives them the server at `LATER_SERVER`, in place of the release's.

Only tests that use a server are run, and one that reaches inside it, as for its clock, is skipped.
"""

import json
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

_outcomes = {}


class _LaterServer:
    url = os.environ["LATER_SERVER"]

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        pytest.skip(f"It needs the server's `{name}`.")


@contextmanager
def _later_server(data_dir, **settings):
    if settings:
        pytest.skip("It needs a server with its own settings.")
    yield _LaterServer()


def pytest_plugin_registered(plugin):
    if hasattr(plugin, "threaded_server"):  # That is the release's conftest.py.
        plugin.threaded_server = _later_server


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if "server" in item.fixturenames]


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        _outcomes[report.nodeid] = report.outcome


def pytest_sessionfinish():
    Path(os.environ["OUTCOMES"]).write_text(json.dumps(_outcomes))
