# Fails when a pushed mesh has more triangles than budgets.json allows its folder. It saves nothing.
name: Triangle budget
on:
  push:
    paths: ["**/*.{obj,fbx,glb,gltf,mesh}", "!**/*.lod[0-9]*.*"]
runs-on: team
needs:
  read: ["**/*.{obj,fbx,glb,gltf,bin,mesh}", "!**/*.lod[0-9]*.*"]
  tools: [python3]
  network: false
steps:
  # The first failure would end the run, so the faults are gathered and the next step fails with all of them.
  - name: Count
    each: changed
    run: python3 .interlinked/actions/budget.py "$FILE" >>"$TMPDIR/faults"
  - name: Judge
    run: |
      if [ -s "$TMPDIR/faults" ]; then
        cat "$TMPDIR/faults"
        exit 1
      fi
