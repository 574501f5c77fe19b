/**
 * Lesson 2: strides and broadcasting.
 *
 * Memory is flat. A tensor is a way to read it: a shape, a first position, and for each dim a
 * stride, the distance from one element to the next. Many ops change only those numbers.
 */
import assert from "node:assert/strict";
import { arange, type Tensor, tensor } from "gaugelab/engine";

const memory = arange(12); // Each position holds its own number.
const matrix = memory.reshape([3, 4]);
console.log(matrix);
assert.deepEqual(matrix.stride, [4, 1]); // The next row is 4 floats on, and the next column 1.

/** The whole of indexing. */
function positionOf(x: Tensor, index: number[]): number {
  return index.reduce((position, i, dim) => position + i * x.stride[dim], x.offset);
}
assert.equal(positionOf(matrix, [2, 1]), await matrix.select(0, 2).select(0, 1).item());

// A transpose swaps the strides. It moves no value, however large the matrix is.
const flipped = matrix.transpose();
assert.deepEqual(flipped.stride, [1, 4]);
assert.equal(flipped.storage, memory.storage);

// A slice starts later and stops sooner.
const middle = matrix.narrow(1, 1, 2); // In PyTorch, matrix[:, 1:3].
assert.deepEqual([middle.shape, middle.stride, middle.offset], [[3, 2], [4, 1], 1]);

// No single stride walks through 0, 4, 8, 1, 5, …, so this reshape has to copy.
assert.notEqual(flipped.reshape([12]).storage, memory.storage);

// A stride of 0 reads the same element at every step. That is all that broadcasting is.
const row = tensor([10, 20, 30, 40]).requiresGrad_();
assert.deepEqual(row.expand([3, 4]).stride, [0, 1]);

// Ops broadcast by themselves. Shapes line up at their last dim, and a length of 1 stretches.
const column = tensor([1, 2, 3], [3, 1]);
const table = column.mul(row); // [3, 1] and [4] give [3, 4].
console.log(table);
assert.throws(() => matrix.add(tensor([1, 2, 3])), /\[3, 4\] and \[3\] do not broadcast/);

// What was read three times has three effects, so the gradient of a broadcast is a sum.
table.sum().backward();
assert.deepEqual(await row.grad?.tolist(), [6, 6, 6, 6]);

// Strides may even overlap. Here is every run of three neighbours, still without a copy.
const runs = memory.asStrided([10, 3], [1, 1]);
assert.deepEqual(await runs.mean(1).tolist(), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);

// Views share memory, so a write through one shows in all of them.
middle.copy_(-1);
assert.deepEqual(await matrix.select(0, 0).tolist(), [0, -1, -1, 3]);

// Exercise: with one call of `asStrided`, view the diagonal of `matrix`. With another, view all
// six of its 2 × 2 windows, as [2, 3, 2, 2]. engine/ops/windows.ts does that for convolutions.
