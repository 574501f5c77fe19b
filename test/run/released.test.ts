/** What users kept of a release still opens. The slow tier tries both releases, with their inputs. */
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { gridFromRows, gridToRows } from "../../phases/arc/mod.ts";
import { checkContents } from "../../phases/run/verifying/checks.ts";
import { readPublished } from "../../phases/run/verifying/published.ts";
import { ResultFolder } from "../../phases/run/verifying/result.ts";
import { describeProgram, runProgram } from "../../phases/solver/mod.ts";
import { readJson, rehash, testWithPrograms } from "../support/mod.ts";
import { STORED, storedFaults, unpacked } from "./released.ts";
import { alteredCopy, clonedWith, faultsOf, verified } from "./verifying.ts";

const kept = { "71a4e10": await unpacked("71a4e10"), fa5a25a: await unpacked("fa5a25a") };
const resultOf = (name, commit = "fa5a25a") => join(kept[commit], "results", name);
const scriptOf = (name) => (name === "mine" ? join(kept.fa5a25a, "mine/study.ts") : undefined);

test.each(STORED.fa5a25a)("a stored result of %s verifies", async (name) => {
  const verification = await verified(resultOf(name), { script: scriptOf(name) });
  expect(storedFaults(verification)).toEqual([]);
  expect(verification.checks.map((check) => check.name)).toContain("verdict");
  expect(verification.text).toContain("Not checked: whether any other file was deleted");
});

test.each(["phase3e", "phase3d", "mine"])(
  "a stored receipt of %s confirms its result",
  async (name) => {
    const published = readPublished(join(kept.fa5a25a, "published", name));
    const { agreement } = await verified(resultOf(name), { script: scriptOf(name), published });
    expect(agreement.differs).toEqual([]);
    expect(agreement.not_compared.join()).not.toContain("only in");
  },
);

test("stored programs give the answers that they gave", () => {
  const stored = readJson(kept.fa5a25a, "programs.json");
  expect(new Set(stored.flatMap(({ program }) => program.map((pass) => pass.family))).size).toBe(9);
  for (const { program, input, answer } of stored) {
    expect(gridToRows(runProgram(program, gridFromRows(input)))).toEqual(answer);
    expect(describeProgram(program).join()).not.toMatch(/undefined|NaN|\[object/);
  }
});

test.each([
  ["solve", "programs.jsonl", {}],
  ["solve", "report.html", {}],
  ["audit", "largest_jumps.csv", {}],
  ["phase3e", "diagnostic_evidence.json", {}],
  ["mine", "report.html", {}],
  ["mine", "labels.csv", { rebuild: undefined }],
  ["mine", "commands.md", { rebuild: undefined }],
])("a stored result of %s lists no files, yet cannot lose %s", async (name, file, change) => {
  const folder = alteredCopy(resultOf(name));
  rmSync(join(folder, file));
  rehash(folder);
  const faults = faultsOf(await verified(folder, { script: scriptOf(name), change }));
  expect(faults).toContainEqual(expect.stringMatching(`^${file} .*is missing`));
});

test.each(["chart", "control"])("a stored result of %s tells which checkpoints it had", (name) => {
  const folder = new ResultFolder(resultOf(name));
  const leftOut = Object.keys(readJson(folder.path, "hashes.json")).filter(
    (file) => !folder.has(file),
  );
  expect(leftOut.length).toBeGreaterThan(3);
  expect(checkContents(folder, folder.manifest()).map((fault) => fault.split(" ")[0])).toEqual(
    leftOut,
  );
});

testWithPrograms("git")("a stored result verifies in a clone with Windows line ends", async () => {
  const clone = await clonedWith(resultOf("phase3e"), "true");
  expect(await Bun.file(join(clone, "split.csv")).text()).toContain("\r\n");
  expect(faultsOf(await verified(clone))).toEqual([]);
});

test("a page of older wording is let pass only while it names the verdict", async () => {
  const wish = ["branch_adjudication.md", /branch_d_\w+/, "branch_d_wished"];
  const { text } = await verified(alteredCopy(resultOf("phase3d", "71a4e10"), wish));
  expect(text).toContain("branch_adjudication.md differs");
});
