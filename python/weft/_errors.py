"""An exception for each of Weft's statuses."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._solver import Report


class Error(Exception):
    """A failure in Weft. The message names the cause."""


class InvalidValue(Error, ValueError):
    """An argument or an option is wrong."""


class DeviceError(Error):
    """The device is missing or not usable, or its driver failed."""


class OutOfMemory(Error, MemoryError):
    """The host or the device has too little memory."""


class Unsupported(Error):
    """The request is valid, but this device or build cannot do it."""


class FileError(Error, OSError):
    """A file or directory cannot be read or written."""


class CompileError(Error):
    """A module does not compile, for the host or for a device."""


class KernelError(Error):
    """A kernel raised an error or failed an assertion."""


class NotConverged(Error):
    """A solve missed its tolerance. `x` is the best that it found, with a report for each column."""

    x: Any
    reports: list[Report]


_BY_STATUS: dict[str, type[Error]] = {
    "invalid value": InvalidValue,
    "invalid device": DeviceError,
    "out of memory": OutOfMemory,
    "unsupported": Unsupported,
    "bad file": FileError,
    "compile error": CompileError,
    "kernel error": KernelError,
    "device error": DeviceError,
    "not converged": NotConverged,
}


def for_status(status: str, message: bytes) -> Error:
    """What the extension raises."""
    return _BY_STATUS.get(status, Error)(message.decode(errors="replace"))
