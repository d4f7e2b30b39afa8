"""Projects with a trivial action and a hub on this disk, for the measurements of the runner itself."""
import contextlib
import itertools
import subprocess
import time
from pathlib import Path
from typing import Callable, Iterator

from team import Clone, make_hub
from timing import RUNNER, Program

COPY = "mkdir -p out && cp \"$FILE\" out/"
SERIAL = itertools.count()


def action(steps: str = f"  - run: {COPY}\n    each: changed\n", read: str = "in/**") -> str:
    return (f"name: Copy\non:\n  push:\n    paths: [in/**]\nruns-on: maker\n"
            f"needs:\n  read: [{read}]\n  write: [out/**]\nsteps:\n{steps}")


class Project(Clone):
    """A maker's clone in a new `folder`, with its hub beside it. An empty `action_text` leaves it without an action."""

    def __init__(self, folder: Path, action_text: str = action()) -> None:
        folder.mkdir()
        self.hub = make_hub(folder)
        super().__init__(self.hub, "studio")
        self.write(".interlinked/actions/copy.yml" if action_text else "README", action_text)
        self.commit()
        self.push()

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=work")

    def push(self) -> None:
        self.git("push", "--quiet", "origin", "main")

    def pull(self) -> None:
        self.git("pull", "--quiet", "--ff-only", "origin", "main")

    def edit(self) -> None:
        self.write("in/a", f"version {next(SERIAL)}\n")

    def commit_a_change(self) -> None:
        """On top of the hub's tip, so that a push will go through."""
        self.pull()
        self.edit()
        self.commit()

    def push_a_change(self) -> None:
        self.commit_a_change()
        self.push()

    def program(self, *arguments: str | Path, prepare: Callable[[], None] = lambda: None) -> Program:
        return Program(arguments, self.folder, self.environment, prepare)

    def run_of_a_change(self) -> Program:
        """`runner start --once`, with a fresh change waiting each time."""
        return self.program(RUNNER, "start", "--once", prepare=self.push_a_change)

    def plain_push(self) -> Program:
        return self.program("git", "push", "--quiet", "origin", "main", prepare=self.commit_a_change)

    @contextlib.contextmanager
    def switched_on(self) -> Iterator["subprocess.Popen[bytes]"]:
        with self.start() as machine:
            try:
                self.seconds_to_save()
                yield machine
            finally:
                machine.terminate()

    def seconds_to_save(self) -> float:
        """Pushes a change, and times from the end of that push until a running machine's save is in the hub."""
        self.commit_a_change()
        pushed = self.git("rev-parse", "HEAD")
        self.push()
        start = time.perf_counter()
        while (self.hub / "refs/heads/main").read_text().strip() == pushed:
            if time.perf_counter() - start > 30:
                raise TimeoutError(self.folder.with_suffix(".log").read_text())
            time.sleep(0.001)
        return time.perf_counter() - start
