"""Arrays of other libraries: where their elements are, and making more of their kind."""

from __future__ import annotations

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._devices import Queue, location
from ._errors import DeviceError

_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


class Memory(NamedTuple):
    """An array's elements, which stay where they are for as long as this lives."""

    address: int
    dtype: np.dtype[Any]
    size: int  # in bytes
    c_contiguous: bool
    writable: bool
    on_host: bool
    owner: object


def _is_c_contiguous(shape: list[int], strides: list[int]) -> bool:
    expected = 1
    for extent, stride in zip(reversed(shape), reversed(strides), strict=False):
        if extent > 1 and stride != expected:
            return 0 in shape
        expected *= extent
    return True


def memory_of(array: Any, queue: Queue) -> Memory:
    """Through DLPack, which also puts the queue behind the work that the array is waiting for."""
    if isinstance(array, np.ndarray):
        flags = array.flags
        whole = flags.c_contiguous and flags.aligned
        return Memory(
            array.ctypes.data, array.dtype, array.nbytes, whole, flags.writeable, True, array
        )
    holder = location(array)
    if holder and holder != queue.device:
        raise DeviceError(f"an array is on {holder}, but the work runs on {queue.device}")
    stream = queue.stream if holder else None
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # how the protocol says that a library predates versions
        capsule = array.__dlpack__(stream=stream)
    address, code, item_size, shape, strides, writable = _core.read_dlpack(capsule)
    dtype = np.dtype(f"{_DLPACK_KINDS.get(code, 'V')}{item_size}")
    size = item_size * math.prod(shape)
    contiguous = _is_c_contiguous(shape, strides)
    return Memory(address, dtype, size, contiguous, writable, not holder, capsule)


def library_of(array: Any) -> Any:
    """CuPy or PyTorch if the array is theirs, or else NumPy."""
    if not isinstance(array, np.ndarray):
        for name, kind in (("cupy", "ndarray"), ("torch", "Tensor")):
            if name in sys.modules and isinstance(array, getattr(sys.modules[name], kind)):
                return sys.modules[name]
    return np


def as_array(array: Any) -> Any:
    """An array of one of the three libraries, without a copy if it can be had."""
    if type(array) is np.ndarray:
        return array
    if library_of(array) is np:
        if location(array):
            raise TypeError(f"pass this {type(array).__name__} through cupy.from_dlpack first")
        return np.asarray(array)
    return array


def dtype_of(array: Any) -> np.dtype[Any]:
    dtype = array.dtype
    return dtype if isinstance(dtype, np.dtype) else np.dtype(str(dtype).removeprefix("torch."))


def by_columns(array: Any, dtype: np.dtype[Any], copy: bool = False) -> Any:
    """The array as that type, with each column in one piece."""
    if isinstance(array, np.ndarray):
        return array.astype(dtype, order="F", copy=copy or not array.flags.aligned)
    library = library_of(array)
    if library.__name__ == "torch":
        array = array.resolve_conj().resolve_neg().to(getattr(library, dtype.name), copy=copy)
        return array.t().contiguous().t()
    return array.astype(dtype, order="F", copy=copy)
