"""Runs ifile's script and `runner lod` on a mesh, and compares two chains at equal triangles."""
import argparse
import json
import math
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from statistics import linear_regression
from typing import Any, Iterable, NamedTuple, Sequence

from timing import CHECKOUT, RUNNER, Program

LEAST_ERROR = 0.001
FURTHEST_EXTRAPOLATION = 1.25


class Level(NamedTuple):
    triangles: int
    error: float


def install_scripts(source: str) -> Path:
    folder = CHECKOUT / "build/bench-ifile"
    folder.mkdir(exist_ok=True)
    for script in Path(source).glob("*.mjs"):
        shutil.copyfile(script, folder / script.name)
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--silent", "--no-save", "--prefix", folder, "meshoptimizer@1.0.1"],
                       check=True)
    return folder


def add_scripts_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ifile", type=install_scripts,
                        help="a folder with ifile's lod-chain.mjs and measure.mjs, and looks.mjs")


def meshes_in(paths: Iterable[Path], pattern: str) -> list[Path]:
    return [mesh for path in paths for mesh in (sorted(path.rglob(pattern)) if path.is_dir() else [path])]


def remove_levels(folder: Path) -> None:
    for level in list(folder.glob("*.lod*")):
        level.unlink()


def in_a_copy(mesh: Path, folder: Path, arguments: list[str | Path]) -> Program:
    """Each turn starts without levels, beside the mesh's side files."""
    folder.mkdir()
    for neighbour in mesh.parent.iterdir():
        (folder / neighbour.name).symlink_to(neighbour.resolve())
    return Program(arguments, folder, os.environ | {"FILE": mesh.name}, lambda: remove_levels(folder))


def script_on(mesh: Path, scratch: Path, scripts: Path) -> Program:
    return in_a_copy(mesh, scratch / "script", ["node", scripts / "lod-chain.mjs"])


def runner_on(mesh: Path, scratch: Path) -> Program:
    return in_a_copy(mesh, scratch / "runner", [RUNNER, "lod"])


def report_of(runner: Program) -> Any:
    return json.loads(replace(runner, arguments=[*runner.arguments, "--json"],
                              environment=runner.environment | {"RUNNER_PROFILE": "1"}).output())


def ifiles_looks(scripts: Path, folder: Path, files: Sequence[str]) -> list[tuple[int, float]]:
    """The triangles and `looks` of each file after the first, which is their source."""
    lines = Program(["node", scripts / "looks.mjs", *files], folder).output().splitlines()
    return [(int(line.split()[-2]), float(line.split()[-1])) for line in lines]


def error_at(triangles: int, chain: Sequence[Level]) -> float | None:
    """On the line through the two levels around it, in logarithms. None too far beyond the chain's ends."""
    levels = sorted(level for level in chain if level.error > 0)
    if len(levels) < 2 or not (levels[0].triangles / FURTHEST_EXTRAPOLATION <= triangles
                               <= levels[-1].triangles * FURTHEST_EXTRAPOLATION):
        return next((level.error for level in levels if level.triangles == triangles), None)
    above = 1 + sum(level.triangles < triangles for level in levels[1:-1])
    pair = levels[above - 1:above + 1]
    slope, intercept = linear_regression([math.log(level.triangles) for level in pair],
                                         [math.log(level.error) for level in pair])
    return math.exp(slope * math.log(triangles) + intercept)


def error_ratios(ours: Sequence[Level], theirs: Iterable[Level]) -> list[float]:
    """Our error over theirs, at each of their counts."""
    return [error / level.error for level in theirs
            if level.error >= LEAST_ERROR and (error := error_at(level.triangles, ours)) is not None]
