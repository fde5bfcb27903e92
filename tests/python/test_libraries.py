"""CuPy's and PyTorch's arrays, where those are installed. They are on the GPU if there is one."""

import importlib
import unittest

import numpy as np
import weft
from numpy.testing import assert_allclose, assert_array_equal
from test_solve import PLAIN, A, B, X

SOURCE = """
WEFT_KERNEL(axpy, (double, a), (const double *, x), (double *, y), WEFT_SUM(double, total)) {
    WEFT_FOR(i) {
        y[i] += a * x[i];
        weft_reduce_sum(total, y[i]);
    }
}
"""


def need(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise unittest.SkipTest(f"{name} is not installed") from None


class Shared:
    def check(self, found, expected):
        self.assertIs(type(found), type(self.array(X)))
        self.assertEqual(found.device, self.array(X).device)
        assert_allclose(self.to_numpy(found), expected, atol=1e-5)

    def test_solve(self):
        matrix, columns = self.matrix(), np.stack([X, 2 * X], axis=1)
        self.check(weft.solve(matrix, self.array(B)), X)
        self.check(weft.solve(A, self.array(B), self.array(X / 2), **PLAIN), X)
        self.check(weft.solve(matrix, self.array(A @ columns), **PLAIN), columns)
        assert_allclose(weft.solve(matrix, B, **PLAIN), X, atol=1e-5)

    def test_solver(self):
        solver = weft.Solver(self.matrix(), **PLAIN)
        self.check(solver.matvec(self.array(B)), B / 4)
        solver.update(self.matrix(2))
        self.check(solver.solve(self.array(B)), X / 2)
        solver.update(self.array(4 * A.data))
        self.check(solver.solve(self.array(B.astype("f"))), X / 4)

    def test_a_kernel_follows_the_librarys_stream(self):
        axpy, count = weft.Module(SOURCE).axpy, 1 << 20
        x, y = self.array(np.ones(count)), self.array(np.zeros(count))
        axpy(0, 0, x, y)
        with self.own_stream():
            for _ in range(100):
                y += 1
            self.assertEqual(axpy(count, 2, x, y), 102 * count)
        assert_array_equal(self.to_numpy(y), 102)
        self.assertRaisesRegex(ValueError, "contiguous", axpy, 1, 1, x, y[::2])


class CuPy(Shared, unittest.TestCase):
    def setUp(self):
        cupy = need("cupy")
        if not cupy.is_available():
            self.skipTest("CuPy finds no GPU")
        self.array, self.to_numpy = cupy.array, cupy.asnumpy
        self.matrix = lambda factor=1: need("cupyx.scipy.sparse").csr_matrix(factor * A)
        self.own_stream = lambda: cupy.cuda.Stream(non_blocking=True)

    def test_as_cupys_preconditioner(self):
        matrix = self.matrix()
        cg = need("cupyx.scipy.sparse.linalg").cg
        self.check(cg(matrix, self.array(B), M=weft.Solver(matrix, **PLAIN), rtol=1e-10)[0], X)


class PyTorch(Shared, unittest.TestCase):
    def setUp(self):
        torch = need("torch")
        on_gpu = torch.cuda.is_available()
        self.array = lambda values: torch.tensor(values, device="cuda" if on_gpu else "cpu")
        self.to_numpy = lambda tensor: tensor.cpu().numpy()
        self.matrix = lambda factor=1: self.array(factor * A.toarray()).to_sparse_csr()
        self.own_stream = lambda: torch.cuda.stream(torch.cuda.Stream() if on_gpu else None)
