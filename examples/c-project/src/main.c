#include <stdio.h>

#include "words.h"

int main(void) {
  struct counts counts = {0};
  char buffer[4096];

  for (size_t size; (size = fread(buffer, 1, sizeof buffer, stdin)) > 0;) {
    count_text(&counts, buffer, size);
  }

  printf("%zu lines, %zu words\n", counts.lines, counts.words);
  return ferror(stdin) ? 1 : 0;
}
