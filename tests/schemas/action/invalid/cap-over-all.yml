on: push
steps: [{uses: lod-chain, with: {cap: 101%}}]
