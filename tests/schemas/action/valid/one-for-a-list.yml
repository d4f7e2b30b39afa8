"on":
  push:
    paths: Props/*.obj
    kinds: added
    branches: main
needs: {read: Props/**, write: Props/*.txt, tools: node}
steps:
  - run: node count.js
