"""Playwright waits for a missing element, but gives up at once if a locator finds several.

A page's queries answer in any order, so for a moment it can show both the old and the new state of one thing.
"""

import asyncio
import inspect
from functools import wraps

from playwright.async_api import Error, Locator, LocatorAssertions

_RETRIES, _PAUSE = 100, 0.2


def _until_unique(method):
    @wraps(method)
    async def patient(*arguments, **options):
        __tracebackhide__ = True
        for _ in range(_RETRIES):
            try:
                return await method(*arguments, **options)
            except (Error, AssertionError) as error:
                if "strict mode violation" not in str(error):
                    raise
            await asyncio.sleep(_PAUSE)
        return await method(*arguments, **options)

    return patient


def wait_for_unique_elements():
    for kind in (Locator, LocatorAssertions):
        for name, method in inspect.getmembers(kind, inspect.iscoroutinefunction):
            setattr(kind, name, _until_unique(method))
