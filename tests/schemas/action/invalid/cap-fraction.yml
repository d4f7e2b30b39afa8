on: push
steps: [{uses: lod-chain, with: {cap: 1.5}}]
