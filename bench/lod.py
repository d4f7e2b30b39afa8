#!/usr/bin/env python3
"""Times `runner lod` beside ifile's script, checks `looks` against ifile's, and prints where the time goes."""
import argparse
import json
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from timing import CHECKOUT, RUNNER, Program, median_seconds


def install_scripts(source: Path) -> Path:
    folder = CHECKOUT / "build/bench-ifile"
    folder.mkdir(exist_ok=True)
    for script in source.glob("*.mjs"):
        shutil.copyfile(script, folder / script.name)
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--silent", "--no-save", "--prefix", folder, "meshoptimizer@1.0.1"],
                       check=True)
    return folder


def in_a_copy(mesh: Path, folder: Path, arguments: list[str | Path]) -> Program:
    """Each turn starts without levels, beside the mesh's side files."""
    folder.mkdir()
    for neighbour in mesh.parent.iterdir():
        (folder / neighbour.name).symlink_to(neighbour.resolve())

    def remove_levels() -> None:
        for level in folder.glob("*.lod*"):
            level.unlink()

    return Program(arguments, folder, {"FILE": mesh.name}, remove_levels)


def worst_looks_gap(scripts: Path, folder: Path, mesh: dict[str, Any]) -> float:
    levels = mesh["levels"]
    measure = Program(["node", scripts / "looks.mjs", mesh["file"], *(level["file"] for level in levels)], folder)
    lines = measure.output().splitlines()
    return max(abs(float(line.split()[-1]) - float(level["looks"])) for line, level in zip(lines, levels))


def compare(meshes: list[Path], scripts: Path, turns: int) -> None:
    print(f"{'mesh':24}{'triangles':>10}{'script ms':>11}{'runner ms':>11}{'ratio':>7}{'looks gap':>11}")
    ratios = []
    phases: Counter[str] = Counter()
    for mesh in meshes:
        with tempfile.TemporaryDirectory() as scratch:
            script = in_a_copy(mesh, Path(scratch, "script"), ["node", scripts / "lod-chain.mjs"])
            ours = in_a_copy(mesh, Path(scratch, "runner"), [RUNNER, "lod"])
            theirs_seconds, our_seconds = median_seconds([script, ours], turns)
            profiled = replace(ours, arguments=[RUNNER, "lod", "--json"],
                               variables=ours.variables | {"RUNNER_PROFILE": "1"})
            report = json.loads(profiled.output())
            gap = worst_looks_gap(scripts, ours.folder, report["meshes"][0])
        ratios.append(theirs_seconds / our_seconds)
        for name, seconds in report["seconds"].items():
            phases[name] += seconds / sum(report["seconds"].values())
        print(f"{mesh.stem:24}{report['meshes'][0]['triangles']:10}{1000 * theirs_seconds:11.0f}"
              f"{1000 * our_seconds:11.1f}{ratios[-1]:7.1f}{gap:11.5f}", flush=True)
    print(f"geometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}")
    shares = (f"{name} {share / len(meshes):.0%}" for name, share in phases.most_common())
    print("share of the work:", ", ".join(shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ifile", type=Path, help="a folder with ifile's lod-chain.mjs and measure.mjs, and looks.mjs")
    parser.add_argument("meshes", type=Path, nargs="+", help="OBJ files, or folders of them")
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    meshes = [mesh for path in options.meshes for mesh in (sorted(path.rglob("*.obj")) if path.is_dir() else [path])]
    compare(meshes, install_scripts(options.ifile), options.turns)


if __name__ == "__main__":
    main()
