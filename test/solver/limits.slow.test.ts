/** The largest task, and the training command's choice of tasks. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fromCsv } from "../../phases/run/mod.ts";
import { bytesNeeded, EFFORTS } from "../../phases/solver/mod.ts";
import { developmentSplit } from "../../phases/train-solver.ts";
import { ARC_DATA, testWithArc } from "../support/mod.ts";

test("32 demonstrations and 32 queries of noise fit the memory that is planned for", async () => {
  const script = `
    import { solve } from "../../phases/solver/mod.ts";
    import { hopeless } from "./puzzles.ts";
    const { attempts } = solve(hopeless(30, 32, 32, 10n));
    console.log(JSON.stringify([attempts.length, 1024 * process.resourceUsage().maxRSS]));`;
  // A child starts with its parent's peak memory, so a small shell stands between us.
  const [answered, bytes] = await Bun.$`sh -c '"$@"; exit' sh ${process.execPath} -e ${script}`
    .cwd(import.meta.dir)
    .json();
  expect(answered).toBe(32);
  expect(bytes).toBeLessThan(bytesNeeded(EFFORTS.quick) + (128 << 20));
});

testWithArc("training takes the development tasks, and no others", () => {
  const rows = fromCsv(readFileSync(join(ARC_DATA, "solver-split.csv"), "utf8"));
  const { seen, heldBack } = developmentSplit(rows.map(({ task_id }) => task_id));
  const development = rows
    .filter(({ split }) => split === "development")
    .map(({ task_id }) => task_id);
  expect([...seen, ...heldBack].sort()).toEqual(development.sort());
  expect(heldBack).toHaveLength(200);
});
