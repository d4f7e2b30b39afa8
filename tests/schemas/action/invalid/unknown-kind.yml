on: {push: {kinds: [renamed]}}
steps: [{run: ls}]
