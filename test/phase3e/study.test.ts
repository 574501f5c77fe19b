/** Phase 3E's demo and its barrier. `study.slow.test.ts` runs it on many more tasks. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { demoTasks } from "../../phases/arc/mod.ts";
import { loadContexts } from "../../phases/phase3e/contexts.ts";
import { upgrade } from "../../phases/phase3e/output/rebuild.ts";
import { issueBarrier } from "../../phases/run/judging/barrier.ts";
import { sha256 } from "../../phases/run/mod.ts";
import { folderOf, taskFiles } from "../arc/files.ts";
import { ROOT, readJson, runScript, stableHashes } from "../support/mod.ts";

const FINGERPRINTS = "context_fingerprints_no_targets.jsonl";

test.each([
  ["published", [], ""],
  ["strict", ["--oracle", "strict"], "-strict"],
])("the %s oracle's demo has its frozen smoke fingerprint", async (oracle, args, suffix) => {
  const { code, stdout, cwd } = await runScript("phases/phase3e.ts", args, {
    env: { ARC_DATA: "" },
  });
  expect(code).toBe(0);
  expect(stdout).toContain("generated demo tasks");
  expect(stdout).toContain("--download");

  const out = join(cwd, `results/demo/phase3e-program-sketch-oracle-v2${suffix}`);
  const listing = Object.entries(stableHashes(out))
    .filter(([name]) => /^\w+\.(csv|jsonl)$/.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, hash]) => `${hash}  ${name}\n`);
  const spec = readFileSync(join(ROOT, `specs/phase3e-${oracle}-oracle.md`), "utf8");
  expect(sha256(listing.join(""))).toBe(spec.match(/Smoke fingerprint: `(\w+)`/)[1]);
  expect(readdirSync(out)).toHaveLength(16 + 5);
  expect(readJson(out, "manifest.json")).toMatchObject({
    binding: false,
    [`${oracle}_oracle_spec_hash`]: sha256(spec),
    target_barrier_hash: sha256(readFileSync(join(out, FINGERPRINTS))),
    feature_schema: "arc-p3-feature-v1",
  });
});

test("no target can be reached until a barrier covers its context", async () => {
  const [task] = demoTasks();
  const loaded = await loadContexts({ data: folderOf(taskFiles([task])), register: "all" });
  const gridsIn = (value) =>
    value?.cells
      ? [value]
      : Object.values(typeof value === "object" ? (value ?? {}) : {}).flatMap(gridsIn);
  expect(gridsIn(loaded)).toContainEqual(task.test[0].input);
  expect(gridsIn(loaded)).not.toContainEqual(task.test[0].output);
  expect(gridsIn(loaded.contexts[0])).not.toContainEqual(task.train[0].output);

  const ids = loaded.contexts.map(({ id }) => id);
  const openWith = (covers) => loaded.open(issueBarrier("", "", covers), loaded.contexts);
  expect(() => openWith(ids.slice(1))).toThrow("stays sealed");
  expect(openWith(ids).at(-1).answer).toEqual(task.test[0]);
});

test("a stored command that names no oracle is the strict one's", () => {
  const old = { arguments: ["--download"], settings: { k: 3 } };
  expect(upgrade(old)).toEqual({
    arguments: ["--download", "--oracle", "strict"],
    settings: { k: 3, oracle: "strict" },
  });
  const current = { ...old, settings: { k: 3, oracle: "published" } };
  expect(upgrade(current)).toEqual(current);
});
