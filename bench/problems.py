"""Matrices unlike the gallery's, for bench/multigrid.py. Each function takes a rough number of rows."""

import itertools
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse, spatial


def scattered_mesh(nodes: int, dimension: int) -> tuple[np.ndarray, np.ndarray]:
    """Points in the unit cube, each anywhere near its place in a grid, and their Delaunay cells."""
    side = round(nodes ** (1 / dimension))
    grid = np.indices((side,) * dimension).reshape(dimension, -1).T
    inner = (grid > 0) & (grid < side - 1)
    shift = np.random.default_rng(1).uniform(-0.4, 0.4, grid.shape)
    points = (grid + inner * shift) / (side - 1)
    cells = spatial.Delaunay(points).simplices
    volumes = abs(np.linalg.det(points[cells[:, 1:]] - points[cells[:, :1]]))
    return points, cells[volumes > 0.02 * volumes.mean()]  # a mesher would remove slivers too


def gradients(points: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Of each cell's linear basis functions, times the root of its volume: [cell, corner, axis]."""
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    others = np.linalg.inv(edges).transpose(0, 2, 1)
    volumes = abs(np.linalg.det(edges)) / math.factorial(points.shape[1])
    all_corners = np.concatenate([-others.sum(1, keepdims=True), others], 1)
    return all_corners * np.sqrt(volumes)[:, None, None]


def derivatives(points: np.ndarray, cells: np.ndarray) -> list[sparse.csr_array]:
    """For each axis, the matrix from values at the points to weighted derivatives in the cells."""
    slopes = gradients(points, cells)
    offsets = np.arange(0, cells.size + 1, cells.shape[1])
    shape = (len(cells), len(points))
    return [
        sparse.csr_array((slopes[:, :, axis].ravel(), cells.flatten(), offsets), shape)
        for axis in range(points.shape[1])
    ]


def stiffness(points: np.ndarray, cells: np.ndarray) -> sparse.csr_array:
    gradient = sparse.vstack(derivatives(points, cells), "csr")
    return (gradient.T @ gradient).tocsr()


def restricted(matrix: sparse.csr_array, kept: np.ndarray) -> sparse.csr_array:
    return matrix.tocsr()[kept][:, kept]


def interior(points: np.ndarray) -> np.ndarray:
    return np.minimum(points, 1 - points).min(1) > 0


def laplacian(rows: int, dimension: int) -> sparse.csr_array:
    points, cells = scattered_mesh(rows, dimension)
    return restricted(stiffness(points, cells), interior(points))


def triangles(rows: int) -> sparse.csr_array:
    """Linear finite elements on unstructured triangles."""
    return laplacian(rows, 2)


def tetrahedra(rows: int) -> sparse.csr_array:
    """The same on unstructured tetrahedra."""
    return laplacian(rows // 2, 3)


def bilinear_diffusion(rows: int, degrees: float, weak: float) -> sparse.csr_array:
    side = math.isqrt(rows)
    mass, second, first = (
        sparse.diags_array(weights, offsets=(-1, 0, 1), shape=(side, side))
        for weights in ((1 / 6, 4 / 6, 1 / 6), (-1.0, 2.0, -1.0), (-0.5, 0.0, 0.5))
    )
    c, s = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return (
        (c * c + weak * s * s) * sparse.kron(mass, second, "csr")
        + (s * s + weak * c * c) * sparse.kron(second, mass, "csr")
        - 2 * (1 - weak) * c * s * sparse.kron(first, first, "csr")
    )


def aligned(rows: int) -> sparse.csr_array:
    """Seven points, with diffusion 100 times stronger along one axis of the grid."""
    side = round(rows ** (1 / 3))
    line = sparse.diags_array((-1.0, 2.0, -1.0), offsets=(-1, 0, 1), shape=(side, side))
    return sparse.kronsum(sparse.kronsum(line, 100 * line), line, "csr")


def rotated(rows: int) -> sparse.csr_array:
    """Bilinear elements, with diffusion 1000 times stronger at 30 degrees to the grid."""
    return bilinear_diffusion(rows // 2, 30, 1e-3)


def holes(rows: int) -> sparse.csr_array:
    """Triangles on a plate with 49 insulated holes."""
    points, cells = scattered_mesh(rows, 2)
    from_centre = points[cells].mean(1) * 7 % 1 - 0.5
    cells = cells[np.linalg.norm(from_centre, axis=1) > 0.35]
    used = np.bincount(cells.ravel(), minlength=len(points)) > 0
    return restricted(stiffness(points, cells), interior(points) & used)


def shuffled(rows: int) -> sparse.csr_array:
    """Triangles, with the points numbered at random."""
    matrix = triangles(rows)
    return restricted(matrix, np.random.default_rng(2).permutation(matrix.shape[0]))


def neumann(rows: int) -> sparse.csr_array:
    """Tetrahedra with no value held anywhere: singular."""
    return stiffness(*scattered_mesh(rows // 2, 3))


def elasticity(rows: int) -> sparse.csr_array:
    """Tetrahedra with Poisson's ratio 0.3, clamped on one face; 3 unknowns a point."""
    points, cells = scattered_mesh(rows // 9, 3)
    d = derivatives(points, cells)
    shear, lame = 1.0, 1.5
    matrix = shear * sparse.kron(stiffness(points, cells), np.eye(3), "csr")
    for i, j in itertools.product(range(3), repeat=2):
        block = lame * d[i].T @ d[j] + shear * d[j].T @ d[i]
        matrix += sparse.kron(block, sparse.coo_array(([1.0], ([i], [j])), (3, 3)), "csr")
    return restricted(matrix, np.repeat(points[:, 0] > 0, 3))


GENERATORS: dict[str, Callable[[int], sparse.csr_array]] = {
    make.__name__: make
    for make in (triangles, tetrahedra, aligned, rotated, holes, shuffled, neumann, elasticity)
}


def cached(name: str, rows: int, folder: Path) -> Path:
    """The problem's file, in PETSc's binary format. It is made if it is not there."""
    path = folder / f"{name}-{rows}.petsc"
    if not path.exists():
        matrix = GENERATORS[name](rows)
        matrix = ((matrix + matrix.T) / 2).tocsr().sorted_indices()  # symmetric to the last bit
        integers = [[1211216, *matrix.shape, matrix.nnz], np.diff(matrix.indptr), matrix.indices]
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_bytes(
            np.concatenate(integers).astype(">i4").tobytes() + matrix.data.astype(">f8").tobytes()
        )
        partial.replace(path)
    return path
