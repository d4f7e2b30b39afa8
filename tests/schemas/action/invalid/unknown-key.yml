on: push
step: 1
steps: [{run: ls}]
