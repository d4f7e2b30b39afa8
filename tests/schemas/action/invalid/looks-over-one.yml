on: push
steps: [{uses: lod-chain, with: {looks: 80}}]
