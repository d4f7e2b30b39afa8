#!/usr/bin/env python3
"""Cuts copies of models, and checks in Blender that each level has its source's size, orientation, materials and bones,
and follows it through its animations. Renders each source with its levels.

Blender cannot read .mesh or meshopt-compressed glTF, which `runner` turns into uncut GLB for it, nor ASCII FBX, which
Assimp's own exporter (Debian's assimp-utils) does.
"""
import argparse
import json
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from blender import run_blender
from timing import RUNNER, Program, scratch_folder

EXTENSIONS = {".obj", ".glb", ".gltf", ".fbx", ".mesh"}


def cut(mesh: Path, *options: str) -> list[Path]:
    report = json.loads(Program([RUNNER, "lod", "--json", *options, mesh.name], mesh.parent).output())
    return [mesh.parent / level["file"] for level in report["meshes"][0]["levels"]]


def uncut_glb(mesh: Path) -> Path:
    copy = Path(shutil.copyfile(mesh, mesh.with_name(mesh.name.replace(".", "_") + mesh.suffix)))
    return cut(copy, "--format", "glb", "--keep", "**", "--cap", "100000000")[0]


def exported_by_assimp(mesh: Path) -> Path:
    """Assimp leaves the file's unit and axes to its caller. Only files with Y up are handled here."""
    if shutil.which("assimp") is None:
        sys.exit(f"{mesh.name} is ASCII FBX, which takes the program `assimp` to check; install assimp-utils")
    glb = mesh.with_name("assimp.glb")
    subprocess.run(["assimp", "export", mesh.name, glb.name, "-fglb2"], cwd=mesh.parent, check=True,
                   stdout=subprocess.DEVNULL)
    unit = re.search(rb'"UnitScaleFactor".*,\s*([\d.]+)', mesh.read_bytes())
    content = glb.read_bytes()
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    document = json.loads(content[20:end])
    scene = document["scenes"][0]
    document["nodes"].append({"children": scene["nodes"], "scale": [float(unit[1] if unit else 1) / 100] * 3})
    scene["nodes"] = [len(document["nodes"]) - 1]
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(content) - end, len(text), b"JSON")
    glb.write_bytes(header + text + content[end:])
    return glb


def readable(file: Path) -> Path:
    if file.suffix.lower() == ".mesh" or b"EXT_meshopt_compression" in file.read_bytes():
        return uncut_glb(file)
    if file.suffix.lower() == ".fbx" and not file.read_bytes().startswith(b"Kaydara"):
        return exported_by_assimp(file)
    return file


def check(mesh: Path, pictures: Path | None, options: list[str]) -> bool:
    print(mesh, flush=True)
    with scratch_folder() as scratch:
        for file in mesh.parent.rglob("*"):
            if file.is_file() and (file == mesh or file.suffix.lower() not in EXTENSIONS):
                copy = scratch / file.relative_to(mesh.parent)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        source = scratch / mesh.name
        try:
            files = [readable(file) for file in [source, *cut(source, *options)]]
        except subprocess.CalledProcessError as failure:
            print(f"  FAULT: {failure}\n{failure.output}")
            return False
        picture = str(pictures.resolve() / f"{mesh.name}.png") if pictures else "-"
        script = Path(__file__).resolve().with_name("blender_compare.py")
        blender = run_blender(["-P", script, "--", picture, *files], source.parent)
    lines = [" " + line[1:] for line in blender.stdout.splitlines() if line.startswith("| ")]
    if blender.returncode != 0:
        lines += ["  FAULT: Blender failed", blender.stdout[-600:]]
    print(*lines, sep="\n", flush=True)
    return not any("FAULT" in line for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", help="files, or folders of them")
    parser.add_argument("--pictures", type=Path, help="a folder for the renders")
    parser.add_argument("--format", help="as for `runner lod`")
    options = parser.parse_args()
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    files = [file for path in options.models for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    results = [check(file, options.pictures, ["--format", options.format] if options.format else [])
               for file in files if file.suffix.lower() in EXTENSIONS]
    print(f"{sum(results)} of {len(results)} models pass")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
