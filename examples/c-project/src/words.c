#include "words.h"

#include <ctype.h>

void count_text(struct counts *counts, const char *text, size_t size) {
  for (size_t at = 0; at < size; at++) {
    const bool in_word = !isspace((unsigned char)text[at]);

    counts->words += in_word && !counts->in_word;
    counts->lines += text[at] == '\n';
    counts->in_word = in_word;
  }
}
