/** How often each word occurs, ignoring case. */
export function countWords(text: string): Map<string, number> {
  const counts = new Map<string, number>();

  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? []) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}
