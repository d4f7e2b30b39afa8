#!/usr/bin/env python3
"""Times a GLB's chain beside gltfpack run once for each level, and compares 1 - `surface` at equal triangles."""
import argparse
import subprocess
from pathlib import Path
from statistics import geometric_mean

from chains import Level, error_ratios, meshes_in, report_of, runner_on
from timing import CHECKOUT, Program, median_seconds, scratch_folder

SCORER = CHECKOUT / "build/bench/bench-surface"


def scored(mesh: Path, levels: list[Path]) -> list[Level]:
    lines = Program([SCORER, mesh, *levels], CHECKOUT).output().splitlines()
    return [Level(int(triangles), 1 - float(surface)) for triangles, surface in map(str.split, lines)]


def compare(mesh: Path, scratch: Path, turns: int) -> tuple[float, list[float]]:
    ours = runner_on(mesh, scratch)
    chain = report_of(ours)["meshes"][0]
    packed = [scratch / level["file"] for level in chain["levels"]]
    theirs = [Program(["gltfpack", "-i", mesh, "-o", file, "-si", str(level["triangles"] / chain["triangles"])],
                      scratch) for file, level in zip(packed, chain["levels"])]
    *their_seconds, our_seconds = median_seconds([*theirs, ours], turns)
    # At the ratio 1, gltfpack's only error is that of rounding.
    cut = [file for file, level in zip(packed, chain["levels"]) if level["triangles"] < chain["triangles"]]
    errors = error_ratios(scored(mesh, [ours.folder / file.name for file in cut]), scored(mesh, cut)) if cut else []
    speed = sum(their_seconds) / our_seconds
    print(f"{mesh.stem:24}{chain['triangles']:10}{len(packed):7}{1000 * sum(their_seconds):13.1f}"
          f"{1000 * our_seconds:11.1f}{speed:7.2f}", f"{geometric_mean(errors):11.2f}" if errors else "", flush=True)
    return speed, errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, nargs="+", help="GLB files, or folders of them")
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    subprocess.run(["cmake", "--build", CHECKOUT / "build", "--target", SCORER.name], check=True,
                   stdout=subprocess.DEVNULL)
    print(f"{'mesh':24}{'triangles':>10}{'levels':>7}{'gltfpack ms':>13}{'runner ms':>11}{'speed':>7}{'error':>12}")
    speeds, errors = [], []
    for mesh in meshes_in(options.meshes, "*.glb"):
        try:
            with scratch_folder() as scratch:
                speed, ratios = compare(mesh.resolve(), scratch, options.turns)
        except subprocess.CalledProcessError as failure:
            print(f"{mesh.stem:24}left out: {Path(failure.cmd[0]).name} fails on it")
            continue
        speeds.append(speed)
        errors += ratios
    if speeds:
        print(f"speed over gltfpack's: geometric mean {geometric_mean(speeds):.2f}, least {min(speeds):.2f}")
    if errors:
        print(f"error over gltfpack's: geometric mean {geometric_mean(errors):.2f} of {len(errors)} levels")


if __name__ == "__main__":
    main()
