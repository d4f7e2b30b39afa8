on: push
steps: [{uses: lod-chain, with: {texture: 8192}}]
