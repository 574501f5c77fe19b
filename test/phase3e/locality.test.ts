/** `grids`, `locality` and `inspect`. */
import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { coverage, inThisThread } from "../../bench/phase3e-noise.ts";
import { encodeSafetensors, tensor } from "../../engine/mod.ts";
import {
  ARMS,
  contextsOf,
  demoTasks,
  gridFromRows,
  gridLines,
  makeGrid,
} from "../../phases/arc/mod.ts";
import { bruteForce } from "../../phases/phase3e/geometry/neighbors.ts";
import { readFeatures } from "../../phases/phase3e/locality/features.ts";
import { gridId, shownGrids } from "../../phases/phase3e/locality/grids.ts";
import { measureLifts, minus, withInterval } from "../../phases/phase3e/locality/lift.ts";
import { nearestUnder } from "../../phases/phase3e/locality/nearest.ts";
import { builtIn, noise } from "../../phases/phase3e/locality/representations.ts";
import { fromCsv, toJsonLines } from "../../phases/run/mod.ts";
import { anyGrid, SEEDED, testTasks, tinyGrid } from "../arc/arbitraries.ts";
import { folderOf, taskFiles } from "../arc/files.ts";
import {
  ARC_DATA,
  readJson,
  runScript,
  stableHashes,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";

const demo = demoTasks();
const phase3e = (args, options) => runScript("phases/phase3e.ts", args, options);
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** As `numpy.save` writes it. */
function npy(rows, { type = "<f4", fortran = false, shape = [rows.length, rows[0].length] } = {}) {
  const header = `{'descr': '${type}', 'fortran_order': ${fortran ? "True" : "False"}, 'shape': (${shape.join(", ")},), }`;
  const values = (fortran ? rows[0].map((_, i) => rows.map((row) => row[i])) : rows).flat();
  const size = Number(type[2]);
  const view = new DataView(new ArrayBuffer(size * values.length));
  for (const [i, x] of values.entries()) view[`setFloat${8 * size}`](size * i, x, type[0] === "<");
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0v\0${header.padEnd(117)}\n`, "latin1"),
    Buffer.from(view.buffer),
  ]);
}

const jsonl = (ids, rows) => toJsonLines(ids.map((id, i) => ({ id, vector: rows[i] })));
const safetensors = (ids, rows) =>
  encodeSafetensors(Object.fromEntries(ids.map((id, i) => [id, tensor(rows[i])])));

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
      ["M.NPY", npy(rows, { fortran: true })],
    ];
    for (const [name, content] of files) expect(await read(name, content), name).toEqual(rows);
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
    ["its type is i8", "m.npy", npy(rows, { type: "<i8" })],
    ["its size does not fit", "m.npy", npy(rows).subarray(0, -1)],
    ["it is not a .npy file", "m.npy", "PK"],
    ["its vectors are empty", "m.jsonl", jsonl(ids, [[], [], []])],
    ['record 1: expected {"id"', "m.jsonl", '{"id": "a", "grid": [[1]]}'],
    ["header does not fit", "m.safetensors", "nothing of the kind"],
    ["expected a .npy, .jsonl or .safetensors", "m.csv", "1,2"],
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
      const contexts = tasks.flatMap(contextsOf);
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

  testWithArc("about 95% of the intervals of 200 noise representations hold 0", async () => {
    for (const { ofLifts } of await coverage(
      { data: ARC_DATA, register: "expanded" },
      "cosine",
      200,
    )) {
      expect(ofLifts).toBeWithin(0.91, 0.99);
    }
  });
});

describe("the commands", () => {
  const on = (tasks) => ["--data", folderOf(taskFiles(tasks)), "--register", "all"];
  const gridsOf = async (tasks) => {
    const { cwd } = await phase3e(["grids", ...on(tasks), "--out", "new/g.jsonl"]);
    return readFileSync(join(cwd, "new/g.jsonl"), "utf8");
  };

  test("grids lists each shown grid once, and no test output changes a byte", async () => {
    const other = ({ input }) => ({ input, output: makeGrid({ height: 1, width: 9 }, () => 3) });
    const text = await gridsOf(demo);
    expect(await gridsOf(demo.map((task) => ({ ...task, test: task.test.map(other) })))).toBe(text);
    const shown = demo.flatMap(({ train, test }) => [
      ...train.flatMap(Object.values),
      test[0].input,
    ]);
    const rows = Bun.JSONL.parse(text);
    expect(rows.map(({ id }) => id)).toEqual([...new Set(shown.map(gridId))].sort());
    for (const { id, grid } of rows) expect(gridId(gridFromRows(grid))).toBe(id);
  });

  test("grids replaces its own file, and no other", async () => {
    const cwd = folderOf({ "mine.jsonl": '{"id":"a","vector":[1]}' });
    const codes = [];
    for (const out of ["g", "g", "mine.jsonl"])
      codes.push((await phase3e(["grids", "--out", out], { cwd })).code);
    expect(codes).toEqual([0, 0, 2]);
  });

  test.each(["grids", "locality"])(
    "a demo of %s suggests that command for real data",
    async (name) => {
      expect((await phase3e([name, "--out", "out"])).stdout).toContain(`.ts ${name} --download`);
    },
  );

  /** Each grid's vector names the demo rule that made it. */
  const ruleOf = ({ taskId }) => taskId.replace(/-\d$/, "");
  const rules = [...new Set(demo.map(ruleOf))];
  const ids = [...shownGrids(demo.flatMap(contextsOf)).keys()];
  const planted = ids.map((id) => {
    const task = demo.find((one) => shownGrids(contextsOf(one)).has(id));
    return rules.map((rule) => Number(rule === ruleOf(task)));
  });
  const locality = (cwd, ...args) =>
    phase3e(["locality", ...on(demo), "--out", "out", ...args], { cwd });

  test("a planted representation is found, in any format and at any scale", async () => {
    const cwd = folderOf({
      "=a<b>.npy": npy(planted, { type: "<f2" }),
      "huge.jsonl": jsonl(
        ids.toReversed(),
        planted.toReversed().map((row) => row.map((x) => 1e200 * x)),
      ),
      "tiny.safetensors": await safetensors(
        ids,
        planted.map((row) => row.map((x) => 1e-30 * x)),
      ),
    });
    const features = ["--features", "tiny.safetensors", "=a<b>.npy", "--features", "huge.jsonl"];
    const { code, stdout, stderr } = await locality(
      cwd,
      ...features,
      "--metric",
      "euclidean",
      "--oracle",
      "strict",
    );
    expect(code, stderr).toBe(0);
    expect(stdout).toContain("0.456");

    const { representations } = readJson(cwd, "out/phase3e_locality_receipt.json");
    const byName = Object.fromEntries(representations.map(({ name, ...rest }) => [name, rest]));
    expect(Object.keys(byName).sort()).toEqual(
      ["=a<b>", "huge", "tiny", "random", ...Object.keys(ARMS)].sort(),
    );
    expect([byName.huge, byName.tiny]).toEqual([byName["=a<b>"], byName["=a<b>"]]);
    expect(byName.huge.low).toBeGreaterThan(byName.random.high);
    expect(byName.huge.over_metadata.lift).toBeCloseTo(
      byName.huge.lift - byName.metadata_only.lift,
      12,
    );

    const read = (file) => readFileSync(join(cwd, "out", file), "utf8");
    expect(fromCsv(read("neighbors.csv"))).toHaveLength(8 * 144 * 5);
    expect(read("neighbors.csv")).toContain("'=a<b>");
    for (const text of [
      "Best neighbours under =a&lt;b&gt;",
      "by euclidean distance",
      "by the strict oracle",
    ])
      expect(read("report.html")).toContain(text);
    const verified = await runScript("phases/verify.ts", ["out", "--rerun"], { cwd });
    expect(verified.stdout).toEndWith("Verified.\n");
  });

  test("workers and the order of tasks change no byte", async () => {
    const [tasks] = await fc.sample(testTasks(anyGrid, 50, 45), { ...SEEDED, numRuns: 1 });
    const run = async (some, workers) => {
      const { cwd } = await phase3e([
        "locality",
        ...on(some),
        "--out",
        "out",
        "--workers",
        workers,
      ]);
      return stableHashes(join(cwd, "out"));
    };
    expect(await run(tasks.toReversed(), "2")).toEqual(await run(tasks, "1"));
  });

  test.each([
    ["another representation is already called random", "random.npy", planted],
    [
      "is all zeros, which has no cosine",
      "m.npy",
      planted.with(
        3,
        planted[3].map(() => 0),
      ),
    ],
    ["m does not tell any two grids apart", "m.npy", planted.map((_, i) => [i + 1, 3 * (i + 1)])],
  ])("refused: %s", async (message, file, rows) => {
    const cwd = tempFolder();
    writeFileSync(join(cwd, file), npy(rows));
    const { code, stderr } = await locality(cwd, "--features", file);
    expect([code, stderr, existsSync(join(cwd, "out"))]).toEqual([
      2,
      expect.stringContaining(message),
      false,
    ]);
  });

  test("inspect draws a task, and its terms add up to the distance to its nearest", async () => {
    const { stdout } = await phase3e(["inspect", "Swap-Colors-1"], { env: { FORCE_COLOR: "1" } });
    for (const line of gridLines(demo[0].train[0].input, true)) expect(stdout).toContain(line);
    expect(stdout).toMatch(/published oracle.*palette_permuted.*strict oracle.*palette_permuted/s);
    const [, nearest, distance] = /Task +Distance.*\n +(\S+) +(\S+)/.exec(stdout);

    const terms = async (other) => {
      const both = await phase3e(["inspect", "swap-colors-1", other]);
      expect(both.stdout).not.toContain("\x1b");
      const [table] = /^queries.*?^Distance.*?$/ms.exec(both.stdout);
      const adds = table.split("\n").map((line) => Number(line.split(" ").at(-1)));
      expect(sum(adds.slice(0, -1))).toBeCloseTo(adds.at(-1), 5);
      return table;
    };
    expect(await terms(nearest)).toEndWith(distance);
    expect(await terms(`test_lodo:${nearest}:1`)).toContain("left over");
    expect((await phase3e(["inspect", "nothing"])).code).toBe(2);
  });
});
