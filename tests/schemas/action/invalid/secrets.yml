on: push
needs: {secrets: [API-KEY]}
steps: [{run: ls}]
