"""Meshes of any size."""
from math import cos, isqrt, sin, tau
from pathlib import Path

from timing import CHECKOUT


def point(u: float, v: float) -> str:
    """On a ring with bumps of three sizes."""
    tube = 0.4 + 0.08 * sin(5 * u) * cos(3 * v) + 0.02 * sin(23 * u + 7 * v) + 0.003 * sin(131 * u) * sin(59 * v)
    reach = 1 + tube * cos(v)
    return f"v {reach * cos(u):.6f} {tube * sin(v) + 0.2 * sin(2 * u):.6f} {reach * sin(u):.6f}\n"


def bumpy_ring(triangles: int) -> Path:
    """A closed OBJ of about that many triangles, alone in a folder under build/, where it is kept."""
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


def hill(cells: int, seed: float) -> str:
    """A bumpy sheet of 2 * cells * cells triangles, as OBJ."""
    def height(x: int, z: int) -> float:
        return ((x * seed) % 7 * (z * seed) % 5) / 4

    side = cells + 1
    points = [f"v {x} {height(x, z):.3f} {z}\n" for x in range(side) for z in range(side)]
    corners = (x * side + z + 1 for x in range(cells) for z in range(cells))
    return "".join(points + [f"f {a} {a + 1} {a + side + 1} {a + side}\n" for a in corners])
