import { expect, test } from "bun:test";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { readJson } from "../support/mod.ts";
import { auditReport } from "../support/report.ts";

import { run, taskOf } from "./command.ts";

testWithChromium(
  "a report with a wrong cell and an unknown answer reads on any screen",
  async () => {
    const task = taskOf("tiles", ["right", "wrong", "unknown"]);
    task.test[0].output[0][0] = (task.test[0].output[0][0] + 1) % 10;
    const { out, read } = await run("one.json", task);
    expect(read("report.html")).toMatch(/Map of 1 wrong cell<.*Attempt 1: wrong size/s);
    await using browser = await startBrowser();
    expect(await auditReport(browser, out)).toEqual([]);
  },
);

test("known outputs are scored by task and by input, and change no answer", async () => {
  const [right, mixed, partial] = await Promise.all(
    [
      ["right", "right"],
      ["right", "wrong"],
      ["right", "unknown"],
    ].map((outputs) => run("one.json", taskOf("tiles", outputs))),
  );
  const counts = ({ out }) => {
    const receipt = readJson(out, "solve_receipt.json");
    return [
      receipt.tasks_solved,
      receipt.tasks_scored,
      receipt.inputs_solved,
      receipt.inputs_scored,
    ];
  };
  expect([right, mixed, partial].map(counts)).toEqual([
    [1, 1, 2, 2],
    [0, 1, 1, 2],
    [0, 0, 1, 1],
  ]);
  for (const file of ["submission.json", "programs.jsonl"])
    expect(mixed.read(file)).toBe(right.read(file));
  expect(readJson(right.out, "solve_receipt.json").binding).toBe(false);
  expect([right, mixed, partial].map(({ stdout }) => stdout.split("\n")[1])).toEqual([
    "It solved 1 of 1 puzzle.",
    "It solved 0 of 1 puzzle.",
    "It answered 1 puzzle, but some right answers were not given, so no puzzle is scored.",
  ]);
});
