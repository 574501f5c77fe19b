/**
 * Lesson 8: a matrix product made fast.
 *
 * Nearly all of a network's time goes into this one op. Every step below does the same
 * multiplications. What changes is how long the CPU waits for their operands.
 */
import assert from "node:assert/strict";
import { type BackendName, scope, tensor, useBackend } from "gaugelab/engine";

const N = 256;
// Small whole numbers, so that every order of adding gives exactly the same sums.
const a = Float32Array.from({ length: N * N }, (_, i) => ((i * i) % 7) - 3);
const b = Float32Array.from({ length: N * N }, (_, i) => ((i * i) % 11) - 5);

/** 1. The definition. Each step down a column of b lands in another line of the cache. */
function plain(): Float32Array {
  const c = new Float32Array(N * N);
  for (let row = 0; row < N; row++) {
    for (let column = 0; column < N; column++) {
      let sum = 0;
      for (let k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + column];
      c[row * N + column] = sum;
    }
  }
  return c;
}

/** Copying takes N² steps, which is little beside the product's N³. */
function columnsOfB(): Float32Array {
  const columns = new Float32Array(N * N);
  for (let k = 0; k < N; k++) for (let j = 0; j < N; j++) columns[j * N + k] = b[k * N + j];
  return columns;
}

/** 2. Cache: first copy b so that its columns lie in order, and then read both in order. */
function packed(): Float32Array {
  const [c, columns] = [new Float32Array(N * N), columnsOfB()];
  for (let row = 0; row < N; row++) {
    for (let column = 0; column < N; column++) {
      let sum = 0;
      for (let k = 0; k < N; k++) sum += a[row * N + k] * columns[column * N + k];
      c[row * N + column] = sum;
    }
  }
  return c;
}

/** 3. Registers: a 2 × 2 tile uses each load twice, and its four sums do not wait for each other. */
function tiled(): Float32Array {
  const [c, columns] = [new Float32Array(N * N), columnsOfB()];
  for (let row = 0; row < N; row += 2) {
    for (let column = 0; column < N; column += 2) {
      let topLeft = 0;
      let topRight = 0;
      let bottomLeft = 0;
      let bottomRight = 0;
      for (let k = 0; k < N; k++) {
        const top = a[row * N + k];
        const bottom = a[row * N + N + k];
        const left = columns[column * N + k];
        const right = columns[column * N + N + k];
        topLeft += top * left;
        topRight += top * right;
        bottomLeft += bottom * left;
        bottomRight += bottom * right;
      }
      c[row * N + column] = topLeft;
      c[row * N + column + 1] = topRight;
      c[row * N + N + column] = bottomLeft;
      c[row * N + N + column + 1] = bottomRight;
    }
  }
  return c;
}

const expected = plain();

/** Checks the answer, and prints the best speed of several runs. The first ones also compile. */
async function time(name: string, multiply: () => Float32Array | Promise<Float32Array>) {
  assert.deepEqual(await multiply(), expected);
  let best = Infinity;
  for (const end = performance.now() + 200; performance.now() < end; ) {
    const start = performance.now();
    await multiply();
    best = Math.min(best, performance.now() - start);
  }
  const gigaflops = (2 * N * N * N) / best / 1e6;
  console.log(`${gigaflops.toFixed(1).padStart(6)} GFLOP/s  ${name}`);
}

await time("1. three plain loops", plain);
await time("2. with b packed", packed);
await time("3. in 2 × 2 tiles", tiled);

// JavaScript has no vector instructions, so the engine writes its kernel as machine code. It is
// still step 3, with a vector in each place of the tile: see backends/cpu/product-kernels.ts.
async function timeEngine(name: string, backend: BackendName, threads: number): Promise<void> {
  // Not every WebAssembly can multiply and add in one step, so we do not ask it to.
  const arithmetic = backend === "wasm" ? "separate" : "fused";
  const { description } = await useBackend(backend, { threads, arithmetic });
  using _ = scope();
  const [left, right] = [tensor(a, [N, N]), tensor(b, [N, N])];
  await time(`${name} (${description})`, () => scope(() => left.matmul(right).data()));
}

await timeEngine("4. in vectors of 4", "wasm", 1);
await timeEngine("5. in this CPU's widest vectors", "auto", 1);
await timeEngine("6. on two threads", "auto", 2);

// Exercise: grow the tile to 2 × 4 and then to 4 × 4. An x86 CPU has 16 registers for these
// numbers; where does the gain stop? Then set N to 1024, and to 1000. Which step minds most?
