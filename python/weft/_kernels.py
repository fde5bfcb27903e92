"""Launching a compiled kernel on arrays."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Memory, memory_of
from ._devices import Queue, take_queue
from ._errors import InvalidValue


class Teams(NamedTuple):
    """A domain for WEFT_TEAMS: `teams` of `lanes` lanes, each team with its own scratch."""

    teams: int
    lanes: int
    scratch_bytes: int = 0


Domain = int | range | tuple[int | range, ...] | Teams


class _Parameter(NamedTuple):
    name: str
    spelling: str
    role: str  # "value", "pointer" or "result"
    kind: str
    size: int  # of the value, of the result or of what is pointed to, which is 0 for void
    offset: int
    read_only: bool

    @property
    def dtype(self) -> np.dtype[Any]:
        if self.kind == "L":
            return np.dtype([("value", float), ("index", np.int64)])
        return np.dtype(f"{self.kind}{self.size}")

    def refusal(self, given: object) -> str:
        return f"argument '{self.name}' is {self.spelling}, and was given {given}"

    def value(self, given: Any) -> bytes:
        if self.kind in "VL":
            packed = np.asarray(given).tobytes() if isinstance(given, np.void | bytes) else None
            if packed is None or len(packed) != self.size:
                raise TypeError(f"{self.refusal(repr(given))}: pass a record of {self.size} bytes")
            return packed
        accepted = {"b": "b", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc"}[self.kind]
        number = np.asarray(given)
        if number.ndim or number.dtype.kind not in accepted:
            raise TypeError(self.refusal(repr(given)))
        cast = number.astype(self.dtype)
        if self.kind in "iu" and int(cast) != int(number):
            raise OverflowError(self.refusal(given))
        return cast.tobytes()

    def array(self, given: Any, queue: Queue) -> Memory:
        if not hasattr(given, "__dlpack__"):
            raise TypeError(self.refusal(f"a {type(given).__name__}, which is no array"))
        memory = memory_of(given, queue)
        if self.kind in "VL":
            fits = not memory.dtype.hasobject and memory.size % max(self.size, 1) == 0
        else:
            fits = memory.dtype == self.dtype
        if not fits:
            raise TypeError(self.refusal(f"{memory.size} bytes of {memory.dtype}"))
        if not memory.c_contiguous:
            raise InvalidValue(self.refusal("an array that is not C-contiguous and aligned"))
        if not (memory.writable or self.read_only):
            raise InvalidValue(self.refusal("a read-only array"))
        return memory


def _domain(domain: Domain, cost: float) -> _core.Domain:
    if isinstance(domain, Teams):
        return (0, 0, 0), (1, 1, domain.teams), 0, domain.lanes, domain.scratch_bytes, cost
    axes = domain if isinstance(domain, tuple) else (domain,)
    spans = [axis if isinstance(axis, range) else range(operator.index(axis)) for axis in axes]
    if not 1 <= len(spans) <= 3 or any(span.step != 1 for span in spans):
        raise InvalidValue(f"a domain is 1 to 3 counts or ranges of step 1, not {domain}")
    spans = [range(1)] * (3 - len(spans)) + spans
    return tuple(s.start for s in spans), tuple(s.stop for s in spans), len(axes), 0, 0, cost


class Kernel:
    """A kernel of a `Module`. Call it with a domain, and then all its arguments but the results."""

    def __init__(self, name: str, entry: int, size: int, parameters: list[_core.Parameter]) -> None:
        self.name = name
        self._entry, self._size = entry, size
        described = [_Parameter(*parameter) for parameter in parameters]
        self._inputs = [p for p in described if p.role != "result"]
        self._results = [p for p in described if p.role == "result"]

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(f'{p.spelling} {p.name}' for p in self._inputs)})"

    def __call__(
        self, domain: Domain, *arguments: Any, device: str | None = None, cost: float = 1
    ) -> Any:
        """Runs the kernel and waits. Returns None, its one reduction, or a tuple of them.

        The device is chosen as in `weft.solve`. Host arrays are copied to a GPU and back.
        `cost` is the work of one item, in multiply-adds.
        """
        if len(arguments) != len(self._inputs):
            raise TypeError(f"{self!r} was given {len(arguments)} arguments after its domain")
        queue = take_queue(device, arguments)
        try:
            results = self._launch(queue, _domain(domain, cost), arguments)
        finally:
            queue.give_back()
        return results[0] if len(results) == 1 else results or None

    def _launch(
        self, queue: Queue, domain: _core.Domain, arguments: tuple[Any, ...]
    ) -> tuple[Any, ...]:
        block = bytearray(self._size)
        held = []
        to_copy: dict[tuple[int, int], bool] = {}

        def put(parameter: _Parameter, packed: bytes) -> None:
            block[parameter.offset : parameter.offset + len(packed)] = packed

        for parameter, given in zip(self._inputs, arguments, strict=True):
            if parameter.role == "value":
                put(parameter, parameter.value(given))
            elif given is not None:
                memory = parameter.array(given, queue)
                held.append(memory)
                put(parameter, np.uintp(memory.address if memory.size else 0).tobytes())
                if memory.on_host and memory.size and queue.device != "cpu":
                    span = (memory.address, memory.size)
                    to_copy[span] = to_copy.get(span, False) or not parameter.read_only
        results = [np.empty(1, parameter.dtype) for parameter in self._results]
        for parameter, result in zip(self._results, results, strict=True):
            put(parameter, np.uintp(result.ctypes.data).tobytes())
        host_arrays = [(*span, written) for span, written in to_copy.items()]
        _core.launch(queue.handle, self._entry, domain, bytes(block), host_arrays)
        return tuple(result.item() for result in results)
