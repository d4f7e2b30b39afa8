on: push
split: 2
steps: [{run: ls}]
