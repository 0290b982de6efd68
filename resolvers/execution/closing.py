"""Closing the coroutines that a stopped operation leaves behind.

The library wraps each pending field in further coroutines. When a caller hangs up or a sibling fails, it cancels the
outermost, and those inside that have not started are dropped.
"""

import asyncio
from collections.abc import Awaitable
from inspect import CORO_CREATED, getcoroutinestate
from types import CoroutineType
from typing import Any, TypeGuard

from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext


class ClosingExecutor(StrawberryGraphQLCoreExecutionContext):
    def execute_operation(self, serially: bool | None = None) -> Any:
        """The library asks `is_awaitable` about each coroutine before it wraps it, so that is where they are noted."""
        made: list[Any] = []
        self._made, is_awaitable = made, self.is_awaitable

        def noting(value: Any) -> TypeGuard[Awaitable[Any]]:
            if type(value) is CoroutineType:
                made.append(value)
                return True
            return is_awaitable(value)

        self.is_awaitable = noting
        result = super().execute_operation(serially)
        return self._closing_after(result) if is_awaitable(result) else result

    def complete_list_item_value(self, item: Any, results: list[Any], *details: Any) -> bool:
        """The one wrapper that it does not ask about."""
        if pending := super().complete_list_item_value(item, results, *details):
            self._made.append(results[-1])
        return pending

    async def _closing_after(self, result: Awaitable[Any]) -> Any:
        try:
            return await result
        finally:
            self._close()

    def _close(self, _: object = None) -> None:
        if running := [future for future in self.background_futures if not future.done()]:
            asyncio.gather(*running, return_exceptions=True).add_done_callback(self._close)  # They may yet start some.
            return
        for coroutine in self._made:
            if getcoroutinestate(coroutine) == CORO_CREATED:
                coroutine.close()
        self._made.clear()
