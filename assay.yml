# Assay's own checks. Run `./dev setup test lint` once first: a job that installs packages cannot be cached.
default: [format, lint, test]
jobs:
  format:
    run: ./dev format --check
    cache: {outputs: [], ignore: ["**/__pycache__"]}
  lint:
    run: ./dev lint
    problems: [gcc]
    cpus: 2
    cache: {outputs: [], ignore: [build/lint, build/mypy, "**/__pycache__"]}
  test:
    run: ./dev test
    problems: [gcc]
    cpus: 2
    # The tests use ptrace themselves, and a process has only one tracer, so this job's inputs are declared.
    cache:
      observe: false
      inputs: ["**", "!build", "!.assay", "!**/__pycache__", "!**/node_modules"]
      outputs: []
      tools: [[c++, --version], [cmake, --version], [node, --version], [dpkg-query, --show]]
