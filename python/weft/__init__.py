"""Sparse solvers and C kernels on CPUs and GPUs, for NumPy, SciPy, CuPy and PyTorch arrays."""

from ._devices import compile_seconds, devices, precompile, release_memory
from ._errors import (
    CompileError,
    DeviceError,
    Error,
    FileError,
    InvalidValue,
    KernelError,
    NotConverged,
    OutOfMemory,
    Unsupported,
)
from ._kernels import Kernel, Teams
from ._module import Module
from ._solver import Report, Solver, options, solve

__all__ = [
    "CompileError",
    "DeviceError",
    "Error",
    "FileError",
    "InvalidValue",
    "Kernel",
    "KernelError",
    "Module",
    "NotConverged",
    "OutOfMemory",
    "Report",
    "Solver",
    "Teams",
    "Unsupported",
    "compile_seconds",
    "devices",
    "options",
    "precompile",
    "release_memory",
    "solve",
]
