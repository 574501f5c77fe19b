/** Our own receipts, confirmed as a reader would. */
import { expect } from "bun:test";
import { readPublished } from "../../phases/run/verifying/published.ts";
import { ARC_DATA, runScript, testWithArc } from "../support/mod.ts";

for (const name of ["phase3e", "phase3e-strict"]) {
  testWithArc(`the command of our receipt ${name} gives a result that confirms it`, async () => {
    const [, script, ...words] = readPublished(name).digests.command.split(" ");
    const args = words.map((word) => (word === "PATH" ? ARC_DATA : word));
    const { cwd } = await runScript(script, [...args, "--out", "rerun"]);
    const told = await runScript("phases/verify.ts", ["rerun", "--against", name], { cwd });
    expect(told.stdout).toMatch(/these files: .*program_sketch_v2.jsonl.*Differs: nothing\n/s);
    expect(told.stdout).toMatch(/pages: .*report-data/s);
    expect(told.code).toBe(0);
  });
}
