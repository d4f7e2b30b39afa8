#!/usr/bin/env python3
"""Makes docs/chain.png, the README's picture: parts of the sheet of a generated sea shell. Needs ImageMagick."""
import subprocess
from math import cos, exp, pi, sin, tau
from pathlib import Path

from timing import CHECKOUT, RUNNER, scratch_folder

TURNS = 4.6
ALONG, AROUND = 690, 96
TEXTURE_WIDTH, TEXTURE_HEIGHT = 2048, 256
SHOWN_LEVELS = 0, 2, 3, 5, 6
CELL, HEADING = 328, 92  # The sheet's grid, in pixels.


def vertex(u: float, v: float) -> str:
    """A tube that grows as it winds down a cone, with cords along it and knobs on its shoulder."""
    angle, side = tau * TURNS * (u - 1), tau * v
    size = exp(0.085 * angle)
    knobs = (0.5 + 0.5 * cos(9 * angle)) ** 2 * exp(-((side - 0.66 * tau) / 0.26) ** 2)
    tube = (1 + 0.3 * knobs + 0.018 * cos(16 * side)) * min(1.0, 60 * u + 0.02)
    reach = size * (0.62 - 0.72 * tube * cos(side))
    height = size * (-2.7 - 0.95 * tube * sin(side))
    x, z = reach * cos(angle + pi / 2), reach * sin(angle + pi / 2)
    return f"v {x:.5f} {height:.5f} {z:.5f}\nvt {u:.5f} {v:.5f}\n"


def colour(u: float, v: float) -> bytes:
    """Rust flames on cream, between two teal bands."""
    flame = min(1.0, max(0.0, 0.4 + 2.5 * sin(tau * TURNS * 9 * u + 1.6 * sin(tau * 5 * v))))
    band = min(1.0, 2 * sum(exp(-((v - middle) / 0.03) ** 4) for middle in (0.42, 0.56)))
    mixed = (cream + (rust - cream) * flame for cream, rust in zip((255, 240, 214), (226, 104, 48)))
    return bytes(round(base + (teal - base) * band) for base, teal in zip(mixed, (24, 150, 160)))


def write_shell(folder: Path) -> None:
    pixels = b"".join(colour(x / TEXTURE_WIDTH, 1 - y / TEXTURE_HEIGHT)
                      for y in range(TEXTURE_HEIGHT) for x in range(TEXTURE_WIDTH))
    subprocess.run(["convert", "-size", f"{TEXTURE_WIDTH}x{TEXTURE_HEIGHT}", "-depth", "8", "rgb:-", "shell.png"],
                   input=pixels, cwd=folder, check=True)
    (folder / "shell.mtl").write_text("newmtl shell\nKd 1 1 1\nmap_Kd shell.png\n")
    with (folder / "shell.obj").open("w") as out:
        out.write("mtllib shell.mtl\nusemtl shell\n")
        out.writelines(vertex(i / ALONG, j / AROUND) for i in range(ALONG + 1) for j in range(AROUND + 1))
        for first in (1 + i * (AROUND + 1) + j for i in range(ALONG) for j in range(AROUND)):
            corners = first, first + 1, first + AROUND + 2, first + AROUND + 1
            out.write("f " + " ".join(f"{corner}/{corner}" for corner in corners) + "\n")


def column(level: int) -> list[str]:
    """ImageMagick's words for a level's heading, over its painted left half and its wireframe's right half."""
    def cut(width: int, height: int, x: int, y: int) -> list[str]:
        return ["(", "mpr:sheet", "-crop", f"{width}x{height}+{4 + level * CELL + x}+{y}", "+repage", ")"]

    half, label = CELL // 2, 26
    painted = cut(half, CELL - label, 0, HEADING + CELL + label - 4)
    wireframe = cut(half, CELL - label, half, HEADING + 2 * CELL + label - 4)
    return ["(", *cut(CELL, 64, 0, 6), "(", *painted, *wireframe, "+append", ")", "-append", ")"]


def main() -> None:
    with scratch_folder() as folder:
        write_shell(folder)
        subprocess.run([RUNNER, "lod", "shell.obj", "--sheet"], cwd=folder, check=True)
        columns = [word for level in SHOWN_LEVELS for word in column(level)]
        subprocess.run(["convert", "shell.lods.png", "-write", "mpr:sheet", "+delete", *columns, "+append", "+repage",
                        "-bordercolor", "#171a1f", "-border", "4", "-strip", "-dither", "None", "-colors", "255",
                        f"png8:{CHECKOUT}/docs/chain.png"], cwd=folder, check=True)


if __name__ == "__main__":
    main()
