#include "../src/words.h"

#include <assert.h>
#include <stdio.h>

int main(void) {
  struct counts counts = {0};

  count_text(&counts, "  one tw", 8);
  count_text(&counts, "o\nthree\n", 8);
  assert(counts.words == 3);
  assert(counts.lines == 2);

  puts("a word split between pieces is counted once");
  return 0;
}
