/** `--estimate` on the chart's commands, as a user runs it. */
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { scope } from "../../engine/mod.ts";
import { encodeCheckpoint } from "../../phases/gaussiangpt/mod.ts";
import { randomModel, TINY, write } from "../gaussiangpt/helpers.ts";
import { runScript } from "../support/mod.ts";

const checkpoint = write("model.safetensors", await scope(() => encodeCheckpoint(randomModel())));
const wide = write(
  "wide.safetensors",
  await scope(() => encodeCheckpoint(randomModel({ ...TINY, width: 128, context: 4096 }))),
);
const state = write("state.json", '{"rows": [[0, 0, 0, 0]], "target": [5, 5]}');

test.each([
  ["pretrain fit rollouts survey effects tune validate arms measure other", ["--profile", "smoke"]],
  ["pretrain plant audits arms measure other", ["control", "--profile", "smoke"]],
  ["rollouts survey effects other", ["audit", "--checkpoint", checkpoint, "--size", "4.4"]],
  ["train fit other", ["train", "--checkpoint", wide, "--arm", "rdrop", "--profile", "smoke"]],
  ["events", ["events", "--checkpoint", checkpoint, "--state", state, "--origin", "0,0"]],
])("it times %s, and writes nothing", async (names, args) => {
  const all = [...args, "--workers", "1", "--estimate", "--json"];
  const { stdout, stderr, cwd } = await runScript("phases/chart.ts", all);
  const { stages, assumptions } = JSON.parse(stdout);
  expect(stages.map(({ name }) => name).join(" ")).toBe(names);
  expect(stages.every(({ seconds, bytes }) => seconds > 0 && bytes > 0)).toBe(true);
  expect(`${assumptions}`).not.toContain("fails on stand-ins");
  expect([stderr, readdirSync(cwd)]).toEqual(["", []]);
});
