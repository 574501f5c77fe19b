/**
 * Lesson 6: a convolution that learns shapes.
 *
 * A linear layer must learn a shape anew at every place where it may appear. A convolution
 * slides one small filter over all places, so what it learns at one holds at the others.
 */
import assert from "node:assert/strict";
import {
  AdamW,
  Conv2d,
  CosineAnnealingLR,
  Flatten,
  Generator,
  type Layer,
  Linear,
  MaxPool2d,
  noGrad,
  ReLU,
  randn,
  Sequential,
  type Tensor,
  tensor,
  trainStep,
} from "gaugelab/engine";

// First, a filter made by hand: each output is a pixel less its left neighbour, so it finds edges.
const stripe = tensor([0, 0, 1, 1, 0], [1, 1, 1, 5]); // [batch, channels, height, width]
const edges = stripe.conv2d(tensor([-1, 1], [1, 1, 1, 2])); // [out, in, height, width]
assert.deepEqual(await edges.flatten().tolist(), [0, 1, 0, -1]);

const SIDE = 16;
const random = new Generator(1);

/** Whether each shape, reaching r pixels from its centre, covers the pixel at (x, y) from it. */
const SHAPES: Record<string, (x: number, y: number, r: number) => boolean> = {
  square: (x, y, r) => Math.max(x, y) === r,
  diamond: (x, y, r) => x + y === r,
  plus: (x, y, r) => x * y === 0 && x + y <= r,
  cross: (x, y, r) => x === y && x <= r,
};
const NAMES = Object.keys(SHAPES);

/** Noisy images [count, 1, SIDE, SIDE] of one shape each, of any size and anywhere. */
function draw(count: number): { images: Tensor; labels: Tensor } {
  const labels = Array.from({ length: count }, () => random.integer(NAMES.length));
  const pixels = labels.map((label) => {
    const r = 2 + random.integer(3);
    const [left, top] = [0, 1].map(() => r + random.integer(SIDE - 2 * r));
    const covers = (i: number): boolean =>
      SHAPES[NAMES[label]](Math.abs((i % SIDE) - left), Math.abs(Math.floor(i / SIDE) - top), r);
    return Array.from({ length: SIDE * SIDE }, (_, i) => Number(covers(i)));
  });
  const clean = tensor(pixels, [count, 1, SIDE, SIDE]);
  return { images: clean.add(randn(clean.shape, random).mul(0.1)), labels: tensor(labels) };
}

const unseen = draw(400);

async function accuracyAfterTraining(model: Layer): Promise<number> {
  const steps = 120;
  const optimizer = new AdamW(model.parameters(), { lr: 0.02 });
  const schedule = new CosineAnnealingLR(optimizer, steps);
  for (let step = 0; step < steps; step++) {
    await trainStep(optimizer, () => {
      const { images, labels } = draw(16);
      return model.forward(images).crossEntropy(labels);
    });
    schedule.step();
  }
  const guesses = noGrad(() => model.forward(unseen.images).argmax(1));
  return await guesses.eq(unseen.labels).mean().item();
}

const convolutional = new Sequential(
  new Conv2d(1, 8, 3, random, { padding: 1 }), // [batch, 8, 16, 16]: strokes.
  new ReLU(),
  new MaxPool2d(2), // [batch, 8, 8, 8]: roughly where they are.
  new Conv2d(8, 16, 3, random), // [batch, 16, 6, 6]: corners and crossings.
  new ReLU(),
  new MaxPool2d(6), // [batch, 16, 1, 1]: whether each is anywhere at all.
  new Flatten(),
  new Linear(16, NAMES.length, random),
);
const dense = new Sequential(
  new Flatten(),
  new Linear(SIDE * SIDE, 64, random),
  new ReLU(),
  new Linear(64, NAMES.length, random),
);

const sizeOf = (model: Layer): number => model.parameters().reduce((n, p) => n + p.numel(), 0);
const [good, poor] = [
  await accuracyAfterTraining(convolutional),
  await accuracyAfterTraining(dense),
];
console.log(`convolutional: ${sizeOf(convolutional)} weights, ${(100 * good).toFixed(1)}% right`);
console.log(`dense: ${sizeOf(dense)} weights, ${(100 * poor).toFixed(1)}% right`);
assert(good > 0.95 && poor < good - 0.1);
assert(10 * sizeOf(convolutional) < sizeOf(dense));

// Exercise: shuffle the pixels of every image in one fixed way, with `random.permutation` and
// `indexSelect`. Which of the two networks suffers, and why does the other not notice?
