/** The parts of the locality test: reading features, the search, and the lift. */
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { inThisThread } from "../../bench/phase3e-noise.ts";
import { ARMS, contextsOf, demoTasks, gridId } from "../../phases/arc/mod.ts";
import { bruteForce } from "../../phases/phase3e/geometry/neighbors.ts";
import { readFeatures } from "../../phases/phase3e/locality/features.ts";
import { shownGrids, withRelated } from "../../phases/phase3e/locality/grids.ts";
import { measureLifts, minus, withInterval } from "../../phases/phase3e/locality/lift.ts";
import { nearestUnder } from "../../phases/phase3e/locality/nearest.ts";
import { builtIn, noise } from "../../phases/phase3e/locality/representations.ts";
import { anyGrid, SEEDED, testTasks, tinyGrid } from "../arc/arbitraries.ts";
import { folderOf } from "../arc/files.ts";
import { jsonl, npy, npz, safetensors } from "./feature-files.ts";

const demo = demoTasks();
const sum = (values) => values.reduce((a, b) => a + b, 0);

describe("reading features", () => {
  const ids = ["a", "b", "c"];
  const rows = [
    [1, -2],
    [0.5, 3],
    [0, 8],
  ];
  const read = async (name, content) => {
    const file = join(folderOf({ [name]: await content }), name);
    return readFeatures(file, ids).then(
      (found) => found.map((row) => [...row]),
      (error) => `${error.name} ${error.message.replace(file, "F")}`,
    );
  };

  test("every format gives the same vectors", async () => {
    const windows = `\ufeff${jsonl(["c", "x", "b", "a"], [rows[2], [7], rows[1], rows[0]]).replaceAll("\n", "\r\n\r\n")}`;
    const files = [
      ["m.jsonl", windows],
      ["m.safetensors", safetensors(["x", ...ids], [[7], ...rows.map((row) => [row])])],
      ...["<f2", "<f4", "<f8", ">f4"].map((type) => ["m.npy", npy(rows, { type })]),
      [
        "batch.jsonl",
        jsonl(
          ids,
          rows.map((row) => [row]),
        ),
      ],
      ...[false, true].map((fortran) => ["batch.npy", npy(rows, { fortran, shape: [3, 1, 2] })]),
      ["m.npz", npz({ arr_0: npy(rows) })],
      [
        "ids.npz",
        npz(Object.fromEntries([2, 0, 1].map((i) => [ids[i], npy([rows[i]], { shape: [2] })]))),
      ],
      ["M.NPY", npy(rows, { fortran: true })],
    ];
    for (const [name, content] of files) expect(await read(name, content), name).toEqual(rows);
  });

  test("integers and booleans are read as numbers", async () => {
    const whole = (least) => [
      [least, 1],
      [0, 1],
      [1, 0],
    ];
    for (const type of ["|i1", "<i2", ">i4", "<i8", "|u1", "<u2", "<u4", "<u8", "|b1"]) {
      const values = whole({ i: -100, u: 200, b: 1 }[type[1]]);
      expect(await read("m.npy", npy(values, { type })), type).toEqual(values);
    }
  });

  const withB = (vector) => `${jsonl(["a", "c"], rows)}{"id": "b", "vector": ${vector}}`;
  test.each([
    ["no vector for grid c (1 of 3", "m.jsonl", jsonl(["a", "b"], rows)],
    ["no vector for grid b", "m.safetensors", safetensors(["a", "c"], rows)],
    ["record 4: grid a appears twice", "m.jsonl", jsonl([...ids, "a"], [...rows, rows[0]])],
    [
      "grid a (row 0 of the grids file, from 0) has 1 numbers",
      "m.jsonl",
      jsonl(ids, rows.with(0, [1])),
    ],
    ...["NaN", "-Infinity", "1e999", "null", '"1"', "[1]"].map((x) => [
      "entry 1 of the vector of grid b",
      "m.jsonl",
      withB(`[1, ${x}]`),
    ]),
    ["entry 0 of the vector of grid c", "m.npy", npy(rows.with(2, [1e6, 0]), { type: "<f2" })],
    ["a has the shape [3,2]", "m.safetensors", safetensors(["a"], [rows])],
    [
      "matrix has the shape [3,2], expected a vector under each",
      "m.safetensors",
      safetensors(["matrix"], [rows]),
    ],
    ["3 grids. Is it transposed?", "m.npy", npy(rows, { shape: [2, 3] })],
    ["its shape is (3, 2, 2), expected", "m.npy", npy([...rows, ...rows], { shape: [3, 2, 2] })],
    ["it has 2 rows, but there are 3 grids. Give `grids`", "m.npy", npy(rows.slice(1))],
    ["its shape is (6), expected", "m.npy", npy(rows, { shape: [6] })],
    [
      "its type is c8",
      "m.npy",
      Buffer.from(npy(rows).toString("latin1").replace("<f4", "<c8"), "latin1"),
    ],
    [
      "it holds several arrays",
      "m.npy",
      Buffer.concat(rows.map((row) => npy([row], { shape: [2] }))),
    ],
    ["Name it .npz", "m.npy", npz({ arr_0: npy(rows) })],
    ["it holds 2 arrays (x, y), expected one", "m.npz", npz({ x: npy(rows), y: npy(rows) })],
    ["x: it has 2 rows", "m.npz", npz({ x: npy(rows.slice(1)) })],
    ["a has the shape (3, 2)", "m.npz", npz({ a: npy(rows) })],
    ["it cannot be read as numpy.savez writes", "m.npz", npy(rows)],
    ["its size does not fit", "m.npy", npy(rows).subarray(0, -1)],
    ["it is not a .npy file", "m.npy", "PK"],
    ["its vectors are empty", "m.jsonl", jsonl(ids, [[], [], []])],
    ['record 1: expected {"id"', "m.jsonl", '{"id": "a", "grid": [[1]]}'],
    ["header does not fit", "m.safetensors", "nothing of the kind"],
    ["expected a .npy, .npz, .jsonl or .safetensors", "m.csv", "1,2"],
  ])("refused: %s", async (message, name, content) => {
    const said = await read(name, content);
    expect(said).toStartWith("InputError F: ");
    expect(said).toContain(message);
  });
});

test("under every representation, the pruned search equals brute force", async () => {
  const squares = (a, b) => sum(a.map((x, i) => (x - b[i]) * (x - b[i])));
  const plain = {
    cosine: (a, b) => squares(a, b) / 2,
    euclidean: (a, b) => Math.sqrt(squares(a, b)),
  };
  const someTasks = fc.oneof(testTasks(tinyGrid, 9, 6), testTasks(anyGrid, 16, 3));
  await fc.assert(
    fc.asyncProperty(someTasks, async (tasks) => {
      const contexts = withRelated(tasks.flatMap(contextsOf));
      const grids = shownGrids(contexts);
      for (const one of [...builtIn(grids, "cosine"), noise("", "euclidean", [...grids.keys()])]) {
        const vectorOf = (grid) => one.items.get(gridId(grid));
        const distance =
          ARMS[one.name]?.distance ?? ((a, b) => plain[one.metric](vectorOf(a), vectorOf(b)));
        const all = [...grids.values()].flatMap((a, i, list) =>
          list.slice(0, i).map((b) => distance(a, b)),
        );

        // The mean is summed in another order, so the search's own is taken once it is seen to agree.
        let scale = 0;
        const spy = {
          stage(stage) {
            scale = stage.context.scale;
            return inThisThread.stage(stage);
          },
        };
        const found = await nearestUnder(spy, "", one, contexts);
        expect(scale).toBeCloseTo(sum(all) / all.length, 12);
        const scaled = (a, b) => distance(a, b) / scale;
        expect(found).toEqual(
          contexts.flatMap((context) => bruteForce(context, contexts, scaled, { k: 5 }).nearest),
        );
      }
    }),
    { ...SEEDED, numRuns: 25 },
  );
});

describe("lift", () => {
  const contexts = [
    ["a0", 2, "xy"],
    ["a1", 2, "xy"],
    ["b0", 2, "xy"],
    ["c0", 2, "xz"],
    ["d0", 3, "w"],
  ].map(([id, demonstrations, labels]) => ({
    id,
    taskId: id[0],
    demonstrations,
    tokens: [...labels],
  }));
  const link = (ends) => ({ from: ends.slice(0, 2), to: ends.slice(2), distance: 0 });
  const [{ links, lift }] = measureLifts(contexts, [["a0b0", "a0d0", "b0c0"].map(link)]);

  test("chance is over other tasks' contexts with as many demonstrations as the neighbour", () => {
    const expected = [
      [1, (1 + 1 / 3) / 2],
      [0, 0],
      [1 / 3, (1 + 1 + 1 / 3) / 3],
    ];
    expect(links.map(({ similarity, chance }) => [similarity, chance])).toEqual(
      expected.map((row) => row.map((x) => expect.closeTo(x, 12))),
    );
    expect(lift.value).toBeCloseTo((1 / 3 + 0 - 4 / 9) / 3, 12);
  });

  test("the tasks' shares cancel, and a lift less itself is exactly nothing", () => {
    expect(sum([...lift.byTask.values()])).toBeCloseTo(0, 12);
    expect(withInterval(minus(lift, lift))).toEqual({ lift: 0, low: 0, high: 0 });
  });

  test("noise gains none from grids that tasks share, as it did before the amendment", async () => {
    // Each task has a twin with the same grids and the same label.
    const twins = demo.flatMap((task) => [task, { ...task, taskId: `${task.taskId}'` }]);
    const all = twins.flatMap(contextsOf).map((one) => ({
      ...one,
      demonstrations: one.conditioning.length,
      tokens: [one.taskId.replace("'", "")],
    }));
    const random = noise("random", "cosine", [...shownGrids(all).keys()]);
    const liftAmong = async (some) => {
      const found = await nearestUnder(inThisThread, "", random, some);
      return withInterval(measureLifts(some, [found])[0].lift);
    };
    expect((await liftAmong(all)).low).toBeGreaterThan(0.2);
    expect((await liftAmong(withRelated(all))).lift).toBe(0);
  });

  test("its interval widens when one task is everyone's neighbour", () => {
    const many = Array.from({ length: 20 }, (_, i) => ({
      id: `${i}`,
      taskId: `${i}`,
      demonstrations: 2,
      tokens: [`${i % 3}`],
    }));
    const linked = (to) => many.map(({ id }, i) => ({ from: id, to: `${to(i)}`, distance: 0 }));
    const [ring, star] = measureLifts(many, [linked((i) => (i + 1) % 20), linked((i) => +!i)]);
    expect([ring, star].map(({ lift }) => lift.effectiveTasks)).toEqual([20, expect.closeTo(1, 1)]);
    expect(minus(ring.lift, star.lift).effectiveTasks).toBe(star.lift.effectiveTasks);
    const wide = withInterval(star.lift);
    expect(wide.high - wide.lift).toBeGreaterThan(
      5 * (withInterval({ ...star.lift, effectiveTasks: 20 }).high - wide.lift),
    );
  });
});
