"""`mycelium serve`: opens the host, and runs one worker in this process or supervises several child processes.

The application takes seconds to import, so this module leaves that to the processes that need it.
"""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from ctypes import c_bool
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import uvloop

from mycelium.app.host import Host, open_host
from mycelium.app.logs import configure_logging
from mycelium.common.errors import StartupError
from mycelium.common.settings import Settings
from mycelium.resolvers.execution import metrics

log = logging.getLogger(__name__)

_CANNOT_START = 3
_SLOW_IMPORTS = ("mycelium.app.worker_processes", "fastembed")


def serve(settings: Settings) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        if settings.workers == 1:
            with ThreadPoolExecutor(1) as meanwhile:  # Imports while the embedded database loads its files.
                for name in _SLOW_IMPORTS:
                    meanwhile.submit(import_module, name)
                host = stack.enter_context(open_host(settings))
            _work(host, c_bool())
        else:
            host = stack.enter_context(open_host(settings))
            with tempfile.TemporaryDirectory(prefix="mycelium-metrics-") as os.environ[metrics.SHARED_FOLDER]:
                _supervise(host)


def _work(host: Host, has_served: c_bool) -> None:
    from mycelium.app.worker_processes import work

    uvloop.run(work(host, has_served))


def _child(host: Host, has_served: c_bool) -> None:
    gc.set_threshold(50_000)  # As the command does: importing makes many objects and little garbage.
    configure_logging()
    try:
        with suppress(KeyboardInterrupt):
            _work(host, has_served)
    except StartupError as error:
        log.error("%s", error)
        sys.exit(_CANNOT_START)


def _supervise(host: Host) -> None:
    """Replace each worker that ends. One that cannot start stops the server only if no worker has ever served.

    Once one has, the settings are known to work, so the cause is likely to pass, as a database outage does.
    """
    context = multiprocessing.get_context("spawn")
    has_served = context.RawValue(c_bool)  # Shared memory with no lock, which a killed worker could leave held.

    def spawn() -> BaseProcess:
        child = context.Process(target=_child, args=(host, has_served))
        child.start()
        return child

    children = [spawn() for _ in range(host.settings.workers)]
    try:
        while True:
            wait([child.sentinel for child in children])
            for position, child in enumerate(children):
                if child.exitcode == _CANNOT_START and not has_served.value:
                    raise StartupError("A worker could not start; see above.")
                if child.exitcode is not None:
                    log.error("A worker ended (status %s). Starting another.", child.exitcode)
                    metrics.forget_worker(child.pid)
                    time.sleep(0.5)
                    children[position] = spawn()
    finally:
        host.socket.close()  # Refuse new connections at once, so that they go to another server.
        for child in children:
            child.terminate()
        for child in children:
            child.join()
