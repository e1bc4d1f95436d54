# Each runs on every commit: deleting or renaming a script can kill a guard, and that matches no file pattern.
- id: hookrun-validate
  name: hookrun validate
  description: Finds agent hooks that cannot do their job. Builds hookrun with cargo on first use.
  entry: hookrun validate --scope project
  language: rust
  pass_filenames: false
  always_run: true

- id: hookrun-validate-system
  name: hookrun validate
  description: Finds agent hooks that cannot do their job, with the hookrun that is on PATH.
  entry: hookrun validate --scope project
  language: system
  pass_filenames: false
  always_run: true
