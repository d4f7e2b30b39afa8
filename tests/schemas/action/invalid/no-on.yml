steps: [{run: ls}]
