on: push
needs: {tools: [/bin/sh]}
steps: [{run: ls}]
