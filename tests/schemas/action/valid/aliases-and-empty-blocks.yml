on:
  push:
    paths: &props [Props/**]
needs:
  read: *props
  write: []
env:
steps:
  - run: ls
save:
