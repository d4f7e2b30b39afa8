#!/usr/bin/env python3
"""Times `runner lod` beside ifile's script, checks `looks` against ifile's, and prints where the time goes."""
import argparse
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from chains import add_scripts_argument, ifiles_looks, meshes_in, report_of, runner_on, script_on
from timing import median_seconds, scratch_folder


def worst_looks_gap(scripts: Path, folder: Path, mesh: dict[str, Any]) -> float:
    levels = mesh["levels"]
    measured = ifiles_looks(scripts, folder, [mesh["file"], *(level["file"] for level in levels)])
    return max(abs(looks - float(level["looks"])) for (_, looks), level in zip(measured, levels))


def compare(meshes: list[Path], scripts: Path, turns: int) -> None:
    print(f"{'mesh':24}{'triangles':>10}{'script ms':>11}{'runner ms':>11}{'ratio':>7}{'looks gap':>11}")
    ratios = []
    phases: Counter[str] = Counter()
    for mesh in meshes:
        with scratch_folder() as scratch:
            ours = runner_on(mesh, scratch)
            theirs_seconds, our_seconds = median_seconds([script_on(mesh, scratch, scripts), ours], turns)
            report = report_of(ours)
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
    add_scripts_argument(parser)
    parser.add_argument("meshes", type=Path, nargs="+", help="OBJ files, or folders of them")
    parser.add_argument("--turns", type=int, default=9)
    options = parser.parse_args()
    compare(meshes_in(options.meshes, "*.obj"), options.ifile, options.turns)


if __name__ == "__main__":
    main()
