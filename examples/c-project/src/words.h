#ifndef WORDS_H
#define WORDS_H

#include <stdbool.h>
#include <stddef.h>

struct counts {
  size_t lines;
  size_t words;
  bool in_word;
};

/* Adds the next piece of a text. A word may run on from the piece before. */
void count_text(struct counts *counts, const char *text, size_t size);

#endif
