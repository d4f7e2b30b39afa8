"""Makes a project large in one way or another, quickly: `git fast-import` writes straight into its hub."""
import json
import os
import subprocess
from typing import Iterable, Iterator

from projects import Project

LEDGER = "refs/runner/ledger"
Files = Iterable[tuple[str, bytes]]


def in_hub(project: Project, *arguments: str) -> str:
    return project.git("--git-dir", str(project.hub), *arguments)


def import_commits(project: Project, parent: str, commits: Iterable[tuple[str, Files]]) -> None:
    """Each commit is a ref to move and the files to add to `parent`."""
    parent = in_hub(project, "rev-parse", parent)
    command = ["git", "--git-dir", str(project.hub), "-c", "pack.compression=0", "fast-import", "--quiet", "--depth=0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        for ref, files in commits:
            importer.stdin.write(f"commit {ref}\ncommitter bench <bench@example.com> 1700000000 +0000\n"
                                 f"data 4\nbulk\nfrom {parent}\n".encode())
            for path, content in files:
                importer.stdin.write(f"M 100644 inline {path}\ndata {len(content)}\n".encode() + content + b"\n")
    if importer.returncode != 0:
        raise subprocess.CalledProcessError(importer.returncode, command)


def add_files(project: Project, count: int) -> None:
    files = ((f"art/{n // 2500}/{n // 50 % 50}/{n}.txt", b"%d" % n) for n in range(count))
    import_commits(project, "main", [("refs/heads/main", files)])
    project.pull()


def add_megabytes(project: Project, count: int) -> None:
    """In files of 1 MB, of which the clone takes no copy."""
    noise = os.urandom(1_000_000)
    files = ((f"art/bulk/{n // 100}/{n}.png", b"%d" % n + noise) for n in range(count))
    import_commits(project, "main", [("refs/heads/main", files)])
    project.write(".git/objects/info/alternates", f"{project.hub}/objects\n")
    project.git("sparse-checkout", "set", "--no-cone", "/*", "!/art/bulk")


def add_branches(project: Project, count: int) -> None:
    """Each has a commit of its own, which sets nothing off."""
    import_commits(project, "main", ((f"refs/heads/topic{n}", [("notes", b"%d" % n)]) for n in range(count)))


def add_runs(project: Project, count: int) -> None:
    """Copies of its first run, none of them pruned yet, and a full history for its files."""
    def stored(name: str) -> str:
        return in_hub(project, "show", f"{LEDGER}:{name}")

    def files() -> Iterator[tuple[str, bytes]]:
        yield "ledger.json", json.dumps(json.loads(stored("ledger.json")) | {"last_run": count}).encode()
        run, log = json.loads(stored("runs/0/1.json")), stored("runs/0/1.log")
        for number in range(2, count + 1):
            yield f"runs/{number // 100}/{number}.json", json.dumps(run | {"number": number}).encode()
            yield f"runs/{number // 100}/{number}.log", f"{log}\n{number}\n".encode()
        older = [{"blob": os.urandom(20).hex(), "run": number} for number in range(count - 199, count)]
        for name in in_hub(project, "ls-tree", "-r", "--name-only", LEDGER, "files").splitlines():
            yield name, json.dumps([[path, {key: older + items if key in ("taken", "written") else items
                                            for key, items in history.items()}]
                                    for path, history in json.loads(stored(name))]).encode()

    import_commits(project, LEDGER, [(LEDGER, files())])
