import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { encodeTorch, scope } from "../../engine/mod.ts";
import { ROOT, runScript, tempFolder } from "../support/mod.ts";
import { eagerModel, lightningRecord, write } from "./helpers.ts";

test("the README's example runs, and prints a probability", async () => {
  using _ = scope();
  const cwd = tempFolder();
  write("model.ckpt", await encodeTorch(lightningRecord(eagerModel())), cwd);
  const example = /```ts\n(.*?)```/s
    .exec(readFileSync(join(ROOT, "phases/gaussiangpt/README.md"), "utf8"))[1]
    .replaceAll('"gaugelab/engine"', JSON.stringify(join(ROOT, "engine/mod.ts")))
    .replaceAll('"gaugelab/gaussiangpt"', JSON.stringify(join(ROOT, "phases/gaussiangpt/mod.ts")));
  const { stdout, stderr } = await runScript(write("example.ts", example, cwd), [], { cwd });
  expect(Number(stdout), stderr).toBeWithin(1e-9, 1);
});
