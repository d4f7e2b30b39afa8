#!/usr/bin/env python3
"""Measures how the runner's time grows with a project's files, runs, bytes and branches."""
import argparse
import shutil
from pathlib import Path
from typing import Callable

from generated import hill
from large_projects import add_branches, add_files, add_megabytes, add_runs
from projects import SERIAL, Project, action
from timing import RUNNER, Program, median_seconds, scratch_folder

Work = Callable[[Project], Program]
MESH_ACTION = ("on: {push: {paths: [art/hero.obj]}}\nneeds: {read: [art/**], write: [art/*.lod*.obj]}\n"
               "steps: [{uses: lod-chain}]\n")


def command(*arguments: str, prepare: Callable[[Project], None] = lambda _: None) -> Work:
    return lambda project: project.program(RUNNER, *arguments, prepare=lambda: prepare(project))


def push_a_mesh(project: Project) -> None:
    project.write("art/hero.obj", f"# {next(SERIAL)}\n" + hill(70, 1.37 + next(SERIAL) / 1000))
    project.pull()
    project.commit()
    project.push()


def push_a_mesh_to_a_new_machine(project: Project) -> None:
    push_a_mesh(project)
    shutil.rmtree(project.home / ".cache", ignore_errors=True)


def get_behind(project: Project) -> None:
    project.push_a_change()
    project.git("reset", "--quiet", "--hard", "HEAD~")


RUN: dict[str, Work] = {"a run": Project.run_of_a_change, "`runs`": command("runs")}
COMMANDS: dict[str, Work] = {
    "`check`": command("check"), "`run`": command("run", "copy"), "`sync`": command("sync", prepare=get_behind),
    "`push`": command("push", prepare=Project.commit_a_change),
    "`save`": command("save", "-m", "work", prepare=Project.edit)}


def compare(title: str, large: Project, small: Project, works: dict[str, Work], turns: int) -> None:
    print(title)
    for name, work in works.items():
        ours, base = median_seconds([work(large), work(small)], turns)
        print(f"  {name:<34}{ours * 1e3:8.1f} ms {ours / base:6.2f} x {base * 1e3:.1f} ms", flush=True)


def pair(folder: Path, action_text: str = action()) -> tuple[Project, Project]:
    large, small = Project(folder / "large", action_text), Project(folder / "small", action_text)
    for project in large, small:
        project.run_of_a_change().cost()
    return large, small


def many_files(folder: Path, turns: int) -> None:
    large, small = pair(folder)
    add_files(large, 50_000)
    compare("50,000 files", large, small, RUN | COMMANDS, turns)


def many_runs(folder: Path, turns: int) -> None:
    large, small = pair(folder)
    add_runs(large, 10_000)
    compare("10,000 runs", large, small, RUN, turns)


def many_branches(folder: Path, turns: int) -> None:
    large, small = pair(folder)
    add_branches(large, 100)
    compare("100 branches", large, small, RUN | COMMANDS, turns)


def many_bytes(folder: Path, turns: int) -> None:
    large, small = pair(folder, action(read="in/**, art/**"))
    for project in large, small:
        project.pull()
        project.write(".interlinked/actions/meshes.yml", MESH_ACTION)
        project.commit()
        project.push()
    add_megabytes(large, 2000)
    compare("2 GB in `read`", large, small, {
        "the built-in step": command("start", "--once", prepare=push_a_mesh),
        "the same, on a machine's first run": command("start", "--once", prepare=push_a_mesh_to_a_new_machine)}, turns)
    compare("2 GB in `read`, for a script", large, small, {"its first run": Project.run_of_a_change}, 1)
    compare("  and from then on", large, small, {"a run": Project.run_of_a_change}, turns)


def main() -> None:
    parts = {"files": many_files, "runs": many_runs, "branches": many_branches, "bytes": many_bytes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--turns", type=int, default=7)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        with scratch_folder() as folder:
            parts[name](folder, options.turns)


if __name__ == "__main__":
    main()
