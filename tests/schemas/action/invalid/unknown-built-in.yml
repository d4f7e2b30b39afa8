on: push
steps: [{uses: checkout}]
