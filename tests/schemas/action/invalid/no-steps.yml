on: push
steps: []
