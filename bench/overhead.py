#!/usr/bin/env python3
"""Measures what the runner itself costs: a run beside a plain push, steps beside act, idling, and each command."""
import argparse
import shutil
import statistics
import time
from pathlib import Path
from typing import Callable

from projects import Project, action
from timing import CHECKOUT, RUNNER, median_seconds, scratch_folder

ACT = shutil.which("act") or CHECKOUT / ".deps/act/bin/act"
STEPS = 100
IDLE_SECONDS = 3


def row(work: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{work:<22}{ours * 1e3:7.1f} ms {ours / theirs:6.2f} x {peer} ({theirs * 1e3:.1f} ms)", flush=True)


def push_to_save(folder: Path, turns: int) -> None:
    project, plain = Project(folder / "watched"), Project(folder / "plain", "")
    saves, pushes = [], []
    with project.switched_on():
        for _ in range(turns):
            time.sleep(0.1)  # The kernel is still taking down the last run's network.
            pushes.append(plain.plain_push().cost().seconds)
            saves.append(project.seconds_to_save())
    row("push to save", statistics.median(saves), "git push", statistics.median(pushes))


def many_steps(folder: Path, turns: int) -> None:
    if not Path(ACT).exists():
        return print("act is missing: `scripts/setup --all` installs it")
    steps = "".join(f"    - run: echo {number}\n" for number in range(STEPS))
    project = Project(folder / "steps", action(steps))
    project.write(".github/workflows/steps.yml", f"on: push\njobs:\n  job:\n    runs-on: host\n    steps:\n{steps}")
    project.push_a_change()
    # act calls a public address whatever its options, so it gets no network.
    act = project.program("unshare", "--map-root-user", "--net", ACT, "push", "--platform=host=-self-hosted",
                          "--no-cache-server", "--container-daemon-socket=-")
    ours = [project.run_of_a_change(), project.program(RUNNER, "run", "copy")]
    pushed, tried, theirs = median_seconds([*ours, act], turns)
    row(f"{STEPS} steps, pushed", pushed, "act", theirs)
    row(f"{STEPS} steps, `run`", tried, "act", theirs)


def idle(folder: Path, _: int) -> None:
    with Project(folder / "idle").switched_on() as machine:
        facts = Path(f"/proc/{machine.pid}")

        def busy_nanoseconds() -> int:
            return sum(int(thread.read_text().split()[0]) for thread in facts.glob("task/*/schedstat"))

        time.sleep(1)
        before = busy_nanoseconds()
        time.sleep(IDLE_SECONDS)
        busy = busy_nanoseconds() - before
        kilobytes = int((facts / "status").read_text().partition("VmRSS:")[2].split()[0])
    print(f"{'idle':<22}{kilobytes * 1024 / 1e6:7.1f} MB resident, {busy / 1e6:g} ms of CPU in {IDLE_SECONDS} s")


def commands(folder: Path, turns: int) -> None:
    project = Project(folder / "commands")
    project.run_of_a_change().cost()

    def compare(ours: str, theirs: str, prepare: Callable[[], None] = lambda: None) -> None:
        pair = [project.program(RUNNER, *ours.split(), prepare=prepare),
                project.program("sh", "-c", theirs, prepare=prepare)]
        mine, peer = median_seconds(pair, turns)
        row(ours, mine, theirs, peer)

    compare("--help", "git --help")
    compare("runs", "git fetch && git log")
    compare("machines", "git ls-remote")
    compare("check", "git status")
    compare("run copy", "git status")
    compare("sync", "git pull")
    compare("save -m work", "git add -A && git commit -m work", project.edit)
    compare("push", "git push", project.commit_a_change)
    with project.switched_on():
        compare("doctor", "git ls-remote")


def main() -> None:
    parts = {part.__name__: part for part in (push_to_save, many_steps, idle, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--turns", type=int, default=15)
    options = parser.parse_args()
    with scratch_folder() as folder:
        for name in [options.only] if options.only else parts:
            parts[name](folder, options.turns)


if __name__ == "__main__":
    main()
