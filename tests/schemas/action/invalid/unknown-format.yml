on: push
steps:
  - uses: lod-chain
    with: {format: fbx}
