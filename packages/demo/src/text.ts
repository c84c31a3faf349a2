// What players write: names and chat.

export const MAX_NAME_BYTES = 36;
export const MAX_CHAT_BYTES = 240;
const MAX_NAME_LETTERS = 12;

const segmenter = new Intl.Segmenter();
const encoder = new TextEncoder();
/** Takes no ink by itself. U+2800 is the empty pattern of Braille. */
const UNSEEN = /^[\s\p{Cc}\p{Cs}\p{M}\p{DI}\u2800\ufffd]+$/u;

/** The letters as a reader counts them: an emoji of several parts is one. */
export function lettersOf(text: string): string[] {
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

export const tidyName = (name: string, spareBytes: number = 0): string =>
  tidy(name, MAX_NAME_BYTES - spareBytes, MAX_NAME_LETTERS);

export const tidyChat = (text: string): string => tidy(text, MAX_CHAT_BYTES, Infinity);

/** One line that fits its field, cut between letters. It is empty if nothing of it can be seen. */
function tidy(text: string, maxBytes: number, maxLetters: number): string {
  // A tall stack of accents would reach into the lines around it.
  const letters = lettersOf(text.replace(/(\p{M}{4})\p{M}+/gu, "$1"));
  const line = letters.map((letter) => (UNSEEN.test(letter) ? " " : letter)).join("");
  const kept = lettersOf(line.replace(/ +/g, " ").trim()).slice(0, Math.min(maxLetters, maxBytes));
  while (encoder.encode(kept.join("")).length > maxBytes) kept.pop();
  return kept.join("").trim();
}
