"""Compiling kernels from C text, as a C program's build would."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from . import _core
from ._errors import CompileError
from ._kernels import Kernel

_PACKAGE = Path(__file__).parent


def _compiler() -> list[str]:
    command = shlex.split(os.environ.get("CC", "")) or ["cc"]
    if not shutil.which(command[0]):
        raise CompileError(
            f"kernels need a C compiler at run time, and '{command[0]}' was not found: "
            "install GCC or Clang, or name one in $CC"
        )
    return command


def _build(folder: Path, source: str, defines: Mapping[str, object], flags: list[str]) -> Path:
    """The paths that a device sees are not the temporary folder's, so that its cache works."""
    lines = [
        "WEFT_MODULE(python)",
        *(f"WEFT_FORWARD({name})" for name in defines),
        f'WEFT_EMBED("{source}")',
        f'#include "{source}"',
    ]
    (folder / "module.c").write_text("\n".join(lines) + "\n")
    command = [
        *_compiler(),
        *("-std=gnu11", "-O2", "-fPIC", "-shared", "-Werror=implicit-function-declaration"),
        *(f"-I{_PACKAGE / 'include'}", "-DWEFT_PYTHON_MODULE", "-include", _PACKAGE / "export.h"),
        *(f"-D{name}={int(v) if isinstance(v, bool) else v}" for name, v in defines.items()),
        *flags,
        *("module.c", "-o", "module.so", _core.__file__, "-lm"),
    ]
    done = subprocess.run(
        list(map(str, command)), cwd=folder, capture_output=True, errors="replace", check=False
    )
    if done.returncode:
        raise CompileError(f"the C compiler refused the module:\n{done.stderr}")
    return folder / "module.so"


class Module:
    """Kernels from C text, or from the file that a `Path` names. Each becomes an attribute.

    The text needs no WEFT_MODULE, and no #include for weft/kernel.h. `defines` are macros for the
    host and for devices. It is compiled at once by $CC or cc, and by a GPU at its first launch.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        *,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        if isinstance(source, str) and source.endswith((".h", ".c")):
            raise CompileError(f"a str is C text: name a file as Path({source!r})")
        folders = [Path(folder).absolute() for folder in include_dirs]
        with tempfile.TemporaryDirectory(prefix="weft-") as temporary:
            if isinstance(source, str):
                path = Path("kernels.h")
                Path(temporary, path).write_text(source, encoding="utf-8")
            else:
                path = Path(source).resolve(strict=True)
                folders.insert(0, path.parent)
            flags = [f"-I{folder}" for folder in folders]
            library = _build(Path(temporary), str(path), defines or {}, flags)
            found = _core.load_kernels(os.fsencode(library))
        if not found:
            raise CompileError("the module has no WEFT_KERNEL")
        vars(self).update((kernel[0], Kernel(*kernel)) for kernel in reversed(found))

    def __getattr__(self, name: str) -> Kernel:
        raise AttributeError(f"there is no kernel '{name}' among {', '.join(vars(self))}")

    def __repr__(self) -> str:
        return f"<weft.Module of {', '.join(map(repr, vars(self).values()))}>"
