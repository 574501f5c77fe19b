/** The registered run's plan, and what `verify` takes for it. Made-up tasks stand under the real ids. */
import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { loadArc, PINNED, PROTOCOL_REGISTER } from "../../phases/arc/mod.ts";
import { ARMS, CONTROLS, RAW } from "../../phases/branch-e/arms.ts";
import { prepare, slateOf } from "../../phases/branch-e/plan.ts";
import { SUITES } from "../../phases/branch-e/planted.ts";
import { SEALED } from "../../phases/branch-e/register.ts";
import { LEARNER } from "../../phases/branch-e/settings.ts";
import study from "../../phases/branch-e.ts";
import { toJsonLines } from "../../phases/run/mod.ts";
import { folderOf } from "../arc/files.ts";

/** The last tasks are the smallest. */
const ids = [...new Set([...PROTOCOL_REGISTER.map(({ taskId }) => taskId), ...SEALED])].sort();
const taskOf = (i) => {
  const input = [Array(30 - Math.floor(i / 15)).fill(1)];
  return { train: [{ input, output: [[2]] }], test: [{ input }] };
};
const byId = (part) => Object.fromEntries(ids.map((id, i) => [id, part(i)]));
const folder = folderOf({
  "a_challenges.json": byId(taskOf),
  "a_solutions.json": byId(() => [[[2]]]),
});
const data = join(folder, "a_challenges.json");

const { trainingDigest } = PINNED;
PINNED.trainingDigest = (await loadArc({ data, register: "all" }, "")).manifest.data_hash;
afterAll(() => Object.assign(PINNED, { trainingDigest }));

const { questions, settings } = await prepare({ data, method: "search" }, ARMS);
const main = questions.filter(({ set }) => set === "main");

test("it asks the sealed tasks, the protocols' six and the suites, and the controls a sample", () => {
  expect([settings.registered, main.length]).toEqual([true, 2 * 388]);
  expect([...new Set(questions.map(({ set }) => set))]).toEqual([
    "main",
    "six",
    ...Object.keys(SUITES),
  ]);
  const slates = main.map(slateOf(questions, settings));
  const asked = (arm) => slates.filter((slate) => slate.includes(arm)).length;
  const arms = [...settings.ladder, ...CONTROLS, "signature_only_search"];
  expect(arms.map(asked)).toEqual([776, 776, 776, 776, 128, 128, 64]);
});

function reasonsFor(asked, recorded) {
  const rows = asked.map(({ id, set, task, lane }) => ({
    id,
    set,
    task,
    lane,
    arm: RAW,
    attempts: [[]],
  }));
  const files = {
    "predictions.jsonl": toJsonLines(rows),
    "probes.jsonl": "",
    "targets.json": JSON.stringify(Object.fromEntries(asked.map(({ id }) => [id, [[[2]]]]))),
  };
  return study.rebuild({ barrier() {}, read: (file) => files[file], settings: recorded }).reasons;
}

test("`verify` lets it bind, under either registration, but not with other tasks or settings", () => {
  const first = { work: 6.5e8, floor: 40, registered: true };
  expect([reasonsFor(main, settings), reasonsFor(main, first)]).toEqual([[], []]);
  expect(reasonsFor(main.slice(2), settings)).toHaveLength(1);
  expect(reasonsFor(main, { ...settings, bar: 0.8 })).toHaveLength(1);
  expect(reasonsFor(main, { ...settings, ladder: settings.ladder.toReversed() })).toHaveLength(1);
});

test("the learner takes the smallest of the sealed tasks", async () => {
  const { questions } = await prepare({ data, method: "learner", register: "sealed" }, ARMS);
  const widths = (some) => some.map(({ queries }) => queries[0].width).sort((a, b) => a - b);
  const all = widths(main.filter(({ lane }) => lane === "pttest"));
  expect(widths(questions)).toEqual(all.slice(0, LEARNER.tasks));
});
