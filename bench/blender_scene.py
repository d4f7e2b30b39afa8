"""A model as Blender reads it. Runs inside Blender."""
import importlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Blender's own modules have no type stubs.
bpy: Any = importlib.import_module("bpy")
mathutils: Any = importlib.import_module("mathutils")
bvhtree: Any = importlib.import_module("mathutils.bvhtree")
numpy: Any = importlib.import_module("numpy")
numpy.bool = bool  # Blender 3.4's glTF importer is older than Debian's NumPy.
# That importer would start the first animation, which overwrites the rest pose.
gltf_animation: Any = importlib.import_module("io_scene_gltf2.blender.imp.gltf2_blender_animation")
gltf_animation.BlenderAnimation.restore_animation = lambda *_: None

LONGEST_NAME = 63


@dataclass
class Surface:
    points: Any
    triangles: Any

    def size(self) -> float:
        return float(numpy.linalg.norm(self.points.max(0) - self.points.min(0)))

    def box_gap(self, other: "Surface") -> float:
        return float(max(abs(end(self.points, 0) - end(other.points, 0)).max() for end in (numpy.min, numpy.max)))

    def gaps_to(self, other: "Surface") -> Any:
        """How far some of these points are from the other surface."""
        scale = 1 / other.size()
        tree = bvhtree.BVHTree.FromPolygons((other.points * scale).tolist(), other.triangles.tolist())
        some = self.points[::1 + len(self.points) // 3000] * scale
        return numpy.array([tree.find_nearest(point)[3] for point in some]) / scale


def import_file(file: Path, **fbx_options: object) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if file.suffix.lower() == ".obj":
        bpy.ops.wm.obj_import(filepath=str(file))
    elif file.suffix.lower() == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(file), **fbx_options)
    else:
        bpy.ops.import_scene.gltf(filepath=str(file))


def has_image(material: Any) -> bool:
    nodes = material.node_tree.nodes if material.use_nodes else []
    return any(node.type == "TEX_IMAGE" and node.image and node.image.size[0] for node in nodes)


def settings() -> list[tuple[Any, str]]:
    """Everything that a take can change."""
    bones = [bone for thing in bpy.data.objects if thing.pose for bone in thing.pose.bones]
    return ([(thing, "matrix_basis") for thing in [*bpy.data.objects, *bones]]
            + [(key, "value") for keys in bpy.data.shape_keys for key in keys.key_blocks])


class Scene:
    """Only the scene that was made last can be used."""

    def __init__(self, file: Path) -> None:
        self.is_fbx = file.suffix.lower() == ".fbx"
        import_file(file, use_anim=False)
        self.rest = [getattr(*setting) for setting in settings()]
        self.rest = [value if isinstance(value, float) else value.copy() for value in self.rest]
        if self.is_fbx:
            import_file(file)
        self.pose(None, 0)

    def meshes(self) -> list[Any]:
        return [thing for thing in bpy.context.scene.objects if thing.type == "MESH"]

    def materials(self) -> dict[str, bool]:
        """Whether each material in use has a texture that Blender could load."""
        used = {thing.material_slots[index].material for thing in self.meshes() if thing.material_slots
                for index in {face.material_index for face in thing.data.polygons}}
        # Blender numbers materials that share a name, in the order in which it meets them.
        return {re.sub(r"(\.\d{3})+$", "", material.name): has_image(material) for material in used if material}

    def bones(self) -> set[str]:
        return {bone.name for armature in bpy.data.armatures for bone in armature.bones}

    def animated(self) -> list[Any]:
        return [thing for thing in [*bpy.data.objects, *bpy.data.shape_keys] if thing.animation_data]

    def takes(self) -> list[str]:
        """Of a glTF file."""
        return sorted({track.name for thing in self.animated() for track in thing.animation_data.nla_tracks})

    def action(self, thing: Any, take: str) -> Any:
        if not self.is_fbx:
            track = thing.animation_data.nla_tracks.get(take)
            return track and track.strips[0].action
        name = f"{thing.name}|{take}|"[:LONGEST_NAME]
        return next((action for action in bpy.data.actions if (action.name + "|").startswith(name)), None)

    def pose(self, take: str | None, share: float) -> None:
        for thing in self.animated():
            thing.animation_data.action = self.action(thing, take) if take else None
        for (thing, name), value in zip(settings(), self.rest, strict=True):
            setattr(thing, name, value)
        ranges = [thing.animation_data.action.frame_range for thing in self.animated() if thing.animation_data.action]
        first, last = (min(r[0] for r in ranges), max(r[1] for r in ranges)) if ranges else (0, 0)
        frame = first + share * (last - first)
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)

    def surface(self) -> Surface:
        points, triangles, count = [], [], 0
        for thing in self.meshes():
            mesh = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
            mesh.calc_loop_triangles()
            local, corners = numpy.empty(3 * len(mesh.vertices), "f"), numpy.empty(3 * len(mesh.loop_triangles), "i")
            mesh.vertices.foreach_get("co", local)
            mesh.loop_triangles.foreach_get("vertices", corners)
            used, corners = numpy.unique(corners, return_inverse=True)
            world = numpy.array(thing.matrix_world)
            points.append(local.reshape(-1, 3)[used] @ world[:3, :3].T + world[:3, 3])
            triangles.append(corners.reshape(-1, 3) + count)
            count += len(used)
        return Surface(numpy.concatenate(points), numpy.concatenate(triangles))

    def render(self, frame: Surface, picture: Path, pixels: int) -> None:
        scene, size = bpy.context.scene, frame.size()
        towards = mathutils.Vector((0.6, -1, 0.45)).normalized()
        scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
        scene.camera.location = mathutils.Vector((frame.points.min(0) + frame.points.max(0)) / 2) + towards * size * 2
        scene.camera.rotation_euler = towards.to_track_quat("Z", "Y").to_euler()
        lens = scene.camera.data
        lens.type, lens.ortho_scale, lens.clip_start, lens.clip_end = "ORTHO", size * 0.9, size / 10, size * 5
        sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
        sun.data.energy, sun.rotation_euler = 2.5, (0.8, 0.2, 0.3)
        for thing in (scene.camera, sun):
            scene.collection.objects.link(thing)
        scene.world = bpy.data.worlds.new("world")
        scene.world.color = (0.45, 0.45, 0.5)
        scene.view_settings.view_transform = "Standard"
        scene.render.engine = "CYCLES"
        scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 4, 1, False
        scene.render.resolution_x = scene.render.resolution_y = pixels
        scene.render.filepath = str(picture)
        bpy.ops.render.render(write_still=True)
