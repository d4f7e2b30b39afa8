on: push
steps:
  - run: true
