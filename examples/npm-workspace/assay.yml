# Each package gets the jobs PACKAGE#build and PACKAGE#test, from its scripts of those names.
jobs:
  format:
    run: prettier --check packages/*/src packages/*/test
    cache: true
packages:
  from: workspaces
  jobs:
    build:
      needs: ["^build"]
      problems: [tsc]
      cache: { outputs: [dist] }
    test:
      needs: [build]
      cache: true
