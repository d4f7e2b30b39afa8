# The built-in step takes another action's outputs like any other mesh. A script would need `outputs-of: [export]`.
name: Roblox-ready meshes
on:
  push:
    paths: [Models/**/*.export.glb]
    kinds: [added, changed, deleted]
runs-on: team
needs:
  read: [Models/**]
  write: [Models/**/*.lod*.*]
steps:
  - uses: lod-chain
    with: {preset: mesh}
save:
  message: "{verdict}\n\n{advice}"
