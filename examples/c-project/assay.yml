# No job lists its inputs: Assay watches what each one reads, down to the compiler and the system's headers.
jobs:
  lint:
    run: cc -fsyntax-only -std=c11 -Wall -Wextra -Wconversion -Werror src/*.c tests/*.c
    problems: [gcc]
    cache: true
  build:
    run: make
    problems: [gcc]
    cache: {outputs: [out]}
  unit:
    run: out/words_test
    needs: [build]
    cache: true
  command:
    run: out/wordcount < tests/sample.txt | diff tests/expected.txt -
    needs: [build]
    cache: true
