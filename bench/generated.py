"""Meshes of any size, written once and kept in the build folder."""
from math import cos, isqrt, sin, tau
from pathlib import Path

from timing import CHECKOUT


def point(u: float, v: float) -> str:
    """On a ring with bumps of three sizes."""
    tube = 0.4 + 0.08 * sin(5 * u) * cos(3 * v) + 0.02 * sin(23 * u + 7 * v) + 0.003 * sin(131 * u) * sin(59 * v)
    reach = 1 + tube * cos(v)
    return f"v {reach * cos(u):.6f} {tube * sin(v) + 0.2 * sin(2 * u):.6f} {reach * sin(u):.6f}\n"


def bumpy_ring(triangles: int) -> Path:
    """A closed OBJ of about that many triangles, alone in its folder."""
    file = CHECKOUT / f"build/bench-meshes/{triangles}/ring.obj"
    if file.exists():
        return file
    file.parent.mkdir(parents=True, exist_ok=True)
    around = isqrt(triangles // 5)
    along = triangles // (2 * around)
    draft = file.with_suffix(".tmp")
    with draft.open("w") as out:
        for row in range(along):
            out.writelines(point(tau * row / along, tau * column / around) for column in range(around))
        for row in range(along):
            here, there = 1 + row * around, 1 + (row + 1) % along * around
            for left in range(around):
                right = (left + 1) % around
                out.write(f"f {here + left} {here + right} {there + left}\n"
                          f"f {here + right} {there + right} {there + left}\n")
    return draft.rename(file)
