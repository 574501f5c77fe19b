/** What `verify` says of a Phase 3D result that was edited, with its hashes mended. */
import { expect, test } from "bun:test";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rehash, runScript, tempFolder } from "../support/mod.ts";

import { QUICK, run } from "./command.ts";

let probed: ReturnType<typeof run>;

/** What verify says of a copy of one result, with `[file, from, to]` edits and hashes to match. */
async function verifyForged(...edits) {
  probed ??= run("phase3d", QUICK);
  const copy = tempFolder();
  cpSync((await probed).out, copy, { recursive: true });
  for (const [file, from, to] of edits) {
    writeFileSync(join(copy, file), readFileSync(join(copy, file), "utf8").replace(from, to));
  }
  rehash(copy);
  const { code, stdout } = await runScript("phases/verify.ts", [copy]);
  expect(code).toBe(1);
  return stdout;
}

test.each([
  ["is not what the grids in residuals.jsonl give", "per_instance.csv", /\b0\.\d+/g, "0.999"],
  ["differ in row 8", "per_instance.csv", /.*\n$/, ""],
  ["scores.csv differs", "scores.csv", ",true,", ",false,"],
  ["branch_adjudication.md differs", "branch_adjudication.md", /branch_d_\w+/, "branch_d_wished"],
  ["register", "split.csv", "symmetry", "counting"],
])("verify sees through new hashes: %s", async (fault, ...edit) => {
  expect(await verifyForged(edit)).toContain(fault);
});

test("verify refuses a demo that is relabelled as binding, in every file", async () => {
  const relabel = (file) => [
    [file, '"binding": false', '"binding": true'],
    [file, /"non_binding_reasons": \[[^\]]*\]/, '"non_binding_reasons": []'],
  ];
  const told = await verifyForged(...["manifest.json", "phase3d_receipt.json"].flatMap(relabel), [
    "manifest.json",
    '"standing": "demo"',
    '"standing": "binding"',
  ]);
  expect(told).toContain(
    "the result claims to bind, but its setting max_steps is not the protocol's",
  );
  expect(told).toMatch(/the result claims to bind, but the (register|tasks)/);
});
