"""Times whole processes that take turns, so that a busy moment slows all of them alike."""
import os
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Sequence

CHECKOUT = Path(__file__).resolve().parents[1]
RUNNER = CHECKOUT / "build/bin/runner"


@dataclass
class Program:
    arguments: Sequence[str | Path]
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)
    prepare: Callable[[], None] = lambda: None

    def output(self) -> str:
        self.prepare()
        return subprocess.run(self.arguments, cwd=self.folder, env=os.environ | self.variables, check=True,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout

    def seconds(self) -> float:
        self.prepare()
        environment = os.environ | self.variables
        start = time.perf_counter()
        subprocess.run(self.arguments, cwd=self.folder, env=environment, check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.perf_counter() - start


def median_seconds(programs: Sequence[Program], turns: int) -> list[float]:
    rounds = [[program.seconds() for program in programs] for _ in range(turns)]
    return [statistics.median(column) for column in zip(*rounds)]
