- id: boyscout
  name: boyscout
  description: Stop a commit that leaves code worse than it found it.
  entry: boyscout check
  language: python
  types: [text]
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
