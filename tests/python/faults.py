"""Servers whose OpenCL driver misbehaves on request. tests/faults/faults.cc lists the faults."""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from harness import BIN, PIXEL, Server, eventually


class FaultyServer(Server):
    """A server that starts with `faults` on."""

    def __init__(self, *faults, env=None, **flags):
        self._faults = tempfile.TemporaryDirectory()
        for fault in faults:
            self.turn_on(fault)
        preload = {
            "LD_PRELOAD": str(BIN / "libocula_faults.so"),
            "OCULA_FAULTS": self._faults.name,
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        super().__init__({**preload, **(env or {})}, **flags)

    def turn_on(self, fault):
        Path(self._faults.name, fault).touch()

    def turn_off(self, fault):
        Path(self._faults.name, fault).unlink(missing_ok=True)

    def strikes(self, fault):
        record = Path(self._faults.name, f"{fault}.strikes")
        return record.stat().st_size if record.exists() else 0

    @contextmanager
    def suffering(self, fault):
        self.turn_on(fault)
        try:
            yield
        finally:
            self.turn_off(fault)

    def queued(self):
        return self.metric("ocula_queue_depth")

    @contextmanager
    def stalled(self, client, pool):
        """Occupies the device with calls that cannot end yet, and leaves one more in its queue."""
        calls = []
        with self.suffering("hold"):
            while not self.queued():
                held = self.strikes("hold")
                calls.append(pool.submit(client.integral, PIXEL))
                eventually(lambda held=held: self.strikes("hold") > held or self._stays_queued())
            yield calls
        assert [call.result(60).sum[1, 1] for call in calls] == [7] * len(calls)

    def _stays_queued(self):
        """A call that a free thread is about to take does not."""
        if not self.queued():
            return False
        time.sleep(0.1)
        return self.queued() > 0

    def __exit__(self, *exception):
        with self._faults:
            super().__exit__(*exception)
