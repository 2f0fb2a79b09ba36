"""Loads cubins, and launches, times and compares kernels, through CUDA's driver."""

import ctypes
import statistics
from collections.abc import Sequence
from ctypes import byref, c_double, c_float, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from suite import Run

BUFFER_WORDS = 1 << 26
THREADS = 256
TIMED_LAUNCHES = 9
MAX_DYNAMIC_SHARED_ATTRIBUTE = 8
# The values of Content in support.cu.
CONTENTS = {"out": 0, "float": 1, "inout": 1, "half": 2, "double": 3, "index": 4}
OUTPUTS = ("out", "inout")


class DeviceError(Exception):
    pass


def scalar(text: str) -> Any:
    """Reads 7, 7l, 0.5 or 0.5d as an int, a long, a float or a double."""
    if text.endswith("l"):
        return c_int64(int(text[:-1]))
    if text.endswith("d"):
        return c_double(float(text[:-1]))
    return c_float(float(text)) if "." in text else c_int(int(text))


class Device:
    def __init__(self, support: Path) -> None:
        try:
            self.driver = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise DeviceError("this step needs a GPU and its driver") from error
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.create("cuDevicePrimaryCtxRetain", 0))
        self.buffers: dict[str, c_uint64] = {}
        self.modules: dict[Path, c_uint64] = {}
        self.support = support

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.driver, name)(*arguments):
            reason = ctypes.c_char_p()
            self.driver.cuGetErrorString(status, byref(reason))
            raise DeviceError(f"{name}: {(reason.value or b'unknown error').decode()}")

    def create(self, name: str, *arguments: Any) -> c_uint64:
        handle = c_uint64()
        self.call(name, byref(handle), *arguments)
        return handle

    def name(self) -> str:
        text = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", text, len(text), 0)
        return text.value.decode()

    def buffer(self, name: str) -> c_uint64:
        if name not in self.buffers:
            self.buffers[name] = self.create("cuMemAlloc_v2", c_size_t(4 * BUFFER_WORDS))
        return self.buffers[name]

    def function(self, cubin: Path, symbol: str) -> c_uint64:
        if cubin not in self.modules:
            self.modules[cubin] = self.create("cuModuleLoadData", cubin.read_bytes())
        return self.create("cuModuleGetFunction", self.modules[cubin], symbol.encode())

    def launch(self, function: c_uint64, shape: Sequence[int], values: Sequence[Any]) -> None:
        """`shape` is the grid, the block and the dynamic shared memory."""
        pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
        self.call("cuLaunchKernel", function, *shape, None, pointers, None)

    def on_each_word(self, symbol: str, *values: Any) -> None:
        shape = [BUFFER_WORDS // THREADS, 1, 1, THREADS, 1, 1, 0]
        self.launch(self.function(self.support, symbol), shape, values)

    def arguments(self, run: Run, copy: str) -> list[Any]:
        """Fills the buffers. Each `copy` has outputs of its own."""
        values = []
        for position, argument in enumerate(run.args):
            content, _, bound = argument.partition(":")
            if content not in CONTENTS:
                values.append(scalar(argument))
                continue
            words = self.buffer(f"{position} {copy if content in OUTPUTS else ''}")
            self.on_each_word(
                "fill", words, c_int(CONTENTS[content]), c_uint(int(bound or 1)), c_uint(position)
            )
            values.append(words)
        return values

    def start(self, run: Run, values: Sequence[Any]) -> None:
        function = self.function(self.support.parent / run.cubin, run.symbol)
        if run.shared:
            self.call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_ATTRIBUTE, run.shared)
        self.launch(function, [*run.grid, *run.block, run.shared], values)

    def microseconds(self, run: Run) -> float:
        """The median time of a launch. Launches queue, so none waits for Python."""
        values = self.arguments(run, "timed")
        events = [self.create("cuEventCreate", 0) for _ in range(TIMED_LAUNCHES + 1)]
        for _ in range(TIMED_LAUNCHES):
            self.start(run, values)
        for event in events:
            self.start(run, values)
            self.call("cuEventRecord", event, None)
        self.call("cuCtxSynchronize")
        times = []
        for before, after in zip(events, events[1:], strict=False):
            elapsed = c_float()
            self.call("cuEventElapsedTime", byref(elapsed), before, after)
            times.append(1000 * elapsed.value)
        return statistics.median(times)

    def count_unequal(self, run: Run, old: list[Any], new: list[Any], tolerance: float) -> int:
        total, count = self.buffer("count"), c_uint()
        self.call("cuMemsetD32_v2", total, 0, c_size_t(1))
        for argument, a, b in zip(run.args, old, new, strict=True):
            if argument in OUTPUTS:
                self.on_each_word("count_unequal", a, b, c_float(tolerance), total)
        self.call("cuMemcpyDtoH_v2", byref(count), total, c_size_t(4))
        return count.value

    def compare(self, faulty: Run, fixed: Run) -> str:
        """Says "equal", or why the two runs' results do not count as that."""
        old, new = self.arguments(faulty, "old"), self.arguments(fixed, "new")
        self.start(faulty, old)
        if not self.count_unequal(faulty, old, new, 0):
            return "wrote nothing"
        self.start(fixed, new)
        unequal = self.count_unequal(faulty, old, new, faulty.tolerance)
        return f"{unequal} words differ" if unequal else "equal"

    def profile(self, run: Run) -> None:
        values = self.arguments(run, "timed")
        self.call("cuCtxSynchronize")
        self.call("cuProfilerStart")
        self.start(run, values)
        self.call("cuCtxSynchronize")
        self.call("cuProfilerStop")
