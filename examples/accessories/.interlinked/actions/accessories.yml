# Each mesh in Accessories/ comes back as a GLB within Roblox's 4,000 triangles, with two lighter ones and a picture
# of all three. The log warns of what Roblox's rules forbid, such as holes or a second material.
name: Roblox accessories
on:
  push:
    paths:
      - Accessories/**/*.{obj,fbx,glb,gltf}
    kinds: [added, changed, deleted]
runs-on: team
needs:
  read: [Accessories/**]
  write: [Accessories/**/*.lod*.*]
steps:
  - uses: lod-chain
    with:
      preset: accessory
      format: glb
      levels: 3
      sheet: true
save:
  message: "Accessories: {verdict}\n\n{advice}"
