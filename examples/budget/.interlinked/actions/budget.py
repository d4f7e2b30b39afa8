"""usage: budget.py MESH. Prints a line if the mesh is over its budget or cannot be read."""
import json
import shutil
import subprocess
import sys
import uuid
from pathlib import Path


def budget_of(mesh: Path) -> int:
    """That of the nearest folder above the mesh that has one, in any letter case."""
    listed: dict[str, int] = json.loads(Path(__file__).with_name("budgets.json").read_bytes())
    budgets = {Path(folder.casefold()): most for folder, most in listed.items()}
    folders = Path(str(mesh).casefold()).parents
    return next((budgets[folder] for folder in folders if folder in budgets), sys.maxsize)


def check(mesh: Path) -> None:
    # Under a name of its own, since hero.fbx and hero.glb would compete for the name of their level.
    alias = mesh.with_stem(uuid.uuid4().hex)
    shutil.copyfile(mesh, alias)
    # With a cap that nothing reaches, `runner lod` reads the mesh, counts as Roblox does and cuts nothing.
    command = ["runner", "lod", "--json", "--levels", "1", "--cap", "1000000000", f"./{alias}"]
    result = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    alias.unlink()
    for error in result["errors"]:
        print(f"{mesh}: {error['message']}")
    for counted in result["meshes"]:
        for level in counted["levels"]:
            Path(level["file"]).unlink()
        if counted["triangles"] > (budget := budget_of(mesh)):
            print(f"{mesh}: {counted['triangles']} triangles, {counted['triangles'] - budget} over its {budget}")


if __name__ == "__main__":
    check(Path(sys.argv[1]))
