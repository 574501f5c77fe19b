/** The pieces of WebAssembly's binary format, each as a list of bytes. */

/** LEB128: seven bits a byte, lowest first. The signed form also suits every size and index. */
export function leb(number: number): number[] {
  const low = number & 0x7f;
  const rest = number >> 7;
  return rest === (low & 0x40 ? -1 : 0) ? [low] : [low | 0x80, ...leb(rest)];
}

export const sized = (bytes: number[]): number[] => [...leb(bytes.length), ...bytes];
export const list = (items: number[][]): number[] => [...leb(items.length), ...items.flat()];
const utf8 = (text: string): number[] => [...new TextEncoder().encode(text)];
export const name = (text: string): number[] => sized(utf8(text));
export const simd = (opcode: number): number[] => [
  0xfd,
  ...(opcode < 128 ? [opcode] : leb(opcode)),
];
export const i32 = (number: number): number[] => [0x41, ...leb(number)];

/** A section that holds one item. */
export const section = (id: number, item: number[]): number[] => [id, ...sized(list([item]))];

/** What every module starts with: the format's mark, and its version. */
export const PREAMBLE: number[] = utf8("\0asm\x01\0\0\0");

export type Code = number[];

export const [LOOP, IF, ELSE, END, BRANCH_IF] = [0x03, 0x04, 0x05, 0x0b, 0x0d];
export const [I32, V128, VOID] = [0x7f, 0x7b, 0x40];

/** A vector instruction that takes its arguments from the stack. */
export const op =
  (opcode: number) =>
  (...args: Code[]): Code => [...args.flat(), ...simd(opcode)];

/** On two float64s. */
export const f64 = {
  add: op(0xf0),
  sub: op(0xf1),
  mul: op(0xf2),
  less: op(0x49),
  greater: op(0x4a),
};

export const words = (...four: number[]): Code => [
  ...simd(0x0c),
  ...new Uint8Array(Int32Array.from(four).buffer),
];
export const each = (word: number): Code => words(word, word, word, word);
export const shuffle = (a: Code, b: Code, picks: number[]): Code => [
  ...op(0x0d)(a, b),
  ...picks.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte)),
];

/** A vector holds two float64s, so four float32s go in two halves. */
export const widenHalf = (x: Code, half: number): Code =>
  op(0x5f)(half ? shuffle(x, x, [2, 3, 2, 3]) : x);
export const joinHalves = (...[low, high]: Code[]): Code =>
  shuffle(op(0x5e)(low), op(0x5e)(high), [0, 1, 4, 5]);
