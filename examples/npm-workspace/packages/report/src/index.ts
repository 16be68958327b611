import { countWords } from "@example/words";

/** One line for each of the most frequent words. */
export function topWords(text: string, limit: number): string[] {
  return [...countWords(text)]
    .sort(([, a], [, b]) => b - a)
    .slice(0, limit)
    .map(([word, count]) => `${count} ${word}`);
}
