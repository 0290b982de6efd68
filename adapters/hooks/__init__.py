"""`mycelium-hook`: brings memory and messages into a coding client's run, and never holds its user up."""

import sys


def main() -> None:
    """Exits 0 whatever happens, because clients take 2 for a refusal of the prompt. Only waking an agent exits 2."""
    from mycelium.adapters.hooks.watchdog import Watchdog

    watchdog = Watchdog()
    try:
        from mycelium.adapters.hooks.dispatch import dispatch

        dispatch(sys.argv[1:], watchdog)
    finally:
        watchdog.exit()
