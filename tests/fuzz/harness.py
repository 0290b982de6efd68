"""Runs a fuzz target: on a few fixed inputs as a test or, with FUZZ_SECONDS, on new ones for that much CPU time.

    FUZZ_SECONDS=120 .venv/bin/pytest tests/fuzz -s

FUZZ_SEED repeats a run. Only such a run caps time and memory, so that no test depends on the machine's speed.
"""

import os
import random
import resource
import signal
import time
from contextlib import contextmanager, nullcontext

import psutil
import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

SECONDS = float(os.environ.get("FUZZ_SECONDS", 0))
SEED = int(os.environ.get("FUZZ_SEED", random.randrange(10**6) if SECONDS else 0))
INPUT_SECONDS = 5
INPUT_BYTES = 1_000_000_000
MARKS = [pytest.mark.timeout(0)] if SECONDS else []


class TooSlow(BaseException):
    """Not an `Exception`, which the code under test may catch."""


@contextmanager
def time_cap(seconds):
    def stop(*_):
        raise TooSlow(f"One input took more than {seconds} s of CPU.")

    former = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, former)


@contextmanager
def memory_cap():
    former = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + INPUT_BYTES, former[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, former)


def cpu_seconds(function, text, cap=INPUT_SECONDS):
    start = time.perf_counter(), time.thread_time()
    with time_cap(cap):
        function(text)
    # While the cap's timer runs, Linux may count CPU time in whole ticks.
    return min(time.perf_counter() - start[0], time.thread_time() - start[1])


def rounds():
    """Yield a seed for each round, until this process and its children have used up the time."""
    end, chance = sum(os.times()[:4]) + SECONDS, random.Random(SEED)
    while True:
        yield chance.getrandbits(32)
        if sum(os.times()[:4]) >= end:
            return


def fuzz(check, *strategies, examples):
    """Call `check` with inputs from the strategies: `examples` of them, as a test. The first that fails is printed."""
    inputs = 0

    def capped(values):
        nonlocal inputs
        inputs += 1
        try:
            with memory_cap() if SECONDS else nullcontext(), time_cap(INPUT_SECONDS if SECONDS else 0):
                check(*values)
        except TooSlow as error:
            raise AssertionError(error) from error

    # Shrinking a failure would go on for minutes after the time is up, and the inputs are short as they are.
    unchecked = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
    chosen = settings(unchecked, max_examples=examples * (5 if SECONDS else 1), phases=[Phase.generate])
    try:
        for each in rounds():
            seed(each)(chosen(given(st.tuples(*strategies))(lambda values: capped(values))))()
    finally:
        report(inputs)


def report(inputs):
    print(f"\n{inputs:,} inputs with FUZZ_SEED={SEED}")
