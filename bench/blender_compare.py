"""Compares levels with their source, and renders them in a row. blender_check.py runs it inside Blender.

blender -b -P bench/blender_compare.py -- PICTURE SOURCE LEVEL...
"""
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from blender_scene import Scene, Surface, bpy, numpy  # noqa: E402

PIXELS = 200
MOST_TAKES = 4
# Distances are shares of the source's diagonal.
UNCUT_GAP = 0.002
CUT_GAP = 0.03
BOX_GAP = 0.1

Moment = tuple[str | None, float]


@dataclass
class Reading:
    materials: dict[str, bool]
    bones: set[str]
    surfaces: list[Surface]  # For each moment, of which the first is the rest pose.


def read(file: Path, moments: list[Moment], picture: Path | None, frame: Surface | None) -> Reading:
    scene, surfaces = Scene(file), []
    for moment in moments:
        scene.pose(*moment)
        surfaces.append(scene.surface())
    if picture:
        scene.render(frame or surfaces[-1], picture, PIXELS)
    return Reading(scene.materials(), scene.bones(), surfaces)


def compare(name: str, source: Reading, level: Reading) -> None:
    size, triangles = source.surfaces[0].size(), len(level.surfaces[0].triangles)
    is_uncut = triangles == len(source.surfaces[0].triangles)
    pairs = list(zip(level.surfaces, source.surfaces))
    # A cut level may stray at a few vertices. The two triangulations of a bent quad differ only between vertices.
    gaps = [float(numpy.percentile(ours.gaps_to(theirs), 100 if is_uncut else 95)) / size for ours, theirs in pairs]
    box = max(ours.box_gap(theirs) for ours, theirs in pairs) / size
    faults = []
    if box > BOX_GAP:
        faults.append("size")
    if max(gaps) > (UNCUT_GAP if is_uncut else CUT_GAP):
        faults.append("shape")
    if source.materials and not level.materials.items() <= source.materials.items():
        faults.append(f"materials {sorted(level.materials.items() - source.materials.items())}")
    if is_uncut and source.materials.keys() - level.materials.keys():
        faults.append(f"lost materials {sorted(source.materials.keys() - level.materials.keys())}")
    if source.bones - level.bones:
        faults.append(f"lost bones {sorted(source.bones - level.bones)}")
    posed = f"{max(gaps[1:]):.5f}" if gaps[1:] else "-"
    print(f"| {name:34}{triangles:8} triangles  box {box:.4f}  rest {gaps[0]:.5f}  posed {posed:7}  "
          f"{len(level.materials)}/{len(source.materials)} materials  {len(level.bones)}/{len(source.bones)} bones  "
          + ("FAULT: " + ", ".join(faults) if faults else "ok"), flush=True)


def join_pictures(tiles: list[Path], picture: Path) -> None:
    row = numpy.hstack([numpy.reshape(bpy.data.images.load(str(t)).pixels[:], (PIXELS, PIXELS, 4)) for t in tiles])
    image = bpy.data.images.new("row", PIXELS * len(tiles), PIXELS)
    image.pixels = row.ravel().tolist()
    image.filepath_raw, image.file_format = str(picture), "PNG"
    image.save()


def main() -> None:
    picture, *files = (Path(word) for word in sys.argv[sys.argv.index("--") + 1:])
    takes = Scene(files[1]).takes() if files[1].suffix != ".obj" else []
    moments: list[Moment] = [(None, 0)]
    moments += [(take, share) for take in takes[::1 + (len(takes) - 1) // MOST_TAKES or 1] for share in (0.8, 0.5)]
    with tempfile.TemporaryDirectory() as scratch:
        tiles = [Path(scratch, f"{index}.png") if picture.suffix else None for index in range(len(files))]
        source = read(files[0], moments, tiles[0], None)
        for file, tile in zip(files[1:], tiles[1:]):
            compare(file.name, source, read(file, moments, tile, source.surfaces[-1]))
        if picture.suffix:
            join_pictures([tile for tile in tiles if tile], picture)


main()
