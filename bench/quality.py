#!/usr/bin/env python3
"""Prints our error over that of ifile's script at equal triangles: by `looks`, and by judge.mjs's true lighting."""
import argparse
import hashlib
import json
from pathlib import Path
from statistics import geometric_mean

from chains import Level, add_scripts_argument, error_ratios, ifiles_looks, meshes_in, report_of, runner_on, script_on
from timing import CHECKOUT, Program, scratch_folder

JUDGE = CHECKOUT / "bench/judge.mjs"
MOST_TRIANGLES = 2500

# For each level: its triangles, its `looks` and the judge's score.
Scores = list[tuple[int, float, float]]


def judged(folder: Path, files: list[str], looks: list[tuple[int, float]]) -> Scores:
    verdicts = json.loads(Program(["node", JUDGE, *files], folder).output())
    return [(triangles, score, verdict) for (triangles, score), verdict in zip(looks, verdicts)]


def scripts_scores(mesh: Path, scripts: Path, scratch: Path) -> Scores:
    inputs = [mesh, JUDGE, *sorted(scripts.glob("*.mjs"))]
    cache = scripts / f"{hashlib.sha256(b''.join(file.read_bytes() for file in inputs)).hexdigest()}.json"
    if not cache.exists():
        script = script_on(mesh, scratch, scripts)
        script.output()
        files = [mesh.name, *(level.name for level in script.folder.glob("*.lod*"))]
        cache.write_text(json.dumps(judged(script.folder, files, ifiles_looks(scripts, script.folder, files))))
    return [(triangles, looks, lit) for triangles, looks, lit in json.loads(cache.read_text())]


def our_scores(mesh: Path, scratch: Path) -> Scores:
    runner = runner_on(mesh, scratch)
    levels = report_of(runner)["meshes"][0]["levels"]
    return judged(runner.folder, [mesh.name, *(level["file"] for level in levels)],
                  [(level["triangles"], level["looks"]) for level in levels])


def by_measure(scores: Scores) -> tuple[list[Level], list[Level]]:
    return ([Level(triangles, 1 - looks) for triangles, looks, _ in scores],
            [Level(triangles, 1 - lit) for triangles, _, lit in scores])


def print_row(name: str, ratios: list[list[float]]) -> None:
    cells = (f"{geometric_mean(column):8.3f} ({len(column):2})" if column else f"{'-':>13}" for column in ratios)
    print(f"{name:24}", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_scripts_argument(parser)
    parser.add_argument("meshes", type=Path, nargs="+", help="OBJ files, or folders of them")
    options = parser.parse_args()
    print(f"{'mesh (levels compared)':24}{'looks':>14}{'true light':>14}")
    rows = []
    for mesh in meshes_in(options.meshes, "*.obj"):
        with scratch_folder() as scratch:
            ours = our_scores(mesh, scratch)
            theirs = [level for level in scripts_scores(mesh, options.ifile, scratch) if level[0] <= MOST_TRIANGLES]
        rows.append(list(map(error_ratios, by_measure(ours), by_measure(theirs))))
        print_row(mesh.stem, rows[-1])
    print_row("mean of all levels", [sum(column, []) for column in zip(*rows)])
    print_row("mean of the meshes", [[geometric_mean(mesh) for mesh in column if mesh] for column in zip(*rows)])


if __name__ == "__main__":
    main()
