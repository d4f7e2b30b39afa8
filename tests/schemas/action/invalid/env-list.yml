on: push
env: {A: [b]}
steps: [{run: ls}]
