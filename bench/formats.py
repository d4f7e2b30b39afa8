#!/usr/bin/env python3
"""Times `runner lod` on one model in each format, at a small and a large size. Blender writes the files."""
import argparse
import json
from pathlib import Path

from blender import run_blender
from chains import remove_levels
from timing import RUNNER, Program, median_seconds, scratch_folder

# A bumpy ball with normals and UVs.
EXPORT = """
import bpy, numpy, mathutils
numpy.bool = bool
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_uv_sphere_add(segments=32, ring_count=16)
ball = bpy.context.object
ball.modifiers.new("finer", "SUBSURF").levels = {subdivisions}
bpy.ops.object.modifier_apply(modifier="finer")
for vertex in ball.data.vertices:
    vertex.co *= 1 + mathutils.noise.noise(vertex.co * 3) / 5
bpy.ops.object.shade_smooth()
bpy.ops.wm.obj_export(filepath="obj/ball.obj", export_materials=False)
bpy.ops.export_scene.gltf(filepath="glb/ball.glb")
bpy.ops.export_scene.gltf(filepath="gltf/ball.gltf", export_format="GLTF_SEPARATE")
bpy.ops.export_scene.fbx(filepath="fbx/ball.fbx")
"""
FORMATS = ["obj", "glb", "gltf", "mesh", "fbx"]


def write_models(folder: Path, subdivisions: int) -> None:
    for name in FORMATS:
        (folder / name).mkdir()
    run_blender(["--python-expr", EXPORT.format(subdivisions=subdivisions)], folder).check_returncode()
    Program([RUNNER, "lod", "--format", "mesh", "--cap", "100000000", "ball.obj"], folder / "obj").output()
    (folder / "obj/ball.lod0.mesh").rename(folder / "mesh/ball.mesh")


def chain(folder: Path) -> Program:
    return Program([RUNNER, "lod", "--json", f"ball.{folder.name}"], folder, prepare=lambda: remove_levels(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    print(f"{'format':8}{'triangles':>10}{'levels':>8}{'ms':>9}{'us each':>9}{'over OBJ':>10}")
    for subdivisions in (1, 4):
        with scratch_folder() as scratch:
            write_models(scratch, subdivisions)
            times = median_seconds([chain(scratch / name) for name in FORMATS], options.turns)
            for name, seconds in zip(FORMATS, times):
                report = json.loads(chain(scratch / name).output())
                mesh = report["meshes"][0]
                print(f"{name:8}{mesh['triangles']:10}{len(mesh['levels']):8}{1000 * seconds:9.1f}"
                      f"{1e6 * seconds / mesh['triangles']:9.2f}{seconds / times[0]:10.2f}", flush=True)


if __name__ == "__main__":
    main()
