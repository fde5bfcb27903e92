import os
import signal
import threading
import unittest

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg
import weft
from numpy.testing import assert_allclose, assert_array_equal

from support import read_only

ON_CPU = os.environ.get("WEFT_DEVICE", "cpu") == "cpu"
PLAIN = {"solver": "cg", "precond": "jacobi"}


def laplacian(side):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return sp.kronsum(line, line, format="csr")


A = laplacian(12)
N = A.shape[0]
X = 1 + np.sin(np.arange(N))
B = read_only(A @ X)


class Solve(unittest.TestCase):
    def test_every_form_of_matrix(self):
        wide = sp.csr_array((A.data, A.indices.astype(np.int64), A.indptr.astype(np.int64)))
        halves = (np.repeat(A.data, 2) / 2, np.repeat(A.indices, 2), 2 * A.indptr)
        forms = (A, sp.csr_matrix(A), A.tocsc(), A.tocoo(), A.astype(int), wide)
        for matrix in (*forms, sp.csr_array(halves)):
            assert_allclose(weft.solve(matrix, B, tol=1e-12, **PLAIN), X, atol=1e-9)
        assert_allclose(weft.solve(A, list(B)), X, atol=1e-5)

    @unittest.skipUnless(ON_CPU, "each type costs a device seconds of compiling")
    def test_types_are_promoted(self):
        for of_a, of_b, of_x in ("fff", "fdd", "dDD", "FfF", "DdD", "lld"):
            x = weft.solve(A.astype(of_a), (A @ np.arange(N)).astype(of_b))
            self.assertEqual(x.dtype, of_x)
            assert_allclose(x, np.arange(N), atol=0.5)

    def test_columns_and_strides(self):
        expected = np.stack([X, -2 * X, 0 * X], axis=1)
        assert_allclose(weft.solve(A, A @ expected, **PLAIN), expected, atol=1e-5)
        assert_allclose(weft.solve(A, np.repeat(B, 2)[::2], **PLAIN), X, atol=1e-5)

    def test_a_first_guess_is_used_and_kept(self):
        steps = []
        x = weft.solve(A, B, read_only(X), callback=lambda *step: steps.append(step), **PLAIN)
        assert_array_equal(x, X)
        self.assertEqual(steps, [])

    def test_not_converging_raises_with_the_best_answer(self):
        with self.assertRaises(weft.NotConverged) as caught:
            weft.solve(A, B, max_iter=3, **PLAIN)
        (report,) = caught.exception.reports
        self.assertEqual((report.ending, report.iterations), ("iteration limit", 3))
        residual = np.linalg.norm(B - A @ caught.exception.x) / np.linalg.norm(B)
        self.assertAlmostEqual(report.residual, residual)

    def test_bad_input_is_named(self):
        outside, poisoned = A.copy(), A.copy()
        outside.indices[5], poisoned.data[5] = N, np.nan
        for error, cause, arguments, options in (
            (TypeError, "sparse matrix.*ndarray", (A.toarray(), B), {}),
            (TypeError, "not float128", (A, B.astype(np.longdouble)), {}),
            (TypeError, "x0 is complex128", (A, B, 1j * X), {}),
            (ValueError, "b has the shape", (A, B[1:]), {}),
            (ValueError, "x0 has the shape", (A, B, X[:, None]), {}),
            (ValueError, "square", (A[:, 1:], B), {}),
            (ValueError, "outside", (outside, B), {}),
            (ValueError, "NaN", (poisoned, B), {}),
            (ValueError, "tolerance", (A, B), {"tolerance": 1}),
            (ValueError, "tol.*fine", (A, B), {"tol": "fine"}),
            (weft.DeviceError, "abacus", (A, B), {"device": "abacus"}),
        ):
            with self.subTest(cause), self.assertRaisesRegex(error, cause):
                weft.solve(*arguments, **{**PLAIN, **options})

    def test_options_and_devices_are_listed(self):
        self.assertIn("iterations", weft.options()["max_iter"])
        self.assertIn("cpu", weft.devices())


class Reuse(unittest.TestCase):
    def test_reports_replay(self):
        solver = weft.Solver(A)
        self.assertEqual(solver.reports, [])
        x = solver.solve(B)
        (report,) = solver.reports
        self.assertEqual((report.ending, len(report.history)), ("converged", report.iterations + 1))
        assert_array_equal(weft.Solver(A, **report.options).solve(B), x)
        self.assertIn("solver", report.options)

    def test_new_values(self):
        own = A.copy()
        solver = weft.Solver(own, **PLAIN)
        own.data[:] = 0
        weft.release_memory()
        assert_allclose(solver.solve(B), X, atol=1e-5)
        solver.update(2 * A)
        assert_allclose(solver.solve(B), X / 2, atol=1e-5)
        solver.update(4 * A.data)
        for bad in (A.data[1:], np.inf * A.data, A + sp.eye_array(N, k=5), A[::-1]):
            self.assertRaises(weft.InvalidValue, solver.update, bad)
        assert_allclose(solver.solve(B, x0=X), X / 4, atol=1e-5)

    @unittest.skipUnless(ON_CPU, "each type costs a device seconds of compiling")
    def test_a_real_solver_refuses_complex_input_unless_told(self):
        self.assertRaisesRegex(TypeError, "b is complex", weft.Solver(A).solve, 1j * B)
        assert_allclose(weft.Solver(A, dtype=complex).solve(1j * B), 1j * X, atol=1e-5)

    @unittest.skipUnless(ON_CPU, "multigrid costs a device seconds of compiling")
    def test_vectors_reach_multigrid(self):
        big = laplacian(40)
        scale = 2 + np.sin(np.arange(1600) ** 2)
        scaled, counts = sp.diags_array(scale) @ big @ sp.diags_array(scale), []
        for vector in (np.ones(1600), 1 / scale):
            solver = weft.Solver(scaled, precond="amg", near_null_space=vector)
            solver.solve(scale)
            counts.append(solver.reports[0].iterations)
        self.assertLess(counts[1], counts[0])
        self.assertIn("1600", solver.describe())
        with self.assertRaisesRegex(weft.InvalidValue, "coordinates are of 7 nodes"):
            weft.Solver(big, precond="amg", coordinates=np.ones((7, 2)))

    def test_as_scipys_preconditioner(self):
        assert_allclose(weft.Solver(A, **PLAIN).matvec(B), B / 4)
        x, failed = scipy.sparse.linalg.cg(A, B, M=weft.Solver(A, **PLAIN), rtol=1e-10)
        self.assertFalse(failed)
        assert_allclose(x, X, atol=1e-7)


class Threads(unittest.TestCase):
    def test_ctrl_c_from_a_thread_that_runs_during_a_solve(self):
        line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(10**6,) * 2)
        solver, b = weft.Solver(line, **PLAIN), np.ones(10**6)

        def interrupt():
            try:
                while True:
                    solver.describe()
            except RuntimeError:  # it is in use, so this thread runs while the solve does
                os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            threading.Thread(target=interrupt, daemon=True).start()
            solver.solve(b)
        assert_array_equal(solver.solve(0 * b), 0)

    def test_a_callback_may_solve_and_may_raise(self):
        def callback(column, iteration, residual):
            assert_allclose(weft.solve(A, B, **PLAIN), X, atol=1e-5)
            if iteration == 2:
                raise LookupError(column)

        self.assertRaises(LookupError, weft.solve, A, B, callback=callback, **PLAIN)

    def test_threads_solve_at_once(self):
        answers = []
        work = lambda: answers.extend(weft.solve(A, B, **PLAIN) for _ in range(5))
        threads = [threading.Thread(target=work) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert_array_equal(answers, [weft.solve(A, B, **PLAIN)] * 15)
