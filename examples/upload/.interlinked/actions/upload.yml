# Cuts each mesh in Models/ to Roblox's cap, uploads that as a model through Open Cloud, and saves the asset's id in
# NAME.asset.json. Untried on the real service: its tests use a mock written from Roblox's documentation.
name: Upload to Roblox
on:
  push:
    paths: ["Models/**/*.{obj,fbx,glb,gltf}", "!**/*.lod[0-9]*.*"]
    branches: [main, master]
runs-on: team # any machine that was granted the key
# A failed run saves nothing. With a run for each mesh, one refusal cannot lose the ids of the others.
split: 256
needs:
  read: [Models/**]
  write: [Models/**/*.lod*.*, Models/**/*.asset.json]
  tools: [python3]
  secrets: [ROBLOX_API_KEY]
env:
  ROBLOX_API: https://apis.roblox.com/assets/v1
  ROBLOX_CREATOR: "" # whose assets they become: user:ID or group:ID
steps:
  - uses: lod-chain
    with: {preset: mesh, format: glb, levels: 1}
  - name: Upload
    each: changed
    run: python3 .interlinked/actions/upload.py "$FILE"
save:
  message: "Upload {count} models to Roblox"
