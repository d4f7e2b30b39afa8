# Exports each .blend file in Models/ as a GLB beside it. meshes.yml then cuts that.
name: Export from Blender
on:
  push:
    paths: [Models/**/*.blend]
    kinds: [added, changed, deleted]
runs-on: team # any machine that has Blender
needs:
  read: [Models/**]
  write: ["Models/**/*.export.glb"]
  tools: [blender]
  network: false
steps:
  - name: Export
    each: changed
    run: |
      export GLB="${FILE%.*}.export.glb"
      rm -f "./$GLB"
      [ "$FILE_KIND" != deleted ] || exit 0
      blender --background --factory-startup --disable-autoexec "./$FILE" --python-exit-code 1 --python-expr '
      import bpy, os
      bpy.ops.export_scene.gltf(filepath=os.environ["GLB"], export_apply=True, use_visible=True)'
      test -s "./$GLB"
save:
  message: "Export {count} models from Blender"
