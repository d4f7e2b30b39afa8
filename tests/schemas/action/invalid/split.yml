on: push
split: 0
steps: [{run: ls}]
