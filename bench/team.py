"""A hub on this disk with clones and machines, for the measurements of a team."""
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, Callable

from timing import RUNNER


def user_environment(home: Path) -> dict[str, str]:
    """Leads to none of the real user's settings or caches."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "GIT_"))}
    return inherited | {"HOME": str(home)}


def make_home(home: Path, name: str) -> None:
    home.mkdir()
    (home / ".gitconfig").write_text(f"[user]\nname = {name}\nemail = {name}@example.com\n"
                                     "[init]\ndefaultBranch = main\n")


class Clone:
    """A user with a home folder and a clone of their own."""

    def __init__(self, hub: Path, name: str) -> None:
        self.name, self.folder = name, hub.with_name(name)
        self.home = hub.with_name(name + "-home")
        make_home(self.home, name)
        self.environment = user_environment(self.home)
        self.folder.mkdir()
        self.git("clone", "--quiet", str(hub), ".")

    def run(self, *arguments: str | Path, check: bool = True) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(arguments, cwd=self.folder, env=self.environment, check=check, capture_output=True,
                              text=True)

    def git(self, *arguments: str) -> str:
        return self.run("git", *arguments).stdout.strip()

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def runs(self) -> list[dict[str, Any]]:
        return list(json.loads(self.run(RUNNER, "runs", "--json", "--all").stdout))

    def start(self, *options: str, before: tuple[str, ...] = ()) -> "subprocess.Popen[bytes]":
        with self.folder.with_suffix(".log").open("ab") as log:
            return subprocess.Popen([*before, RUNNER, "start", "--name", self.name, *options], cwd=self.folder,
                                    env=self.environment, stdout=log, stderr=log)


def make_hub(folder: Path) -> Path:
    hub = folder / "hub.git"
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", hub], check=True)
    return hub


def team_project(clone: Clone, first_step: str = "", more_keys: str = "") -> None:
    clone.run(RUNNER, "init", ".", "--template", "roblox")
    action = clone.folder / ".interlinked/actions/meshes.yml"
    text = action.read_text().replace("runs-on: maker", "runs-on: team")
    action.write_text(text.replace("steps:\n", "steps:\n" + first_step) + more_keys)


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            return False
        time.sleep(0.5)
    return True
