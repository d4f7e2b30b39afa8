on: push
steps: [{uses: lod-chain, with: {budget: 0}}]
