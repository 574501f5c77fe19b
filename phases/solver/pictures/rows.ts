/** Rows of up to 32 bits, with column x at bit x. */

/** A row with its first `width` bits set. */
export const fullRow = (width: number): number => (1 << width) - 1;

/** A row moved `dx` columns to the right. */
export function shiftRow(row: number, dx: number): number {
  return dx > 31 || dx < -31 ? 0 : dx >= 0 ? row << dx : row >>> -dx;
}

/** How many bits of a word are set. */
export function popCount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export const highestBit = (word: number): number => 31 - Math.clz32(word);
export const lowestBit = (word: number): number => highestBit(word & -word);

/** How many bits are set in all the words. */
export function countBits(words: Int32Array): number {
  let count = 0;
  for (let i = 0; i < words.length; i++) count += popCount(words[i]);
  return count;
}
