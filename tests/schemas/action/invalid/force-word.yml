on: push
steps: [{uses: lod-chain, with: {force: yes}}]
