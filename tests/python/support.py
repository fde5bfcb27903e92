"""The Python package's tests run against the installed package, on $WEFT_DEVICE or the CPU."""

import numpy as np


class Foreign:
    """An array of a library that Weft knows only through DLPack."""

    def __init__(self, array, versioned=True, device=(1, 0)):
        self.array, self.versioned, self.device = array, versioned, device

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream, **later):
        if later and not self.versioned:
            raise TypeError("unexpected keyword argument")
        return self.array.__dlpack__(stream=stream, **later)


def read_only(array):
    array = np.array(array)
    array.flags.writeable = False
    return array
