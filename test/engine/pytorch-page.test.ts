// Every row of engine/PYTORCH.md is held to values that PyTorch made.
import { beforeEach, expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { toCamelCase } from "../../engine/plumbing/names.ts";
import { layers, rates } from "../../fixtures/pytorch-layers.json";
import trajectories from "../../fixtures/pytorch-optimizers.json";
import stored from "../../fixtures/pytorch-page.json";
import { listed, nearly } from "./listed.ts";
import { OPS } from "./op-table.ts";
import { ALL_CASES, CASES, X } from "./pytorch-cases.ts";

beforeEach(() => e.useBackend("auto"));

const page = await Bun.file(new URL("../../engine/PYTORCH.md", import.meta.url)).text();
const rows = [...page.matchAll(/^\| (.*?) \| /gm)]
  .map(([, left]) => left)
  .filter((left) => !["PyTorch", "---"].includes(left));

test("each row has a case here, or names only what another table compares with PyTorch", () => {
  const compared = [OPS, layers, rates]
    .flatMap(Object.keys)
    .concat(trajectories.map(({ name }) => name));
  const isCompared = (name) => compared.includes(toCamelCase(name.replaceAll("`", "")));
  expect(rows.filter((row) => !CASES[row] && !row.split(", ").every(isCompared))).toEqual([]);
  expect(Object.keys(CASES).filter((row) => !rows.includes(row))).toEqual([]);
});

test("the page names every op, layer, optimiser and schedule", () => {
  const isKind = ([, { prototype }]) =>
    [e.Module, e.Optimizer, e.LRScheduler].some((Base) => prototype instanceof Base);
  const classes = Object.entries(e).filter(isKind);
  const words = page.match(/\w+/g).map(toCamelCase);
  const names = [...Object.keys(OPS), ...classes.map(([name]) => name)];
  expect(names.filter((name) => !words.includes(name))).toEqual([]);
});

test.each(ALL_CASES.map((each, i) => ({ ...each, expected: stored[i] })))(
  "$row: case %# gives PyTorch's values",
  async ({ torch, run, write, expected }) => {
    using _ = e.scope();
    expect(expected.torch).toBe(torch);
    // PyTorch was shown the very bytes that we write now.
    if (write) expect(Bun.SHA256.hash(await write(), "hex")).toBe(expected.givenHash);
    const found = await run(e.tensor(X).requiresGrad_(), Uint8Array.fromBase64(expected.file));
    expect(await listed(found)).toEqual(nearly(expected.answer, 4));
  },
);
