// A tensor that nothing refers to is freed, in a scope or outside any, and no other is.
import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import * as e from "../../engine/mod.ts";
import { collectGarbage } from "../../engine/plumbing/collector.ts";
import { heldBytes } from "../../engine/plumbing/held.ts";
import { ROOT, start } from "../support/mod.ts";
import { opaque } from "./opaque.ts";

afterAll(() => e.useBackend("auto"));

/** In a new process, since the collector's limit depends on what has run before. */
async function answerOf(code) {
  const script = `import * as e from "gaugelab/engine"; ${code}`;
  const outcome = await start([process.execPath, "-e", script], { cwd: ROOT }).finished;
  expect(outcome).toMatchObject({ code: 0, stderr: "" });
  return JSON.parse(outcome.stdout);
}

test("a loop that has no scope and never yields levels off, in silence", async () => {
  const spreads = await answerOf(`import "./test/engine/anywhere/unscoped.js";`);
  expect(spreads.map((megabytes) => megabytes < 90)).toEqual([true, true, true]);
});

test("so does a loop of views, which take no memory but their records", async () => {
  const open = await answerOf(`import { Entry } from "./engine/plumbing/ledger.ts";
    const x = e.ones([2]);
    for (let i = 0; i < 200_000; i++) x.detach();
    console.log(Entry.open);`);
  expect(open).toBeLessThan(70_000);
});

test("a full back end is cleared of garbage before it gives up, and then says why", async () => {
  const device = opaque();
  const allocate = (size) => {
    if (device.liveBuffers === 20) throw new RangeError("No room");
    return device.allocate(size);
  };
  await e.useBackend({ ...device, allocate });
  using _ = e.scope();
  let total = e.zeros([]);
  for (let i = 0; i < 100; i++) total = total.add(1);
  expect(await total.item()).toBe(100);

  total.requiresGrad_();
  expect(() => {
    for (let i = 0; i < 100; i++) total = total.add(1);
  }).toThrow(/No room\n.*still refers to them.*loss\.item\(\)/);
});

test("tensors that were shared with Workers are kept, though only the handle is", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  collectGarbage();
  const before = heldBytes();
  await e.share(Object.fromEntries([..."abcdefgh"].map((name) => [name, e.ones([1e5])])));
  collectGarbage();
  expect(heldBytes() - before).toBeGreaterThan(31e5);
});

test("what a dropped slot held outlives an inner scope, as it would have in the slot", async () => {
  await e.useBackend("auto");
  using _ = e.scope();
  const slots = Array.from({ length: 10 }, () => new e.Slot());
  const leaves = e.scope(() => {
    const made = slots.map(() => e.ones([2]).requiresGrad_());
    for (const leaf of made) slots.pop().value = leaf.neg();
    collectGarbage();
    return made;
  });
  expect(leaves.filter((leaf) => leaf.released)).toHaveLength(0);
});

/** Each step changes a few variables, and so drops what they held. */
const STEPS = {
  leaf: (v, i, j) => v.with(i, e.full([2], j).requiresGrad_()),
  add: (v, i, j) => v.with(i, v[i].add(v[j])),
  view: (v, i, j) => v.with(i, v[j].detach()),
  tidy: (v, i, j) =>
    v.with(
      i,
      e.tidy(() => v[j].mul(2).neg()),
    ),
  slot: (v, i, j) => v.with(i, new e.Slot(v[j].neg()).value),
  gradient(v, i, j) {
    if (v[i].requiresGrad) v[i].sum().backward();
    return v.with(i, v[j].grad ?? v[i]);
  },
};

/** What can be seen of a program: its values, and after each scope, which tensors were released. */
async function run(program, collects) {
  const device = opaque();
  await e.useBackend(device);
  const [open, seen] = [[e.scope()], []];
  let variables = [1, 2, 3].map((value) => e.full([2], value).requiresGrad_());
  for (const [name, i, j] of program) {
    if (name === "collect" && collects) collectGarbage();
    else if (name === "open") open.push(e.scope());
    else if (name === "close" && open.length > 1) {
      open.pop()[Symbol.dispose]();
      seen.push(variables.map((x) => x.released));
      variables = variables.map((x) => (x.released ? e.ones([2]) : x));
    } else if (name in STEPS) variables = STEPS[name](variables, i, j);
  }
  seen.push(await Promise.all(variables.map((x) => x.tolist())));
  const buffers = device.liveBuffers;
  for (const scope of open.reverse()) scope[Symbol.dispose]();
  expect(device.liveBuffers).toBe(0);
  return { seen, buffers };
}

test("a collection at any moment changes nothing that a program can see", async () => {
  const names = fc.constantFrom(...Object.keys(STEPS), "open", "close", "collect");
  const programs = fc.array(fc.tuple(names, fc.nat(2), fc.nat(2)), { size: "max", maxLength: 30 });
  let freedSooner = 0;
  const property = fc.property(programs, async (program) => {
    const [plain, collected] = [await run(program, false), await run(program, true)];
    expect(collected.seen).toEqual(plain.seen);
    freedSooner += plain.buffers - collected.buffers;
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
  expect(freedSooner).toBeGreaterThan(20);
});
