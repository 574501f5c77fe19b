/** Before generated code is trusted, it must agree with the reference on a small problem. */
import type { Backend, View } from "../../backend.ts";
import { formula, SUM } from "../../formula.ts";
import { rowMajor, sizeOf } from "../../shape.ts";
import { reference } from "../reference.ts";
import type { CpuBackend } from "./backend.ts";

const SIDE = 19; // More than a vector, and a multiple of none.
const DISTANCE = formula((x, y) => x.sub(y).abs());

/** Row sums of |A·Aᵀ - A|. All values are small whole numbers, so any order gives the same. */
function exercise<Buffer>(
  device: Backend<Buffer>,
  floats: (buffer: Buffer) => Float32Array,
): string {
  const array = (shape: number[]): View<Buffer> => ({
    buffer: device.allocate(sizeOf(shape)),
    shape,
    stride: rowMajor(shape),
    offset: 0,
  });
  const [a, gram, sums] = [array([SIDE, SIDE]), array([SIDE, SIDE]), array([SIDE, 1])];
  const values = Float32Array.from({ length: SIDE * SIDE }, (_, i) => ((i * i) % 11) - 5);
  device.write(a.buffer, values);
  device.matmul(a, { ...a, stride: [1, SIDE] }, gram);
  device.reduce(SUM, DISTANCE, [gram, a], 1, sums);
  const answer = floats(sums.buffer).subarray(0, SIDE).join();
  for (const { buffer } of [a, gram, sums]) device.free(buffer);
  return answer;
}

export function selfCheck(device: CpuBackend): void {
  const expected = exercise(reference, (buffer) => buffer);
  if (exercise(device, (buffer) => device.floats(buffer)) !== expected) {
    throw new Error(`The ${device.name} back end gives wrong answers on this machine`);
  }
}
