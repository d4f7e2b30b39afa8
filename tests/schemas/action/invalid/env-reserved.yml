on: push
env: {FILE: a}
steps: [{run: ls}]
