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
