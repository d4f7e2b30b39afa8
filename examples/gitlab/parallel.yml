# Four jobs share the runs of an action that has `split: 4`. The included file is runner.yml from this folder.
include:
  - local: .gitlab/runner.yml
runner:
  parallel: 4
