# Four jobs share the runs of an action that has `split: 4`.
name: runner
on:
  push:
    branches: ["**"]
permissions:
  contents: write
jobs:
  runner:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # one bad mesh should not cancel the other jobs
      matrix:
        job: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: __REPLACE_ME__/runner@main # PLACEHOLDER: the OWNER/REPOSITORY that holds runner's source
