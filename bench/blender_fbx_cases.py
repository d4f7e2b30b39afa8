"""Writes a rigged, animated model as FBX in many ways, for blender_check.py.

blender -b -P bench/blender_fbx_cases.py -- FOLDER
"""
import importlib
import sys
from pathlib import Path
from typing import Any

bpy: Any = importlib.import_module("bpy")

FOLDER = Path(sys.argv[-1]).resolve()
EXPORTS: dict[str, dict[str, object]] = {
    "default": {},
    "unit_scale": {"apply_scale_options": "FBX_SCALE_UNITS", "add_leaf_bones": False},
    "hundredth": {"global_scale": 0.01},
    "z_up": {"axis_up": "Z", "axis_forward": "Y", "apply_scale_options": "FBX_SCALE_ALL", "global_scale": 2.54},
    "x_up": {"axis_up": "X", "axis_forward": "-Y", "primary_bone_axis": "X", "secondary_bone_axis": "-Y"},
    "deform_only": {"use_armature_deform_only": True, "armature_nodetype": "ROOT"},
}


def add_rig() -> Any:
    bpy.ops.object.armature_add(enter_editmode=True, location=(0.5, 1, 0))
    rig = bpy.context.object
    bones = rig.data.edit_bones
    bones.remove(bones[0])
    for index in range(6):
        bone = bones.new(f"Part{index}")
        bone.head, bone.tail, bone.roll = (0, 0, index / 2), (0.1, 0, index / 2 + 0.5), index / 3
        bone.parent = bones.get(f"Part{index - 1}")
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.scale, rig.rotation_euler = (1.5,) * 3, (0.1, 0, 0.7)
    return rig


def paint(material: Any) -> None:
    material.use_nodes = True
    nodes = material.node_tree.nodes
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("grid", 64, 64)
    texture.image.generated_type, texture.image.filepath_raw = "COLOR_GRID", str(FOLDER / "grid.png")
    texture.image.save()
    material.node_tree.links.new(texture.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])


def add_body(rig: Any) -> Any:
    """Has six influences on most vertices and none on some, two materials, and two shape keys."""
    bpy.ops.mesh.primitive_monkey_add(location=(0.2, 0, 1.5), rotation=(0.3, 0.2, 0))
    body = bpy.context.object
    body.name, body.parent, body.scale = "Part1", rig, (0.8, 0.8, 1.4)
    body.modifiers.new("skin", "ARMATURE").object = rig
    for index in range(6):
        group = body.vertex_groups.new(name=f"Part{index}")
        for vertex in body.data.vertices:
            if vertex.co.x < 1.1:
                group.add([vertex.index], 1 / (1 + 9 * (vertex.co.z + 1 - index / 3) ** 2), "REPLACE")
    for name, colour in (("Red", (1, 0, 0, 1)), ("Blue", (0, 0, 1, 1))):
        body.data.materials.append(bpy.data.materials.new(name))
        body.data.materials[-1].diffuse_color = colour
    paint(body.data.materials[0])
    for face in body.data.polygons:
        face.material_index = face.center.x > 0
    body.shape_key_add(name="Basis")
    for axis, name in enumerate(("Wide", "Deep")):
        for point in body.shape_key_add(name=name, from_mix=False).data:
            point.co[axis] *= 1.5 if point.co.z > 0 else 1
    return body


def add_hats(rig: Any) -> None:
    """Two instances of one mesh on a bone, one of them mirrored."""
    bpy.ops.mesh.primitive_cone_add(radius1=0.3, depth=0.6, location=(0.5, 0, 0))
    hat = bpy.context.object
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Part5"
    twin = hat.copy()
    twin.location.x, twin.scale.x = -0.5, -1
    bpy.context.collection.objects.link(twin)


def animate(rig: Any, body: Any) -> None:
    for frame, amount in ((1, 0.0), (11, 0.5), (21, -0.3)):
        rig.location.x = 0.5 + amount
        rig.keyframe_insert("location", frame=frame)
        for bone in rig.pose.bones:
            bone.rotation_mode, bone.rotation_euler, bone.scale = "XYZ", (amount, 0.2, -amount), (1 + amount / 9,) * 3
            bone.keyframe_insert("rotation_euler", frame=frame)
            bone.keyframe_insert("scale", frame=frame)
        body.data.shape_keys.key_blocks["Deep"].value = abs(amount) * 2
        body.data.shape_keys.key_blocks["Deep"].keyframe_insert("value", frame=frame)
    bpy.context.scene.frame_end = 21
    bpy.context.scene.frame_set(1)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rig = add_rig()
    body = add_body(rig)
    add_hats(rig)
    animate(rig, body)
    for name, options in EXPORTS.items():
        bpy.ops.export_scene.fbx(filepath=str(FOLDER / f"{name}.fbx"), bake_anim_use_all_actions=False,
                                 bake_anim_use_nla_strips=False, **options)
    body.data.shape_keys.key_blocks["Wide"].value = 0.7
    bpy.ops.export_scene.fbx(filepath=str(FOLDER / "still.fbx"), bake_anim=False, path_mode="COPY", embed_textures=True)


main()
