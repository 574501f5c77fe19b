/** The script, run as a user would. */
import { expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { demoTasks, makeGrid, transform } from "../../phases/arc/mod.ts";
import { FILES } from "../../phases/phase3e/output/files.ts";
import { nearness } from "../../phases/phase3e/output/nearness.ts";
import { rebuild } from "../../phases/phase3e/output/rebuild.ts";
import { fromCsv, sha256 } from "../../phases/run/mod.ts";
import { anyGrid, SEEDED, testTasks } from "../arc/arbitraries.ts";
import { folderOf, kaggleFiles, taskFiles } from "../arc/files.ts";
import { PUBLISHED_ORACLE, testWithPublished } from "../arc/published.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import {
  ARC_DATA,
  readJson,
  runScript,
  stableHashes,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";
import { auditReport } from "../support/report.ts";
import { pairs } from "./planted.ts";

const FINGERPRINTS = "context_fingerprints_no_targets.jsonl";
const NOT_REBUILT = [
  "format_version",
  "duplicate_tasks",
  "gate_results",
  "binding",
  "non_binding_reasons",
];

/** Runs the study, and checks on the way that its evidence gives its tables and receipt again. */
async function study(...args) {
  const out = join(tempFolder(), "out");
  const { code, stdout, stderr } = await runScript("phases/phase3e.ts", [...args, "--out", out]);
  expect(code, stderr).toBe(0);
  const read = (file) => readFileSync(join(out, file), "utf8");
  const receipt = readJson(out, FILES.receipt);
  const { inputs, settings, barriers, standing, non_binding_reasons } = readJson(
    out,
    "manifest.json",
  );
  const rebuilt = rebuild({
    inputs,
    settings,
    standing: { kind: standing, reasons: non_binding_reasons },
    read,
    has: () => true,
    barrier: (file) => barriers[file],
  });
  expect(receipt).toMatchObject(rebuilt.receipt);
  expect(Object.keys(receipt).filter((field) => !(field in rebuilt.receipt))).toEqual(NOT_REBUILT);
  for (const [file, text] of Object.entries(rebuilt.files)) expect(text, file).toBe(read(file));
  return { out, stdout, read, receipt };
}

const onFiles = (files, ...args) => study("--data", folderOf(files), "--register", "all", ...args);
const onTasks = (tasks, oracle = "strict") => onFiles(taskFiles(tasks), "--oracle", oracle);
const demo = demoTasks();

testWithArc(
  "the register gives the published geometry, and the strict oracle's verdict",
  async () => {
    const { receipt, read } = await study("--data", ARC_DATA, "--oracle", "strict");
    expect(receipt).toMatchObject({
      branch: "phase3e_oracle_v2_vacuous",
      contexts_by_lane: { validation_lodo: 18, validation_pttest: 6, test_lodo: 19, pttest: 6 },
      closest_pair: ["test_lodo:05a7bcf2:0", "test_lodo:13713586:2"],
      near_pairs: { 0.025: 0, 0.05: 0, 0.1: 0 },
      exact_collisions: 0,
      fidelity_pass_fraction: 0,
      unique_core_sketch_ceiling: 0.48,
    });
    const rows = fromCsv(read("pairwise_top_neighbors_v2.csv"));
    const distances = rows.map((row) => Number(row.distance).toFixed(6)).sort();
    expect(distances).toHaveLength(75);
    expect([0, 37, 74].map((i) => distances[i])).toEqual(["0.207291", "0.359320", "0.636317"]);
  },
);

testWithPublished("by default it gives the published verdict, figures and labels", async () => {
  const { receipt, read, stdout } = await study("--data", ARC_DATA);
  expect(receipt).toMatchObject({
    oracle: "published",
    branch: "phase3e_v2_deferred_sparse_fibers",
    sketch_v2_vacuous_fraction: 0,
    prior_laundering_violation_fraction: 0,
    unique_core_sketch_fraction: 0.36,
    core_sketch_exact_lookup_fraction: 0.04,
    contexts_solved_by_themselves: 1,
    other_oracle: { oracle: "strict", branch: "phase3e_oracle_v2_vacuous" },
  });
  expect(Object.values(receipt.random_output_control.gates)).toEqual(["pass", "pass", "pass"]);
  expect(stdout).toMatch(/--oracle=strict\) ends differently.*say\s+too\s+little/s);
  expect(read("report.html")).toContain("phase3e_oracle_v2_vacuous");

  const byId = (rows) =>
    Object.fromEntries(
      rows.map((row) => [row.context_id, [row.sketch ?? row.facets, row.diagnostics]]),
    );
  const ours = Bun.JSONL.parse(read("program_sketch_v2.jsonl"));
  expect(byId(ours)).toEqual(byId(readJson(PUBLISHED_ORACLE, "register-labels.json")));
});

testWithArc(
  "on the expanded register every published lookup is of the context itself",
  async () => {
    const { receipt } = await study("--data", ARC_DATA, "--register", "expanded");
    expect(receipt).toMatchObject({
      branch: "phase3e_oracle_v2_solver_leakage",
      contexts_by_lane: { validation_lodo: 118, validation_pttest: 37, test_lodo: 259, pttest: 77 },
      distinct_sketches: 185,
      contexts_solved_by_lookup: 118,
      contexts_solved_by_themselves: 118,
      closest_pair: ["pttest:10fcaaa3:0", "test_lodo:8b28cd80:3"],
      min_cross_task_distance: expect.closeTo(0.195888, 6),
      median_neighbor_distance: expect.closeTo(0.360468, 6),
      max_neighbor_distance: expect.closeTo(0.623841, 6),
    });
  },
);

testWithArc("the whole corpus has the sketches that the frozen oracle first gave", async () => {
  const { receipt, read } = await study(
    "--data",
    ARC_DATA,
    "--register",
    "all",
    "--oracle",
    "strict",
  );
  expect(sha256(read("program_sketch_v2.jsonl"))).toBe(
    "4917b22251df13c68367d61b79ae4255694276617595754a1225b16e73251ef4",
  );
  expect(receipt).toMatchObject({
    branch: "phase3e_v2_exact_fiber_collision",
    binding: false,
    u_primary: 4308,
    near_pairs: { 0.025: 0, 0.05: 18, 0.1: 454 },
    exact_collisions: 10,
    cross_task_exact_collisions: 0,
    gates: { anti_prior_laundering: "not applicable" },
  });
});

test("the same tasks give the same bytes, whatever the workers, layout or order", async () => {
  // Enough tasks for two units, so that workers start.
  const [tasks] = await fc.sample(testTasks(anyGrid, 60, 45), { ...SEEDED, numRuns: 1 });
  const alone = await onFiles(taskFiles(tasks), "--workers", "1");
  const together = await onFiles(kaggleFiles(tasks.toReversed()), "--workers", "2");
  expect(stableHashes(together.out)).toEqual(stableHashes(alone.out));
});

test.each(["published", "strict"])("the order of pairs changes no %s figure", async (oracle) => {
  const reversed = demo.map((task) => ({ ...task, train: task.train.toReversed() }));
  const figures = async (tasks) => {
    const { receipt } = await onTasks(tasks, oracle);
    // Ids name a pair's place, and the lookup breaks ties by id.
    return JSON.stringify(receipt, (key, value) =>
      /closest|lookup|gate_results/.test(key) ? null : value,
    );
  };
  expect(await figures(reversed)).toBe(await figures(demo));
});

test("changing the test outputs changes the sketches, and no byte of the barrier", async () => {
  const blank = ({ input }) => ({ input, output: makeGrid({ height: 1, width: 9 }, () => 3) });
  const changed = demo.map((task) => ({ ...task, test: task.test.map(blank) }));
  const [a, b] = await Promise.all([demo, changed].map((tasks) => onTasks(tasks)));
  expect(b.read(FINGERPRINTS)).toBe(a.read(FINGERPRINTS));
  expect(b.read("program_sketch_v2.jsonl")).not.toBe(a.read("program_sketch_v2.jsonl"));
});

test("verify catches a changed diagnostic, table or adjudication, though its hash is mended", async () => {
  const { out, read } = await study();
  const edits = [
    [FILES.receipt, /("u_all_diagnostic".*?"min_cross_task_distance": )0/s, "$11"],
    [FILES.receipt, /("random_output_control".*?"syntactic_leaks": )0/s, "$11"],
    ["branch_adjudication.md", /\*\*\w+/, "**phase3e_v2_fiber_locality_positive"],
    ["pairwise_top_neighbors_v2.csv", ",false,1\n", ",true,1\n"],
    ["report-data/figures.csv", "tasks,6", "tasks,7"],
    ["oracle_coverage_by_prior.csv", "u_all,counting,8", "u_all,counting,9"],
  ];
  const hashes = readJson(out, "hashes.json");
  for (const [file, from, to] of edits) {
    const copy = join(tempFolder(), "copy");
    cpSync(out, copy, { recursive: true });
    const changed = read(file).replace(from, to);
    writeFileSync(join(copy, file), changed);
    writeFileSync(
      join(copy, "hashes.json"),
      JSON.stringify({ ...hashes, [file]: sha256(changed) }),
    );
    const { code, stdout } = await runScript("phases/verify.ts", [copy]);
    expect([code, stdout], file).toEqual([1, expect.stringMatching(/FAILED +verdict/)]);
  }
});

test("the report gives each oracle's verdict under its name", async () => {
  const page = (await study("--oracle", "strict")).read("report.html");
  expect(page).toMatch(
    /The strict oracle \(this run\)<\S*\s.*?>phase3e_v2_deferred_sparse_fibers</,
  );
  expect(page).toMatch(/The published oracle<\S*\s.*?>phase3e_oracle_v2_solver_leakage</);
});

/** Four pairs of different sizes, so that no lookup solves them. */
function planted(taskId, pairFor) {
  const all = pairs([1, 2, 3, 4].map((n) => pairFor("1".repeat(n))).join(" "));
  return { taskId, train: all.slice(0, 3), test: all.slice(3) };
}

const everyGrid = (taskId, { train, test }, change) => {
  const changed = ({ input, output }) => ({ input: change(input), output: change(output) });
  return { taskId, train: train.map(changed), test: test.map(changed) };
};
/** Completes a mirror image, in a row with room to spare. */
const mirror = planted(
  "mirror",
  (ones) => `${ones}2${"0".repeat(9)}>${`${ones}2${ones}`.padEnd(ones.length + 10, "0")}`,
);
const withMargin = (n) =>
  everyGrid(`margin-${n}`, mirror, (grid) =>
    makeGrid({ height: 1 + n, width: grid.width }, (y, x) => (y === 0 ? grid.cells[x] : 0)),
  );

test("planted tasks: a mirrored twin is an exact collision, and the report draws it", async () => {
  const twin = everyGrid("twin", mirror, (grid) => transform(grid, "reflect_h"));
  const { receipt, read } = await onTasks([mirror, twin]);
  expect(receipt).toMatchObject({
    branch: "phase3e_v2_exact_fiber_collision",
    exact_collisions: 4,
    cross_task_exact_collisions: 4,
    representation_collisions: 0,
  });
  expect(read("report.html")).toContain("The hidden answers differ as grids");
});

test("planted tasks: close tasks with one rule are locality-positive", async () => {
  const { receipt, read } = await onTasks([0, 1, 2, 3].map(withMargin));
  expect(receipt.branch).toBe("phase3e_v2_fiber_locality_positive");
  expect(read("branch_adjudication.md")).toContain("This does not prove signature sufficiency.");
  expect(read("report.html"), "a caveat about collisions").not.toContain("Each such pair");
});

function conflicting() {
  const other = withMargin(1);
  const [{ input }] = other.test;
  const output = makeGrid(input, (y, x) => (y === 0 && x < 3 ? 1 : y === 1 && x === 0 ? 2 : 0));
  return [mirror, withMargin(2), { ...other, test: [{ input, output }] }];
}

test("planted tasks: the same examples with another answer are incompatible", async () => {
  const { receipt, read } = await onTasks(conflicting());
  expect(receipt.branch).toBe("phase3e_v2_near_fiber_incompatibility");
  expect(read("near_fiber_incompatibilities_v2.csv")).toContain("pttest:margin-1:0");
});

test("the terminal opens with the answer, and the deciding gate comes before the rest", async () => {
  const { stdout, read, receipt } = await study("--oracle", "strict");
  expect(stdout).toStartWith(
    "Do ARC puzzles that look alike need the same kind of rule?\nUndecided: too few",
  );
  expect(stdout).toMatch(/What decided it:\n.*\n {2}fail .* within 0.05 is 0\..*\n\nThe other/);

  const figures = fromCsv(read("report-data/figures.csv"));
  const row = figures.find(({ figure }) => figure === "unique_core_sketch_fraction");
  expect([row.test_tasks, row.with_validation_tasks, row.random_outputs].map(Number)).toEqual(
    [receipt, receipt.u_all_diagnostic, receipt.random_output_control].map(
      (part) => part.unique_core_sketch_fraction,
    ),
  );

  // The parts that explain the closest pair are those of its distance.
  const whole = fromCsv(read("report-data/distance_terms.csv")).find(({ name }) => name === "all");
  expect([whole.context_id, whole.other_context_id]).toEqual(receipt.closest_pair);
  const parts = +whole.from_signature + +whole.from_metadata + +whole.from_left_over;
  expect(parts).toBeCloseTo(receipt.min_cross_task_distance, 10);
});

test("a near pair is explained by its shared patterns, and by an example left over", () => {
  const [two, three] = ["11>11 111>111 1>1", "22>22 2/2>2/2 22>22 22>22"].map((text, i) => {
    const [{ input }, ...conditioning] = pairs(text);
    return { id: `${i}`, taskId: `${i}`, query: input, conditioning };
  });
  const { patterns, whole } = nearness(two, three);
  // Every cell of the second ends a line. Of the first's five grids: 1, 2/3, 2/3, 0 and 0.
  expect(patterns).toEqual([
    { pattern: "000010010", share: expect.closeTo(7 / 15, 12), other_share: expect.closeTo(1, 12) },
  ]);
  expect(whole.from_left_over).toBeCloseTo(0.6 / 3, 12);
});

testWithChromium("each verdict's page draws what decided it, and reads on any screen", async () => {
  const twin = everyGrid("twin", mirror, (grid) => transform(grid, "reflect_h"));
  const noRule = planted("no-rule", (ones) => `${ones}>23/45/${ones.length}0`);
  const cases = [
    ["exact_fiber_collision", [mirror, twin], "Exactly alike, with different answers"],
    ["near_fiber_incompatibility", conflicting(), "Nearly alike, with different kinds of rule"],
    ["vacuous", [mirror, noRule], "Its sketch has labels in fewer than 4 facets"],
  ];
  await using browser = await startBrowser();
  for (const [branch, tasks, evidence] of cases) {
    const { out, receipt, read } = await onTasks(tasks);
    expect(receipt.branch).toEndWith(branch);
    const page = read("report.html");
    expect(page).toContain(evidence);
    expect(page.split("</header>")[0]).toContain("hidden answer</small>");
    expect(await auditReport(browser, out)).toEqual([]);
  }
});

test("a category that is also a label fails the laundering gate, and the page draws a case", async () => {
  const folder = folderOf({
    ...taskFiles([mirror]),
    r: "task_id,prior,split\nmirror,shape_preserved,test",
  });
  const { receipt, read } = await study(
    "--data",
    folder,
    "--register",
    join(folder, "r"),
    "--oracle",
    "strict",
  );
  expect(receipt.branch).toEndWith("prior_laundering");
  expect(read("report.html")).toMatch(/<h3>One of its labels is the name of a category.*?<svg/s);
});

test("one task with one pair: figures that do not exist are not applicable", async () => {
  const { receipt } = await onTasks([{ ...mirror, train: mirror.train.slice(0, 1) }]);
  expect(receipt).toMatchObject({ u_primary: 2, min_cross_task_distance: null });
});

test("ids and priors stay text in pages and tables", async () => {
  const taskId = '=1+<b>"a",*b*';
  const folder = folderOf({
    ...taskFiles([{ ...planted("", (ones) => `${ones}>23/45/${ones.length}0`), taskId }, mirror]),
    "r.csv": 'task_id,prior,split\n"=1+<b>""a"",*b*",@<i>,test\nmirror,counting,test',
  });
  const { read } = await study(
    "--data",
    folder,
    "--register",
    join(folder, "r.csv"),
    "--oracle",
    "strict",
  );
  expect(read("report.html")).toContain("=1+&lt;b&gt;");
  expect(read("report.html")).not.toMatch(/<[bi]>/);
  expect(read("branch_adjudication.md")).toContain('=1+\\<b\\>"a",\\*b\\*');
  expect(read("split.csv")).toContain(`"'=1+<b>""a"",*b*","'@<i>"`);
  const again = await study(
    "--data",
    folder,
    "--register",
    join(folderOf({ r: read("split.csv") }), "r"),
  );
  expect(again.read("split.csv")).toBe(read("split.csv"));
});

test("bad input gets one message and exit code 2, and nothing is written", async () => {
  const noTest = folderOf({ ...taskFiles([mirror]), r: "task_id,prior,split\nmirror,,train" });
  const cases = [
    [["--data", folderOf({ "a.json": "{" }), "--register", "all"], "a.json: line 1, column 2"],
    [["--data", noTest, "--register", join(noTest, "r")], "no task in the test split"],
    [["--data", ""], "It is empty"],
  ];
  for (const [args, message] of cases) {
    const { code, stdout, stderr, cwd } = await runScript("phases/phase3e.ts", args);
    expect(stderr.trim().split("\n")).toEqual([expect.stringContaining(message)]);
    expect([code, stdout, readdirSync(cwd)]).toEqual([2, "", []]);
  }
});

test("--backend is taken as in every study, and changes no byte", async () => {
  const [plain, chosen] = [await study(), await study("--backend", "reference")];
  expect(stableHashes(chosen.out)).toEqual(stableHashes(plain.out));
  expect(readJson(chosen.out, "manifest.json").backend.name).toBe("reference");
});
