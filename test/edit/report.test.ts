/** The report of each verdict, from predictions that are right or wrong by design. */
import { expect, test } from "bun:test";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { contextsOf, gridKey, targetOf } from "../../phases/arc/mod.ts";
import { difference } from "../../phases/edit/cells.ts";
import { editDemoTasks } from "../../phases/edit/demo-tasks.ts";
import { drawings } from "../../phases/edit/output/drawings.ts";
import { reportOfRows } from "../../phases/edit/output/report.ts";
import { LABEL_WORDS } from "../../phases/edit/output/words.ts";
import { PROTOCOLS, STRUCTURED_EDIT as protocol } from "../../phases/edit/protocols.ts";
import { adjudicate } from "../../phases/edit/score/adjudicate.ts";
import { scoreInstance } from "../../phases/edit/score/instance.ts";
import { reportFiles } from "../../phases/run/reporting/files.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { runScript, stableHashes, tempFolder } from "../support/mod.ts";
import { commandIn } from "../support/report.ts";
import { resultOf } from "../support/studies.ts";

const task = editDemoTasks().find(({ taskId }) => taskId === "paint-top-row");

/** Each arm's function gives the number of cells that it fails to repaint in a context. */
function pageOf(arms) {
  const scored = Object.entries(arms).flatMap(([arm, missed]) =>
    contextsOf(task).map((context) => {
      const target = targetOf(task, context);
      const mask = difference(context.query, target);
      for (let i = 0; i < missed(context); i++) mask.cells[mask.cells.indexOf(1)] = 0;
      const prediction = {
        arm: `${arm}_edit`,
        seed: 1,
        baselineChoice: { meanResidual: 0 },
        baseline: gridKey(context.query),
        mask: gridKey(mask),
        colors: gridKey(target),
        curves: [],
      };
      return { context, target, prediction, row: scoreInstance(context, prediction, target) };
    }),
  );
  const rows = scored.map(({ row }) => row);
  const result = { protocol, rows, ...adjudicate(protocol, rows) };
  const report = { ...reportOfRows(result), ...drawings(result, scored) };
  const outcome = { report, receipt: result.verdict, gates: result.gates };
  return reportFiles(outcome, { kind: "binding", reasons: [] })["report.html"];
}

const right = () => 0;
const wrongOnTest = ({ lane }) => (lane === "pttest" ? 2 : 0);

/** The arms; the answer; what the picture shows, with its wrong cells; the first deciding card. */
const CASES = {
  full_grid_edit_floor: [
    { raw_grid: wrongOnTest, signature_palette: right },
    /cannot tell: even a learner.*solved 1 of 1 .* left-out examples, and 0 of 1 .* test inputs/s,
    /best attempt at the test inputs is wrong.*Map of 2 wrong cells</s,
    /^pttest:.*not solved.*Whole grid/s,
  ],
  support: [
    { raw_grid: right, signature_palette: right },
    /On these puzzles, yes/,
    /with the signature solved(?!.*Map of)/s,
    /✓ solved.*Signature \+ palette/s,
  ],
  bounded_failure: [
    { raw_grid: right, signature_palette: wrongOnTest },
    /Not on these puzzles.*The second solved 1 of 1 .*, and 0 of 1/s,
    /furthest behind.*Map of 2 wrong cells</s,
    /^pttest:.*not solved.*Signature \+ palette.*2 cells needed repainting and did not get it.*information_gap/s,
  ],
  not_adjudicated: [
    { signature_only: right },
    /leaves out learners/,
    /best prediction.*Signature alone/,
    /Signature alone/,
  ],
};

test.each(Object.entries(CASES))("%s is told, and shown", (verdict, [arms, told, shown, card]) => {
  const page = pageOf(arms);
  const [words, picture] = page.split(/<div class="picture">|<\/header>/);
  expect(page.replaceAll("<wbr>", "")).toContain(`${verdict}</p>`);
  expect(words).toMatch(told);
  expect(picture).toMatch(shown);
  const [, first] = page.split("<article><h3>");
  expect(first).toMatch(card);
  expect(first).toMatch(/Prediction.*Right answer.*Predicted mask.*True mask/s);
  expect(page).not.toContain("How the networks trained");
});

test("support is no yes where sizes and colour counts alone solve as many", () => {
  const arms = { raw_grid: right, signature_palette: right };
  expect(pageOf({ ...arms, metadata_only: right })).toContain("These puzzles do not show it");
  expect(pageOf({ ...arms, metadata_only: wrongOnTest })).toContain("On these puzzles, yes");
});

test("every reason for a failure has its words", () => {
  const labels = new Set(PROTOCOLS.flatMap(({ labels }) => Object.keys(labels)));
  expect(Object.keys(LABEL_WORDS).sort()).toEqual([...labels, "unclassified"].sort());
});

test("the report's command makes the same result", async () => {
  const result = await resultOf("maskTarget");
  const [, script, ...args] = commandIn(readFileSync(join(result, "report.html"), "utf8"));
  const { cwd } = await runScript(script, [...args, "--out", "again"]);
  expect(stableHashes(join(cwd, "again"))).toEqual(stableHashes(result));
});

testWithChromium("the report of a bounded failure reads on any screen", async () => {
  const folder = tempFolder();
  cpSync(await resultOf("phase3d"), folder, { recursive: true });
  writeFileSync(join(folder, "report.html"), pageOf(CASES.bounded_failure[0]));
  await using browser = await startBrowser();
  expect(await browser.audit(join(folder, "report.html"))).toEqual([]);
});
