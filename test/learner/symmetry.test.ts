import { beforeEach, expect, test } from "bun:test";
import * as fc from "fast-check";
import * as e from "../../engine/mod.ts";
import { makeGrid } from "../../phases/arc/mod.ts";
import { Model } from "../../phases/learner/model.ts";
import { dimOf, mapNamed, shapeOf } from "../../phases/learner/state.ts";
import { taskOf } from "../../phases/learner/task.ts";
import { problemWith } from "./problems.ts";

beforeEach(() => e.useBackend("auto", { threads: 1 }));

/** The same problem, with its demonstrations in `order` and colour k called `names[k]`. */
function disguised({ demonstrations, queries }, order, names) {
  const rename = (grid) => makeGrid(grid, (y, x) => names[grid.cells[y * grid.width + x]]);
  return {
    demonstrations: order.map((i) => mapNamed(demonstrations[i], rename)),
    queries: queries.map(rename),
  };
}

/** The relative changes in KL and in error, where `along` names the axes whose latents follow. */
async function changes(problem, order, names, along = "ec") {
  using _ = e.scope();
  const [task, other] = [problem, disguised(problem, order, names)].map(taskOf);
  const sources = {
    e: task.grids.map((_, i) => order[i] ?? i),
    c: other.colors.slice(1).map((color) => task.colors.indexOf(names.indexOf(color)) - 1),
  };
  const permuted = (values, name) =>
    [...along]
      .filter((axis) => name.includes(axis))
      .reduce(
        (x, axis) => x.indexSelect(dimOf(axis), sources[axis]),
        values.reshape(shapeOf(task, name, 4)),
      )
      .flatten(1);

  const [model, twin] = [task, other].map((each) => new Model(each, new e.Generator(1)));
  const random = new e.Generator(2);
  using _mode = e.noGrad();
  const noise = mapNamed(model.latent, (latent, name) => {
    // At the first weights the noise is too faint to matter, and every `adjust` is 0.
    latent.capacity.copy_(-0.5);
    latent.adjust.copy_(e.randn(latent.adjust.shape, random));
    twin.latent[name].capacity.copy_(latent.capacity);
    for (const part of ["mean", "adjust"])
      twin.latent[name][part].copy_(permuted(latent[part], name));
    return latent.drawNoise(random);
  });
  const [before, after] = [model.forward(noise, 0.3), twin.forward(mapNamed(noise, permuted), 0.3)];
  const change = (part) => after[part].div(before[part]).sub(1).abs().amax().item();
  return await Promise.all([change("kl"), change("error")]);
}

const ROUNDING = 1e-4;

test("reordering the demonstrations and renaming the colours leaves the loss as it was", async () => {
  const size = fc.tuple(fc.integer({ min: 2, max: 4 }), fc.integer({ min: 2, max: 4 }));
  const problems = fc
    .tuple(fc.array(fc.tuple(size, size), { minLength: 3, maxLength: 3 }), size, fc.nat(2))
    .map(([pairs, query, rule]) => {
      const outputOf = ([from, to]) => [from, pairs[0][1], to][rule]; // Same size, fixed or free.
      return problemWith(
        pairs.map((pair) => [pair[0], outputOf(pair)]),
        [query],
        4,
      );
    });
  const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });
  const names = shuffled([1, 2, 3, 4, 5, 6, 7, 8, 9]).map((others) => [0, ...others]);
  const property = fc.asyncProperty(
    problems,
    shuffled([0, 1, 2]),
    names,
    async (problem, order, names) => {
      expect(Math.max(...(await changes(problem, order, names)))).toBeLessThan(ROUNDING);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 5, endOnFailure: true });
});

test.each(["e", "c"])(
  "but the error changes if the latents follow along %s alone",
  async (axis) => {
    const problem = problemWith(
      [
        [
          [2, 3],
          [2, 3],
        ],
        [
          [3, 3],
          [3, 3],
        ],
      ],
      [[2, 2]],
    );
    const [, error] = await changes(problem, [1, 0], [0, 2, 1], axis);
    expect(error).toBeGreaterThan(10 * ROUNDING);
  },
);
