"""Each method against SciPy's, or against a textbook's in NumPy, by solution and by iterations."""

import sys

from cli_support import CliTest, main, read_vector, solve

try:
    import numpy as np
    import scipy.io
    import scipy.sparse as sp
    import scipy.sparse.linalg as sla
    from numpy.linalg import norm
except ImportError:
    print("skipped: SciPy is not installed")
    sys.exit(77)

TOL = 1e-8


def grid(wind=0.0, shift=0.0, twisted=False):
    """Diffusion and convection on 14 x 14 points, with a diagonal that varies."""
    line = sp.diags([-1 - wind, 2, -1 + wind], [-1, 0, 1], shape=(14, 14))
    random = np.random.default_rng(1)
    scale = sp.diags(1 + random.random(196))
    a = scale @ (sp.kronsum(line, line) - shift * sp.eye(196)) @ scale
    b = random.normal(size=196)
    if twisted:
        phase = sp.diags(np.exp(1j * np.arange(196)))
        a, b = phase @ a @ phase.conj(), b + 1j * random.normal(size=196)
        a = a if wind else (a + a.conj().T) / 2
    return a.tocsr(), b


def scipy_iterates(method, a, b, **options):
    iterates = []
    x, _ = method(a, b, rtol=1e-12, callback=lambda x: iterates.append(x.copy()), **options)
    return [*iterates, x]


def jacobi(a):
    return sp.diags(1 / a.diagonal())


def flexible_cg(a, b, precondition):
    x, p, q = 0 * b, None, None
    while True:
        r = b - a @ x
        z = precondition(r)
        p = z if p is None else z - np.vdot(q, z) / np.vdot(p, q) * p
        q = a @ p
        x = x + np.vdot(p, r) / np.vdot(p, q) * p
        yield x


def flexible_gmres(a, b, precondition, restart):
    x = 0 * b
    while True:
        start, r = x, b - a @ x
        basis, directions = [r / norm(r)], []
        for _ in range(restart):
            directions.append(precondition(basis[-1]))
            z = np.array(directions).T
            x = start + z @ np.linalg.lstsq(a @ z, r, rcond=None)[0]
            basis = list(np.linalg.qr(np.array([*basis, a @ directions[-1]]).T)[0].T)
            yield x


def conjugate_residuals(a, b, m):
    x, p, rho = 0 * b, 0 * b, 1
    while True:
        z = m @ (b - a @ x)
        old, rho = rho, np.vdot(z, a @ z)
        p = z + rho / old * p
        x = x + rho / np.vdot(a @ p, m @ (a @ p)) * p
        yield x


def bicgstab_l(a, b, m, degree):
    y, r, u = 0 * b, [b], [0 * b]
    rho, alpha, omega = 1, 0, 1
    while True:
        rho *= -omega
        for j in range(degree):
            old, rho = rho, np.vdot(b, r[j])
            u = [ri - alpha * rho / old * ui for ri, ui in zip(r, u)]
            u.append(a @ (m @ u[j]))
            alpha = rho / np.vdot(b, u[j + 1])
            r = [ri - alpha * ui for ri, ui in zip(r, u[1:])]
            r.append(a @ (m @ r[j]))
            y = y + alpha * u[0]
            if j + 1 < degree:
                yield m @ y
        gamma = np.linalg.lstsq(np.array(r[1:]).T, r[0], rcond=None)[0]
        y = y + gamma @ np.array(r[:-1])
        r, u, omega = [r[0] - gamma @ np.array(r[1:])], [u[0] - gamma @ np.array(u[1:])], gamma[-1]
        yield m @ y


def qmrcgstab(a, b, m):
    x, r, p, v, d = 0 * b, b, 0 * b, 0 * b, 0 * b
    rho = alpha = omega = 1
    tau, theta, eta = norm(b), 0, 0
    while True:
        old, rho = rho, np.vdot(b, r)
        p = r + rho * alpha / (old * omega) * (p - omega * v)
        v = a @ (m @ p)
        alpha = rho / np.vdot(b, v)
        s = r - alpha * v
        t = a @ (m @ s)
        omega = np.vdot(t, s) / np.vdot(t, t)
        r = s - omega * t
        for size, direction, residual in ((alpha, p, s), (omega, s, r)):
            d = m @ direction + theta**2 * eta / size * d
            theta = norm(residual) / tau
            cosine = 1 / np.hypot(1, theta)
            tau, eta = tau * theta * cosine, cosine**2 * size
            x = x + eta * d
        yield x


def idr(a, b, m, s):
    """Its shadows are other noise than Weft's, so the counts agree only roughly."""
    p = np.random.default_rng(2).normal(size=(s, len(b)))
    g, u = np.zeros((2, s, len(b)), b.dtype)
    x, r, small, omega = 0 * b, b, np.eye(s, dtype=b.dtype), 1
    while True:
        for k in range(s):
            c = np.linalg.solve(np.tril(small)[k:, k:], p[k:] @ r)
            u[k] = omega * (m @ (r - c @ g[k:])) + c @ u[k:]
            g[k] = a @ u[k]
            for i in range(k):
                factor = p[i] @ g[k] / small[i, i]
                g[k] -= factor * g[i]
                u[k] -= factor * u[i]
            small[:, k] = p @ g[k]
            size = p[k] @ r / small[k, k]
            x, r = x + size * u[k], r - size * g[k]
            yield x
        t = a @ (m @ r)
        omega = np.vdot(t, r) / np.vdot(t, t)
        omega *= max(1, 0.7 * norm(t) * norm(r) / abs(np.vdot(t, r)))
        x, r = x + omega * (m @ r), r - omega * t
        yield x


def chebyshev(a, b, m, low, high):
    centre, half = (high + low) / 2, (high - low) / 2
    x, rho, d = 0 * b, half / centre, m @ b / centre
    while True:
        x = x + d
        old, rho = rho, 1 / (2 * centre / half - rho)
        d = rho * old * d + 2 * rho / half * (m @ (b - a @ x))
        yield x


def fixed_point(a, b, precondition):
    x = 0 * b
    while True:
        x = x + precondition(b - a @ x)
        yield x


def inner(method, a, **options):
    return lambda r: method(a, r, M=jacobi(a), **options)[0]


class Methods(CliTest):
    def check(self, a, b, iterates, options, slack=0.0):
        """Weft may differ by one iteration, and by the part `slack` of them."""
        expected = next(k for k, x in enumerate(iterates, 1) if norm(b - a @ x) <= TOL * norm(b))
        scipy.io.mmwrite(self.folder / "a.mtx", a, precision=17)
        files = [self.folder / "a.mtx", "--rhs", self.write_vector("b.mtx", b.tolist())]
        defaults = ["-o", self.folder / "x.mtx", "--device", "cpu"]
        defaults += [] if "--precond" in options else ["--precond", "jacobi"]
        status, report = solve(*files, *defaults, "--solver", *options.split())
        with self.subTest(options, complex=np.iscomplexobj(b)):
            self.assertEqual(status, 0)
            self.assertAlmostEqual(report["iterations"], expected, delta=1 + slack * expected)
            exact = sla.spsolve(a.tocsc(), b)
            self.assertLess(norm(read_vector(self.folder / "x.mtx") - exact), 1e-6 * norm(exact))

    def test_definite(self):
        for twisted in (False, True):
            a, b = grid(twisted=twisted)
            m = jacobi(a)
            for name in ("cg", "fcg", "pipelined-cg"):
                self.check(a, b, scipy_iterates(sla.cg, a, b, M=m), name)
            for name in ("cr", "minres"):
                self.check(a, b, conjugate_residuals(a, b, m), name)
            low, high = 1 - np.cos(np.pi / 15), 1 + np.cos(np.pi / 15)
            bounds = f"--eig-min {low} --eig-max {high}"
            self.check(a, b, chebyshev(a, b, m, low, high), f"chebyshev {bounds}")
            self.check(a, b, chebyshev(a, b, m, low, high), "chebyshev", slack=0.4)
            iterates = fixed_point(a, b, (0.9 * m).dot)
            self.check(a, b, iterates, "fixed-point --relaxation 0.9")
            iterates = flexible_cg(a, b, inner(sla.cg, a, maxiter=3))
            self.check(a, b, iterates, "fcg --precond solver --inner-solver cg --inner-iter 3")

    def test_indefinite(self):
        a, b = grid(shift=0.7)
        iterates = scipy_iterates(sla.minres, a, b, M=jacobi(a))
        self.check(a, b, iterates, "minres", slack=0.02)
        self.check(a, b, iterates, "cr", slack=0.05)

    def test_jacobi_is_made_definite_for_minres(self):
        a, b = grid()
        a = sp.bmat([[a, sp.eye(196)], [sp.eye(196), -a]], format="csr")
        b = np.concatenate([b, b[::-1]])
        self.check(a, b, scipy_iterates(sla.minres, a, b, M=abs(jacobi(a))), "minres", slack=0.03)

    def test_general(self):
        for twisted in (False, True):
            a, b = grid(wind=0.4, twisted=twisted)
            m = jacobi(a)
            self.check(a, b, scipy_iterates(sla.bicgstab, a, b, M=m), "bicgstab")
            self.check(a, b, qmrcgstab(a, b, m), "qmrcgstab")
            for size in (1, 2, 4):
                options = f"bicgstab-l --bicgstab-degree {size}"
                self.check(a, b, bicgstab_l(a, b, m, size), options, slack=0.05)
                self.check(a, b, idr(a, b, m, size), f"idr --idr-shadows {size}", slack=0.15)
            iterates = flexible_gmres(a, b, inner(sla.bicgstab, a, maxiter=2), 5)
            options = "--precond solver --inner-solver bicgstab --inner-iter 2 --restart 5"
            self.check(a, b, iterates, f"fgmres {options}", slack=0.1)
            single = np.complex64 if twisted else np.float32
            rough = inner(sla.bicgstab, a.astype(single), rtol=1e-4)
            iterates = fixed_point(
                a, b, lambda r, f=rough, t=single: f((r / norm(r)).astype(t)) * norm(r)
            )
            self.check(a, b, iterates, "defect-correction")

    def test_gmres(self):
        """SciPy preconditions on the left, so it is given A M^-1 instead."""
        for twisted in (False, True):
            a, b = grid(wind=0.4, twisted=twisted)
            for restart in (5, 30, 100):
                norms = []
                y, _ = sla.gmres(
                    a @ jacobi(a),
                    b,
                    rtol=TOL,
                    restart=restart,
                    callback=norms.append,
                    callback_type="pr_norm",
                )
                iterates = [0 * b] * (len(norms) - 1) + [jacobi(a) @ y]
                self.check(a, b, iterates, f"gmres --restart {restart}")


main()
