import { beforeAll, expect, test } from "bun:test";
import {
  AdamW,
  dropout,
  embedding,
  Generator,
  scope,
  tensor,
  trainStep,
  useBackend,
  zeros,
} from "../../engine/mod.ts";
import { ARMS, makeGrid } from "../../phases/arc/mod.ts";
import { classWeights, colorObjective } from "../../phases/edit/color/learned.ts";
import { canvasEntries, cellEntries, inputWidth } from "../../phases/edit/learner/features.ts";
import { deriveSeed, HIDDEN, Initial } from "../../phases/edit/learner/initial.ts";
import { MaskLearner, maskObjective } from "../../phases/edit/learner/mask-learner.ts";
import { fit, head, stepUntilStalled } from "../../phases/edit/learner/train.ts";
import { canvas, examplesOf, problemOf, text } from "./support.ts";

beforeAll(() => useBackend("auto", { threads: 1 }));

function denseRows(samples) {
  const width = inputWidth(samples[0].canvas);
  const rows = samples.flatMap(({ canvas, cells }) =>
    cells.map((cell) => [...cellEntries(canvas, cell), ...canvasEntries(canvas)]),
  );
  const values = new Float32Array(rows.length * width);
  rows.forEach((entries, row) => {
    for (const [column, value] of entries) values[row * width + column] = value;
  });
  return tensor(values, [rows.length, width]);
}

/** The protocol's learner as written: one dense first layer, and the engine's stock training step. */
async function fitDense(objective, initial, steps, query) {
  using _ = scope();
  const inputs = denseRows(objective.samples);
  const labels = tensor(objective.labels);
  const rows = Array.from({ length: inputs.shape[1] }, (_, column) => initial.row(column));
  const [weight, bias] = [tensor(rows).requiresGrad_(), zeros([HIDDEN]).requiresGrad_()];
  const rest = initial.head(objective.outputs);
  const parameters = [weight, bias, ...Object.values(rest).map((each) => each.requiresGrad_())];
  const dropper = initial.stream("dropout");
  let rate = objective.dropout;
  const forward = (x) => head(x.matmul(weight).add(bias), rest, (y) => dropout(y, rate, dropper));
  const settings = { lr: 1e-3, betas: [0.9, 0.99], eps: 1e-8, weightDecay: 1e-4 };
  const optimizer = new AdamW(parameters, settings);
  const shuffler = initial.stream("batches");
  const loss = () => {
    if (labels.numel() <= 512) return objective.loss(forward(inputs), labels);
    const batch = shuffler.permutation(labels.numel()).subarray(0, 512);
    return objective.loss(forward(embedding(batch, inputs)), embedding(batch, labels));
  };
  const losses = [];
  while (losses.length < steps) losses.push(await trainStep(optimizer, loss, { maxGradNorm: 1 }));
  rate = 0;
  const logits = forward(denseRows([{ canvas: query, cells: [...query.baseline.cells.keys()] }]));
  return { losses, logits: [...(await logits.data())] };
}

/** Noise, so that the loss stays well above zero; the query has a size and colours of its own. */
function noisyProblem(side, arm) {
  const generator = new Generator("noise");
  const noise = (size, colors) =>
    text(makeGrid({ height: size, width: size + 1 }, () => generator.integer(colors)));
  const pairs = [0, 1, 0].map((more) => [noise(side + more, 3), noise(side + more, 3)]);
  return problemOf(pairs, noise(side + 2, 5), { arm });
}

/** Short enough to train densely on hundreds of rows, and with repeated columns. */
const SMALL_ARM = {
  vector: ({ cells }) => ({
    length: 40,
    indices: Int32Array.of(0, 1, 2, 10 + cells[0], 20 + cells[0], 30 + cells[1]),
    values: Float64Array.of(1, 1, 0.5, 1, 1, 0.25),
  }),
};

/** The raw arm, cut down from 30x30 to the top left 5x5 cells. */
const CROPPED_RAW_ARM = {
  vector(grid) {
    const indices = ARMS.raw_grid.vector(grid).indices.filter((i) => i % 330 < 55 && i < 5 * 330);
    return { length: 5 * 330, indices, values: new Float64Array(indices.length).fill(1) };
  },
};

// On the full raw grid, training is chaotic: 900 weight rows move in step, and within 30 steps the
// dense model parts even from itself if its first weights change in their last bit.
test.each([
  ["raw grid, mask", ARMS.raw_grid, "mask", 3, 15],
  ["cropped raw grid, mask", CROPPED_RAW_ARM, "mask", 3, 200],
  ["signature + palette, colour", ARMS.signature_palette, "color", 3, 200],
  ["batches of 512, mask", SMALL_ARM, "mask", 13, 200],
])("the factored first layer follows the dense one: %s", async (_, arm, kind, side, steps) => {
  const problem = noisyProblem(side, arm);
  const objective = (kind === "mask" ? maskObjective : colorObjective)(problem.examples);
  const initial = new Initial(problem, kind);
  const factored = await fit(objective, initial, steps, [problem.query]);
  const dense = await fitDense(objective, initial, steps, problem.query);
  const largestGap = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));

  expect(factored.losses).toHaveLength(steps);
  expect(dense.losses.at(-1)).toBeLessThan(dense.losses[0] * 0.95);
  expect(largestGap(factored.losses, dense.losses)).toBeLessThan(1e-4);
  expect(largestGap(factored.logits[0], dense.logits)).toBeLessThan(1e-2);
});

test("a row holds position, borders, colour, patch, shapes and the arm's vector", () => {
  const own = canvas("7", "123 456", SMALL_ARM);
  const patch = [10, 10, 10, 1, 2, 3, 4, 5, 6].map((color, place) => [18 + 11 * place + color, 1]);
  expect(cellEntries(own, 1)).toEqual([[1, 0.5], [2, -1], [4, 1], [8 + 2, 1], ...patch]);
  const sides = [1, 1, 2, 3].map((side, i) => [117 + i, side / 30]);
  expect(canvasEntries(own).slice(0, 5)).toEqual([...sides, [121, 1]]);
  expect(inputWidth(canvas("1", "1", ARMS.raw_grid))).toBe(10021);
});

test("the seed is the protocol's, and Xavier's bound uses the whole fan-in", () => {
  const problem = problemOf([], "1", { arm: ARMS.raw_grid, seed: 20260528 });
  // From Python's hashlib.
  expect(deriveSeed(problem, "mask")).toBe(1123421294);
  const largest = Math.max(...new Initial(problem, "mask").row(5000).map(Math.abs));
  expect(largest / Math.sqrt(6 / (10021 + 192))).toBeWithin(0.95, 1);
});

test("training stops after 120 steps that do not beat the best loss by 1e-6", async () => {
  const stepsTaken = async (lossAt) => {
    let step = 0;
    return (await stepUntilStalled(async () => lossAt(++step), 700)).length;
  };
  expect(await stepsTaken((step) => 1 / step)).toBe(700);
  expect(await stepsTaken((step) => Math.max(10 - step, 0))).toBe(130);
  expect(await stepsTaken((step) => 1 - step * 1e-9)).toBe(121);
  await expect(stepsTaken(() => Number.NaN)).rejects.toThrow("the loss at step 1 is NaN");
});

test("edits and rare colours weigh what the protocol says", async () => {
  const labels = [...Array(100).fill(1), ...Array(25).fill(2), 3];
  expect(classWeights(labels).slice(0, 4)).toEqual([1, 1, 2, 5]);

  const weightOfAnEdit = async (output) => {
    using _ = scope();
    const { loss } = maskObjective(examplesOf([["0".repeat(output.length), output]]));
    return (await loss(zeros([1, 1]), tensor([1])).item()) / Math.LN2;
  };
  expect(await weightOfAnEdit("1000")).toBeCloseTo(3);
  expect(await weightOfAnEdit("1110")).toBeCloseTo(1);
  expect(await weightOfAnEdit("1".padEnd(30, "0"))).toBeCloseTo(20);
});

test("with no conditioning edit the mask is empty", async () => {
  const problem = problemOf([["12", "12"]], "34");
  expect(await new MaskLearner(problem).probabilities(problem.examples, problem.query)).toEqual([
    0, 0,
  ]);
});
