on: push
needs: {secrets: [KEY]}
steps: [{run: ls}]
