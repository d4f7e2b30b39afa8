"""Times whole processes that take turns, so that a busy moment slows all of them alike."""
import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Sequence

CHECKOUT = Path(__file__).resolve().parents[1]
RUNNER = CHECKOUT / "build/bin/runner"


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="runner-bench-") as folder:
        yield Path(folder)


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # At the peak, and never less than this script's own.


@dataclass
class Program:
    arguments: Sequence[str | Path]
    folder: Path
    environment: dict[str, str] = field(default_factory=os.environ.copy)
    prepare: Callable[[], None] = lambda: None

    def output(self) -> str:
        self.prepare()
        return subprocess.run(self.arguments, cwd=self.folder, env=self.environment, check=True,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout

    def cost(self) -> Cost:
        self.prepare()
        start = time.perf_counter()
        with subprocess.Popen(self.arguments, cwd=self.folder, env=self.environment,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        if status != 0:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), self.arguments)
        return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def median_costs(programs: Sequence[Program], turns: int) -> list[Cost]:
    rounds = [[program.cost() for program in programs] for _ in range(turns)]
    return [Cost(statistics.median(cost.seconds for cost in column), max(cost.megabytes for cost in column))
            for column in zip(*rounds)]


def median_seconds(programs: Sequence[Program], turns: int) -> list[float]:
    return [cost.seconds for cost in median_costs(programs, turns)]
