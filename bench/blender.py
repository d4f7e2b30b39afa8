"""Starts Blender without a window."""
import os
import shutil
import subprocess
from pathlib import Path


def run_blender(arguments: list[str | Path], folder: Path) -> subprocess.CompletedProcess[str]:
    # Debian's Blender takes its modules from the first Python on the path, which must be the system's.
    return subprocess.run([shutil.which("blender") or "blender", "-b", "--python-exit-code", "1", *arguments],
                          cwd=folder, env=os.environ | {"PATH": "/usr/bin:/bin"},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
