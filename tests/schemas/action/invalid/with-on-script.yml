on: push
steps: [{run: ls, with: {cap: 5}}]
