on: push
timeout-minutes: 0
steps: [{run: ls}]
