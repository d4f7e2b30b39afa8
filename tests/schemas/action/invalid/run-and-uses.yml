on: push
steps: [{run: ls, uses: lod-chain}]
