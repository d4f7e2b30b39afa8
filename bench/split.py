#!/usr/bin/env python3
"""Times a split backlog on two machines and on one, with a core for each machine, and counts the hub's pushes."""
import argparse
import os
import time

from generated import hill
from team import Clone, make_hub, team_project
from timing import RUNNER, scratch_folder


def work_off(meshes: list[str], split: int, machines: int) -> tuple[float, float]:
    """Returns the seconds, and the pushes for each run."""
    with scratch_folder() as scratch:
        hub = make_hub(scratch)
        maker = Clone(hub, "maker")
        team_project(maker, more_keys=f"split: {split}\n")
        for number, mesh in enumerate(meshes):
            maker.write(f"Characters/hill{number}.obj", mesh)
        maker.run(RUNNER, "save", "-m", "a backlog")
        maker.run(RUNNER, "push")
        (hub / "hooks/post-receive").write_text("#!/bin/sh\necho >> pushes\n")
        (hub / "hooks/post-receive").chmod(0o755)
        clones = [Clone(hub, f"machine{number}") for number in range(machines)]
        cores = sorted(os.sched_getaffinity(0))

        start = time.perf_counter()
        running = [clone.start("--once", before=("taskset", "-c", str(core))) for clone, core in zip(clones, cores)]
        for process in running:
            process.wait()
        seconds = time.perf_counter() - start
        runs = maker.runs()
        if sum(run["count"] for run in runs if run["status"] == "succeeded") != len(meshes):
            raise SystemExit("the machines left meshes undone")
        return seconds, len((hub / "pushes").read_text()) / len(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshes", type=int, default=48)
    parser.add_argument("--split", type=int, default=8)
    options = parser.parse_args()
    meshes = [hill(150, 1 + number / options.meshes) for number in range(options.meshes)]
    (one, _), (two, pushes) = (work_off(meshes, options.split, machines) for machines in (1, 2))
    print(f"one machine {one:.2f} s, two {two:.2f} s: {one / two:.2f} times as fast, with {pushes:.1f} pushes a run")


if __name__ == "__main__":
    main()
