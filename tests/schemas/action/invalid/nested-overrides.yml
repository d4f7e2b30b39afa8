on: push
steps:
  - uses: lod-chain
    with:
      overrides:
        "a/**": {overrides: {"b/**": {cap: 1}}}
