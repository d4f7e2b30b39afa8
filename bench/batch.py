#!/usr/bin/env python3
"""Times 200 mixed meshes on one core and on two: with `runner lod`, and as the run that one push sets off."""
import argparse
import itertools
import os
import shutil
from pathlib import Path

from chains import meshes_in, remove_levels
from team import make_home, user_environment
from timing import RUNNER, Program, median_seconds, scratch_folder

PATTERNS = ["*.obj", "*.glb", "*.fbx", "*.mesh"]


def copy_meshes(meshes: list[Path], count: int, folder: Path) -> None:
    """Goes round `meshes` as often as it takes, with the materials and images beside them."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, mesh in zip(range(count), itertools.cycle(meshes)):
        shutil.copyfile(mesh, folder / f"{number:03}-{mesh.name}")
    for parent in {mesh.parent for mesh in meshes}:
        for file in parent.iterdir():
            if file.is_file() and not any(map(file.match, [*PATTERNS, "*.gltf"])):
                shutil.copyfile(file, folder / file.name)


def on_cores(count: int) -> list[str | Path]:
    return ["taskset", "--cpu-list", ",".join(map(str, sorted(os.sched_getaffinity(0))[:count])), RUNNER]


def cutting(cores: int, meshes: Path) -> Program:
    return Program([*on_cores(cores), "lod", "."], meshes, prepare=lambda: remove_levels(meshes))


def run_of_a_push(cores: int, meshes: Path, home: Path) -> Program:
    """Each turn has a new project, hub and user."""
    environment = user_environment(home)

    def runner(*arguments: str) -> None:
        Program([RUNNER, *arguments], home, environment).output()

    def push() -> None:
        shutil.rmtree(home, ignore_errors=True)
        make_home(home, "maker")
        runner("init", "game", "--template", "roblox")
        runner("link", "game")
        runner("start", "--once", "--in", "game")
        shutil.copytree(meshes, home / "game/Characters", ignore=shutil.ignore_patterns("*.lod*"), dirs_exist_ok=True)
        runner("save", "game", "-m", "meshes")
        runner("push", "game")

    return Program([*on_cores(cores), "start", "--once", "--in", "game"], home, environment, push)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, nargs="+", help="folders of OBJ, GLB, FBX and .mesh files")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="leave out the push")
    options = parser.parse_args()
    if len(os.sched_getaffinity(0)) < 2:
        parser.error("this needs two cores")
    meshes = sorted({mesh for pattern in PATTERNS for mesh in meshes_in(options.meshes, pattern)})
    with scratch_folder() as scratch:
        folder = scratch / "meshes"
        copy_meshes(meshes, options.count, folder)
        work = {"runner lod": [cutting(cores, folder) for cores in (1, 2)]}
        if not options.quick:
            work["a push's run"] = [run_of_a_push(cores, folder, scratch / "home") for cores in (1, 2)]
        for name, programs in work.items():
            one, two = median_seconds(programs, options.turns)
            print(f"{name:14}one core {one:6.2f} s, two {two:6.2f} s, ratio {one / two:.2f}", flush=True)


if __name__ == "__main__":
    main()
