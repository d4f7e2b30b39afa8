on: {push: {paths: []}}
steps: [{run: ls}]
