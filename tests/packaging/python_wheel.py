"""The wheel, made from the build tree's library, and the Python package's tests against it.
It needs scikit-build-core, NumPy and SciPy."""

import os
import sys

from support import BUILD, ROOT, UserCase, main


class Wheel(UserCase):
    def test_the_package_from_a_wheel(self):
        prefix = self.folder / "prefix"
        self.call("cmake", "--install", BUILD, "--prefix", prefix)
        pip_wheel = (sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation")
        settings = f"-DWEFT_USE_INSTALLED=ON -DWeft_ROOT={prefix} -DCMAKE_C_FLAGS=-Werror"
        self.call(*pip_wheel, ROOT, CMAKE_ARGS=settings)
        prefix.rename(self.folder / "gone")
        self.pip_install(*self.folder.glob("weft-*-cp311-abi3-*.whl"))
        self.assertTrue((self.folder / "site" / "weft" / "py.typed").exists())
        for device in os.environ.get("WEFT_TEST_PYTHON_DEVICES", "cpu").split():
            with self.subTest(device):
                self.python("-m", "unittest", "discover", ROOT / "tests/python", WEFT_DEVICE=device)


if __name__ == "__main__":
    main()
