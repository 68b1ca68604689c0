"""Lets a command that is told to stop clean up after itself."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_USUAL = (signal.SIG_DFL, signal.default_int_handler)
_AGAIN_SECONDS = 0.02
_first: list[Callable[[], object]] = []


@contextmanager
def stopping_cleanly(first: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Ctrl-C, `kill` or a closed terminal calls `first`, and then unwinds the block as Ctrl-C does.

    A signal that the program ignores, or has a handler of its own for, is left to it.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received = []

    def stop(number: int, _: Any) -> None:
        received.append(number)
        for call in _first:
            call()
        raise KeyboardInterrupt

    def again_if_lost(lost: Any) -> None:
        # A callback from compiled code, such as LLVM's, cannot pass an exception on.
        if received and lost.exc_type is KeyboardInterrupt:
            threading.Timer(_AGAIN_SECONDS, signal.raise_signal, received[:1]).start()
        else:
            report_lost(lost)

    report_lost, sys.unraisablehook = sys.unraisablehook, again_if_lost
    earlier = {number: signal.signal(number, stop) for number in _STOPS if signal.getsignal(number) in _USUAL}
    _first.append(first)
    try:
        yield
    finally:
        _first.remove(first)
        sys.unraisablehook = report_lost
        for number, handler in earlier.items():
            signal.signal(number, handler)
        if received and received[0] != signal.SIGINT:
            raise SystemExit(128 + received[0])
