on: {push: {paths: "*.obj"}}
needs: {read: "*", write: "*.lod*.*"}
steps:
  - uses: lod-chain
    with:
      format: glb
      preset: mesh
      cap-per: object
      lock-borders: true
      keep: [Face, "Eye*"]
      sheet: true
      report: true
      overrides:
        "Hats/**": {preset: accessory, sheet: false, keep: Brim}
