#!/usr/bin/env python3
"""Pushes meshes from three clones while machines are killed and paused and the hub goes away, and checks the result."""
import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Iterator

from generated import hill
from team import Clone, make_hub, team_project, wait_until
from timing import RUNNER

LEASE = "4"


class Machines:
    def __init__(self, hub: Path, count: int) -> None:
        self.clones = [Clone(hub, f"machine{number}") for number in range(count)]
        self.processes = [clone.start("--lease", LEASE) for clone in self.clones]
        self.paused: dict[int, float] = {}

    def kill(self, number: int) -> None:
        self.processes[number].kill()
        self.processes[number].wait()
        self.paused.pop(number, None)
        self.processes[number] = self.clones[number].start("--lease", LEASE)

    def pause(self, number: int, seconds: float) -> None:
        self.processes[number].send_signal(signal.SIGSTOP)
        self.paused[number] = time.monotonic() + seconds

    def resume(self, everyone: bool = False) -> None:
        for number in [number for number, end in self.paused.items() if everyone or end < time.monotonic()]:
            self.processes[number].send_signal(signal.SIGCONT)
            del self.paused[number]

    def end(self) -> None:
        self.resume(everyone=True)
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            process.wait()


def play(hub: Path, makers: list[Clone], machines: Machines, pushes: int, chance: random.Random) -> list[str]:
    """Returns the people's saves."""
    saves = []
    troubles: Counter[str] = Counter()
    for push in range(pushes):
        maker = chance.choice(makers)
        name = f"Characters/{maker.name}-{chance.randrange(6)}.obj"
        if (maker.folder / name).exists() and chance.random() < 0.15:
            (maker.folder / name).unlink()
        else:
            maker.write(name, hill(chance.randint(14, 40), 1 + chance.random()))
        maker.run(RUNNER, "save", "-m", f"push {push}")
        saves.append(maker.git("rev-parse", "HEAD"))
        if not wait_until(lambda: maker.run(RUNNER, "push", check=False).returncode == 0, 60):
            sys.exit(f"{maker.name} could not push: {maker.run(RUNNER, 'push', check=False).stderr}")

        time.sleep(chance.random() / 5)
        trouble = chance.choices(["kill", "pause", "outage", "none"], [15, 10, 3, 72])[0]
        troubles[trouble] += 1
        # Those at work are the ones worth hitting.
        busy = {run["machine"] for run in maker.runs() if run["status"] == "running"} if trouble != "none" else set()
        numbers = [number for number, clone in enumerate(machines.clones) if clone.name in busy or not busy]
        if trouble == "kill":
            machines.kill(chance.choice(numbers))
        elif trouble == "pause":
            machines.pause(chance.choice(numbers), chance.uniform(1, 10))
        elif trouble == "outage":
            hub.rename(hub.with_name("away"))
            time.sleep(chance.uniform(0.2, 2))
            hub.with_name("away").rename(hub)
        machines.resume()
    print(f"{pushes} pushes, {troubles['kill']} kills, {troubles['pause']} pauses, {troubles['outage']} outages")
    return saves


def faults(judge: Clone, saves: list[str]) -> Iterator[str]:
    runs = judge.runs()
    print(", ".join(f"{count} {status}" for status, count in Counter(run["status"] for run in runs).items()))
    yield from (f"run {run['number']} is {run['status']}: {run['reason']}"
                for run in runs if run["status"] not in ("succeeded", "superseded"))
    history = judge.git("rev-list", "HEAD").split()
    yield from (f"the save {save} is lost" for save in saves if save not in history)
    made = judge.git("rev-list", "--author=runner on", "HEAD").split()
    if sorted(made) != sorted(run["save"] for run in runs if run["save"]):
        yield "the saves of machines are not those of the ledger, one for each run"

    fresh = judge.folder.with_name("fresh")
    shutil.copytree(judge.folder / "Characters", fresh, ignore=shutil.ignore_patterns("*.lod*"))
    judge.run(RUNNER, "lod", fresh)
    yield from judge.run("diff", "--brief", fresh, "Characters", check=False).stdout.splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machines", type=int, default=8)
    parser.add_argument("--pushes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="runner-soak-"))
    hub = make_hub(scratch)
    founder = Clone(hub, "founder")
    # Long enough for trouble to find a run at work.
    team_project(founder, first_step="  - run: sleep 1\n")
    founder.run(RUNNER, "save", "-m", "the action")
    founder.run(RUNNER, "push")
    makers = [Clone(hub, f"maker{number}") for number in range(3)]
    machines = Machines(hub, options.machines)
    try:
        saves = play(hub, makers, machines, options.pushes, random.Random(options.seed))
        machines.resume(everyone=True)
        wait_until(lambda: all(run["status"] not in ("queued", "running") for run in founder.runs()), 180)
    finally:
        machines.end()
    found = list(faults(Clone(hub, "judge"), saves))
    if found:
        sys.exit("\n".join([*found, f"The hub and the machines' logs are in {scratch}"]))
    shutil.rmtree(scratch)
    print("No save is lost, no run saved twice, and every chain matches its mesh.")


if __name__ == "__main__":
    main()
