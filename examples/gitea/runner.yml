# Runs the project's actions on each push and saves what they make. On a pull request it only checks.
name: runner
on:
  push:
    branches: ["**"]
  pull_request:
permissions:
  contents: write
jobs:
  runner:
    runs-on: ubuntu-latest
    container: node:22-bookworm # Debian 12, with the Git and Node.js that the checkout needs
    steps:
      - uses: actions/checkout@v4
      - uses: __REPLACE_ME__/runner@main # PLACEHOLDER: the URL of the repository that holds runner's source
