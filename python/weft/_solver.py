"""Solving A x = b."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import Memory, as_array, by_columns, dtype_of, library_of, memory_of
from ._devices import Queue, take_queue
from ._errors import InvalidValue, NotConverged

Option = Any  # a word, a number, a truth value, or an array for those in _VECTORS
Callback = Callable[[int, int, float], object]

# In the order of weft_scalar.
_SCALARS = {np.dtype(code): number for number, code in enumerate(("f8", "f4", "c16", "c8"))}

_VECTORS = {
    "coordinates": "for elasticity: a row for each node, which gives the rigid-body modes",
    "near_null_space": "columns that the matrix nearly annihilates, for multigrid",
    "null_space": "columns that a singular matrix annihilates",
}


@dataclass(frozen=True)
class Report:
    """How the solve of one column ended."""

    ending: str  # "converged", "iteration limit" and so on
    iterations: int
    residual: float  # ||b - A x|| / ||b||, recomputed from x
    backward_error: float
    options: dict[str, str] = field(repr=False)  # which replay the choices that were made
    history: NDArray[np.float64] = field(repr=False, compare=False)  # the residual at each step


class _Csr(NamedTuple):
    shape: tuple[int, int]
    offsets: Any
    columns: Any
    values: Any


def options() -> dict[str, str]:
    """The keyword options of `solve` and `Solver`, each with a line on what it means."""
    table = _core.default_options()
    named = {name.replace("-", "_"): text for name, _, text in table if name != "warm-start"}
    return named | _VECTORS


def _as_csr(matrix: Any) -> _Csr:
    if hasattr(matrix, "tocsr") and len(matrix.shape) == 2:
        csr = matrix.tocsr()
        count = csr.nnz
        return _Csr(csr.shape, csr.indptr, csr.indices[:count], csr.data[:count])
    if hasattr(matrix, "to_sparse_csr") and len(matrix.shape) == 2:
        csr = matrix.to_sparse_csr()
        return _Csr(tuple(csr.shape), csr.crow_indices(), csr.col_indices(), csr.values())
    raise TypeError(
        f"A must be a 2D sparse matrix of SciPy, CuPy or PyTorch, not {type(matrix).__name__}"
    )


@cache
def _working_type(*dtypes: np.dtype[Any]) -> np.dtype[Any]:
    dtype = np.result_type(*dtypes)
    dtype = np.dtype(float) if dtype.kind in "biu" else np.promote_types(dtype, np.float32)
    if dtype not in _SCALARS:
        raise TypeError(f"Weft solves in float32, float64, complex64 or complex128, not {dtype}")
    return dtype


def _converted(array: Any, name: str, dtype: np.dtype[Any], copy: bool = False) -> Any:
    given = dtype_of(array)
    if given != dtype and not np.can_cast(given, dtype, "same_kind"):
        raise TypeError(f"{name} is {given}, but the solver works in {dtype}")
    return by_columns(array, dtype, copy)


def _indices(array: Any, queue: Queue) -> Memory:
    dtype = dtype_of(array)
    if dtype.kind != "i":
        raise TypeError(f"the indices of A are {dtype}, and must be signed integers")
    return memory_of(by_columns(array, dtype if dtype.isnative else dtype.newbyteorder("=")), queue)


class _System:
    """A matrix and its solver on a queue. A `lasting` one keeps no hold on the caller's arrays."""

    def __init__(
        self,
        queue: Queue,
        csr: _Csr,
        dtype: np.dtype[Any],
        given: dict[str, Option],
        lasting: bool,
        warm_start: bool,
    ) -> None:
        self.queue, self.dtype, self.rows, self.warm_start = queue, dtype, csr.shape[0], warm_start
        if len(csr.offsets) != self.rows + 1 or len(csr.columns) != len(csr.values):
            raise InvalidValue("the lengths of the arrays of A do not fit together")
        if "warm_start" in given:
            raise InvalidValue("give the first guess as x0, in place of warm_start")
        offsets, columns = _indices(csr.offsets, queue), _indices(csr.columns, queue)
        values = memory_of(_converted(csr.values, "A", dtype), queue)
        self.borrowed = [] if lasting else [offsets, columns, values]
        entries = (
            *(self.rows, csr.shape[1], len(csr.values), _SCALARS[dtype]),
            *(offsets.address, offsets.dtype.itemsize, columns.address, columns.dtype.itemsize),
            values.address,
        )
        named = {name.replace("_", "-"): self.option(name, value) for name, value in given.items()}
        self.handle = _core.create(queue.handle, entries, named, not lasting, warm_start)

    def option(self, name: str, value: Option) -> str | _core.Vector:
        if name not in _VECTORS:
            return str(value).lower()
        array = as_array(value)
        if array.ndim not in (1, 2):
            raise InvalidValue(f"{name} has the shape {tuple(array.shape)}, and is no table")
        dtype = np.dtype(float) if name == "coordinates" else self.dtype
        self.borrowed.append(memory_of(_converted(array, name, dtype, copy=True), self.queue))
        columns = array.shape[1] if array.ndim == 2 else 1
        return self.borrowed[-1].address, _SCALARS[dtype], array.shape[0], columns

    def vector(self, array: Any, name: str, copy: bool = False) -> Any:
        if array.ndim not in (1, 2) or array.shape[0] != self.rows:
            shape = tuple(array.shape)
            raise InvalidValue(f"{name} has the shape {shape}, but A has {self.rows} rows")
        return _converted(array, name, self.dtype, copy)

    def run(self, function: Callable[..., None], given: Any, result: Any, *more: object) -> None:
        shape = (_SCALARS[self.dtype], self.rows, given.shape[1] if given.ndim == 2 else 1)
        source, target = memory_of(given, self.queue), memory_of(result, self.queue)
        function(self.handle, (source.address, *shape), (target.address, *shape), *more)

    def solve(self, b: Any, x0: Any, callback: Callback | None) -> Any:
        b = self.vector(b, "b")
        if x0 is None:
            library = library_of(b)
            x = library.zeros_like(b) if self.warm_start else library.empty_like(b)
        else:
            x = self.vector(as_array(x0), "x0", copy=True)
            if x.shape != b.shape:
                raise InvalidValue(f"x0 has the shape {tuple(x.shape)}, and b {tuple(b.shape)}")
        try:
            self.run(_core.solve, b, x, callback)
        except NotConverged as error:
            error.x, error.reports = x, self.reports()
            raise
        return x

    def reports(self) -> list[Report]:
        defaults = _core.default_options()
        reports = []
        for ending, iterations, residual, backward, chosen, history in _core.reports(self.handle):
            made = {
                row[0].replace("-", "_"): row[1]
                for row in chosen
                if row not in defaults and row[0] != "warm-start"
            }
            steps = np.frombuffer(history)
            reports.append(Report(ending, iterations, residual, backward, made, steps))
        return reports


def solve(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    device: str | None = None,
    callback: Callback | None = None,
    **options: Option,
) -> Any:
    """Returns x with A x = b, as an array of b's kind. b may have several columns.

    It runs on `device`, or else on the GPU that holds A or b, or else on $WEFT_DEVICE or the CPU.
    `callback(column, iteration, residual)` hears of each step. `weft.options()` lists the options.
    Raises `NotConverged`, which holds the best x, if the tolerance is not met.
    """
    csr, b = _as_csr(A), as_array(b)
    dtype = _working_type(dtype_of(csr.values), dtype_of(b))
    queue = take_queue(device, (csr.values, b))
    system = _System(queue, csr, dtype, options, lasting=False, warm_start=x0 is not None)
    try:
        return system.solve(b, x0, callback)
    finally:
        del system.handle  # before another thread can take its queue
        queue.give_back()


class Solver:
    """The set-up for one matrix, which it copies, for many solves and for new values.

    It works in `dtype`, or else in A's. The other arguments are those of `solve`. As `M=` in
    SciPy's or CuPy's solvers it applies its preconditioner. It is for one thread at a time.
    """

    def __init__(
        self,
        A: Any,
        *,
        dtype: DTypeLike | None = None,
        device: str | None = None,
        **options: Option,
    ) -> None:
        csr = _as_csr(A)
        queue = take_queue(device, (csr.values,))
        self.shape = csr.shape
        self.dtype = _working_type(dtype_of(csr.values) if dtype is None else np.dtype(dtype))
        self.device = queue.device
        self._system = _System(queue, csr, self.dtype, options, lasting=True, warm_start=True)
        self._pattern = [by_columns(a, dtype_of(a), copy=True) for a in (csr.offsets, csr.columns)]

    def solve(self, b: Any, x0: Any = None, *, callback: Callback | None = None) -> Any:
        """Returns x with A x = b, as `weft.solve` does."""
        return self._system.solve(as_array(b), x0, callback)

    def update(self, new: Any) -> None:
        """Takes a matrix with the same pattern, or its values in the order of `A.tocsr().data`."""
        if len(getattr(new, "shape", ())) == 2:
            csr = _as_csr(new)
            if csr.shape != self.shape or not all(
                len(old) == len(now) and bool((old == now).all())
                for old, now in zip(self._pattern, (csr.offsets, csr.columns), strict=True)
            ):
                raise InvalidValue("the pattern or its order has changed: make a new Solver")
            new = csr.values
        new = as_array(new)
        count = len(self._pattern[1])
        if new.shape != (count,):
            raise InvalidValue(f"the values have the shape {tuple(new.shape)}, not ({count},)")
        values = memory_of(_converted(new, "the array of values", self.dtype), self._system.queue)
        _core.update(self._system.handle, values.address)

    def matvec(self, r: Any) -> Any:
        """Applies the preconditioner once, which gives roughly the solution of A z = r."""
        r = self._system.vector(as_array(r), "r")
        z = library_of(r).empty_like(r)
        self._system.run(_core.precondition, r, z)
        return z

    @property
    def reports(self) -> list[Report]:
        """One for each column of the latest solve."""
        return self._system.reports()

    def describe(self) -> str:
        """Lines for a person, on what was chosen and why, and on the preconditioner."""
        return _core.describe(self._system.handle)
