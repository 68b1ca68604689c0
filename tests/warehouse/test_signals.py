import ctypes
import signal
import time

import pytest

from markerhouse.warehouse.signals import stopping_cleanly


def test_ctrl_c_within_a_callback_from_compiled_code_is_not_lost():
    with pytest.raises(KeyboardInterrupt), stopping_cleanly():
        ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
        for _ in range(200):
            time.sleep(0.01)
