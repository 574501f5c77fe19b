/**
 * The solver's innermost loop, emitted as WebAssembly SIMD. In TypeScript it would read:
 *
 *     for each row:
 *       counts.push(countBits(row & first), countBits(row & second))
 *
 * Each instruction works on 128 bits, so on 128 cells of the demonstrations.
 */
import * as encoding from "../../../engine/backends/cpu/wasm-encoding.ts";

const { i32, leb, name, PREAMBLE, section, simd, sized } = encoding;

/** All arguments are byte addresses but `stride`, the bytes in a row. There is at least one row. */
type Kernel = (row: number, end: number, stride: number, probes: number, counts: number) => void;

// The five arguments, then the other locals.
const [ROW, END_ROW, STRIDE, PROBES, COUNTS, PROBE, ROW_END, BITS, FIRST, SECOND] =
  Array(10).keys();
const [I32, V128, VOID, LOOP, END, BRANCH_IF] = [0x7f, 0x7b, 0x40, 0x03, 0x0b, 0x0d];
const [ADD, BELOW, STORE] = [0x6a, 0x49, 0x36];
const [LOAD, SPLAT, LANE, AND, COUNT_BYTES, PAIR_BYTES, PAIR_SHORTS] = [
  0x00, 0x11, 0x1b, 0x4e, 0x62, 0x7d, 0x7f,
].map(simd);
const ADD_SHORTS = [0xfd, ...leb(0x8e)];

const get = (local: number) => [0x20, local];
const set = (local: number) => [0x21, local];
const load = (address: number, offset: number) => [...get(address), ...LOAD, 4, offset];
const advance = (local: number, bytes: number) => [get(local), i32(bytes), ADD, set(local)].flat();
const repeatBelow = (local: number, end: number, body: number[]) =>
  [LOOP, VOID, body, get(local), get(end), BELOW, BRANCH_IF, 0, END].flat();

/** total += the set bits of (BITS & probe), in eight lanes of 16 bits. */
function tally(total: number, offset: number): number[] {
  const counted = [get(BITS), load(PROBE, offset), AND, COUNT_BYTES, PAIR_BYTES];
  return [...counted, get(total), ADD_SHORTS, set(total)].flat();
}

/** Stores the sum of a total's lanes, and clears it. */
function report(total: number, offset: number): number[] {
  const lanes = [0, 1, 2, 3].flatMap((lane) => [...get(total), ...LANE, lane]);
  const store = [get(COUNTS), lanes, ADD, ADD, ADD, STORE, 2, offset].flat();
  return [get(total), PAIR_SHORTS, set(total), store, i32(0), SPLAT, set(total)].flat();
}

/** The kernel, over a memory. The two probes are interleaved, 16 bytes of one then of the other. */
export function countKernel(memory: WebAssembly.Memory): Kernel {
  const counted = [load(ROW, 0), set(BITS), tally(FIRST, 0), tally(SECOND, 16)];
  const vector = [...counted, advance(ROW, 16), advance(PROBE, 32)];
  const row = [
    [get(PROBES), set(PROBE), get(ROW), get(STRIDE), ADD, set(ROW_END)],
    repeatBelow(ROW, ROW_END, vector.flat()),
    [report(FIRST, 0), report(SECOND, 4), advance(COUNTS, 8)],
  ];
  const locals = [2, 2, I32, 3, V128]; // Two kinds: 2 integers, and 3 vectors.
  const bytes = Uint8Array.from([
    ...PREAMBLE,
    ...section(1, [0x60, 5, I32, I32, I32, I32, I32, 0]), // One type: five integers → nothing.
    ...section(2, [...name("host"), ...name("memory"), 0x02, 0, 0]), // One import.
    ...section(3, [0]), // One function, of that type.
    ...section(7, [...name("count"), 0, 0]), // One export.
    ...section(10, sized([...locals, ...repeatBelow(ROW, END_ROW, row.flat(2)), END])),
  ]);
  const instance = new WebAssembly.Instance(new WebAssembly.Module(bytes), { host: { memory } });
  return instance.exports.count as Kernel;
}
