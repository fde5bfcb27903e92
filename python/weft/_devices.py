"""Devices, and the queues that calls borrow on them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._errors import DeviceError

# DLPack's numbers.
_HOST_TYPES = (1, 3)
_CUDA_TYPES = (2, 13)


class Queue(NamedTuple):
    handle: _core.Queue
    device: str  # such as "cuda:0"
    stream: int
    asked_as: str  # such as "auto"

    def give_back(self) -> None:
        _idle[self.asked_as].append(self)


_idle: defaultdict[str, list[Queue]] = defaultdict(list)


def location(array: Any) -> str | None:
    """The GPU that holds an array, or None for the host."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    kind, number = array.__dlpack_device__()
    if kind not in _HOST_TYPES + _CUDA_TYPES:
        raise DeviceError(f"arrays must be on the host or a CUDA GPU, not DLPack's device {kind}")
    return f"cuda:{number}" if kind in _CUDA_TYPES else None


def take_queue(device: str | None, arrays: Iterable[Any]) -> Queue:
    """A queue that nothing else is using: on the named device, or else where the arrays are."""
    if device is None:
        holder = next(filter(None, map(location, arrays)), None)
        device = holder or os.environ.get("WEFT_DEVICE") or "cpu"
    try:
        return _idle[device].pop()
    except IndexError:
        return Queue(*_core.create_queue(device), device)


def devices() -> dict[str, str]:
    """The usable devices, as `device=` takes them, each with the name of its hardware."""
    return dict(_core.devices())


def release_memory() -> None:
    """Hands back the memory that Weft has freed and keeps for reuse."""
    for device in [device for device, queues in list(_idle.items()) if queues]:
        queue = take_queue(device, ())
        _core.trim(queue.handle)
        queue.give_back()


def compile_seconds() -> float:
    """The time that this thread has waited for devices to compile and load kernels."""
    return _core.compile_seconds()


def precompile(
    directory: str | os.PathLike[str] | None = None, architecture: int = 0, only: str | None = None
) -> int:
    """Compiles Weft's modules and every `Module` so far for NVIDIA GPUs, and returns their number.

    The defaults are the user's cache and this machine's GPU. `only` holds patterns for
    MODULE/KERNEL. With the directory in $WEFT_SITE_CACHE, a machine needs no NVRTC.
    """
    return _core.precompile(None if directory is None else os.fspath(directory), architecture, only)
