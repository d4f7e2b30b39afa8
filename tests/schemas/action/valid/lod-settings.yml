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
      cap: 12.5%
      bake: never
      texture: 512
      overrides:
        "Props/**": {cap: 100%, bake: always, size: 2.5}
        "Hats/**": {preset: accessory, sheet: false, keep: Brim}
