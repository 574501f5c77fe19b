/** solve.ts in a process of its own: compiled, under a time limit, killed, and in a browser. */
import { expect, test } from "bun:test";
import { existsSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromCsv } from "../../phases/run/mod.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { commandsIn, readPage } from "../support/docs.ts";
import { ROOT, runScript, start, tempFolder, testWithPrograms, until } from "../support/mod.ts";
import { auditReport } from "../support/report.ts";
import { answerTo, labWith, paintTask, SCRIPT, taskOf } from "./command.ts";

const MANUAL = commandsIn(readPage("phases/solve/README.md"));

async function succeeds(running) {
  const { code, stdout, stderr } = await running;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** Built by the manual's command, in a folder that has nothing else when it runs. */
const executable = (async () => {
  const cwd = tempFolder();
  symlinkSync(join(ROOT, "phases"), join(cwd, "phases"));
  const [, ...words] = MANUAL.find((command) => command.startsWith("bun build")).split(" ");
  await succeeds(start([process.execPath, ...words], { cwd }).finished);
  const alone = join(tempFolder(), "solve");
  renameSync(join(cwd, "solve"), alone);
  return alone;
})();

testWithPrograms("python3")(
  "the manual's Python runs the executable on Kaggle's folder",
  async () => {
    const lab = labWith({
      "input/arc-agi_test_challenges.json": { a: taskOf("tiles", ["unknown"]) },
      "input/arc-agi_training_challenges.json": { b: paintTask(3) },
      "input/arc-agi_training_solutions.json": { b: [[[3, 3]]] },
      "input/sample_submission.json": { a: [{ attempt_1: [[0]], attempt_2: [[0]] }] },
    });
    symlinkSync(await executable, lab.path("solve"));
    const python = MANUAL.find((command) => command.startsWith("python3 -c "))
      .slice("python3 -c ".length)
      .replace(/\/kaggle\/input[\w/-]*/, "input");
    const printed = await succeeds(
      start(["python3", "-c", python], { cwd: lab.folder, env: { HOME: tempFolder() } }).finished,
    );
    expect(printed).toContain("0 doubtful");
    expect(lab.json("submission.json")).toEqual({
      a: [{ attempt_1: answerTo("tiles"), attempt_2: expect.any(Array) }],
    });
  },
);

/** The search for `stuck` never ends, and comes after the other. */
const withStuckTask = () => labWith({ "tasks.json": { a: paintTask(3), stuck: paintTask(9) } });
const STUCK = "--data tasks.json --families none,paint.ts --out out --workers 1".split(" ");

test("the executable, killed, leaves a whole submission with the answers so far", async () => {
  const lab = withStuckTask();
  const { child, finished } = start([await executable, ...STUCK, "--submission", "s.json"], {
    cwd: lab.folder,
    env: { PATH: "" },
  });
  const first = () => existsSync(lab.path("s.json")) && lab.json("s.json").a[0].attempt_1;
  try {
    await until("the first task is answered", () => Bun.deepEquals(first(), [[3, 3]]));
  } finally {
    child.kill("SIGKILL");
    await finished;
  }
  expect(lab.json("s.json").stuck).toEqual([{ attempt_1: [[0, 1]], attempt_2: [[0, 1]] }]);
  expect(existsSync(lab.path("out"))).toBe(false);
});

test("the executable names the place at which a file is broken", async () => {
  const { folder } = labWith({ "cut.json": '{"train": [' });
  const { code, stderr } = await start([await executable, "--data", "cut.json"], { cwd: folder })
    .finished;
  expect([code, stderr]).toEqual([2, expect.stringContaining("line 1, column 12: broken JSON")]);
});

test("a time limit ends a search that never would, and the result reruns to the same bytes", async () => {
  const lab = withStuckTask();
  const command = [process.execPath, SCRIPT, ...STUCK, "--time-limit", "12s"];
  const printed = await succeeds(start(command, { cwd: lab.folder }).finished);
  expect(printed).toContain("The time ran out before");
  expect(fromCsv(lab.read("out/work.csv"))[1]).toEqual({
    task_id: "stuck",
    allowed: "0",
    work: "0",
  });

  renameSync(lab.path("tasks.json"), lab.path("moved.json"));
  writeFileSync(lab.path("out.submission.json"), "mine");
  const again = [lab.path("out"), "--rerun", "--data", lab.path("moved.json")];
  expect(await succeeds(runScript("phases/verify.ts", again))).toContain("the same bytes");
  expect(lab.read("out.submission.json")).toBe("mine");
});

test("with time to spare, a limit changes no answer", async () => {
  const lab = labWith({ "tasks.json": { a: taskOf("tiles"), b: taskOf("rewrites") } });
  await succeeds(lab.run("--data @tasks.json --families tiles,rewrites --out @free"));
  await succeeds(
    lab.run("--data @tasks.json --families tiles,rewrites --out @timed --time-limit 1h"),
  );
  expect(lab.read("timed/candidates.jsonl")).toBe(lab.read("free/candidates.jsonl"));
  await succeeds(runScript("phases/verify.ts", [lab.path("timed"), "--rerun", "--shard", "0"]));
});

testWithChromium("a report reads on any screen", async () => {
  const a = taskOf("tiles", ["right", "wrong", "unknown"]);
  a.test[0].output[0][0] = (a.test[0].output[0][0] + 1) % 10;
  const lab = labWith({
    "tasks.json": { a, b: taskOf("symmetry"), c: taskOf("rewrites"), bad: { train: [] } },
  });
  await lab.run("--data @tasks.json --families tiles,symmetry,rewrites --out @out");
  expect(lab.read("out/report.html")).toMatch(/Map of 1 wrong cell<.*Attempt 1: wrong size/s);
  await using browser = await startBrowser();
  expect(await auditReport(browser, lab.path("out"))).toEqual([]);
});

test("the learner answers what fits in memory, and its result reruns where more would", async () => {
  const grid = Array.from({ length: 30 }, (_, y) =>
    Array.from({ length: 30 }, (_, x) => (x * y) % 10),
  );
  const pair = { input: grid, output: grid };
  const lab = labWith({
    "tasks.json": { a: paintTask(3), large: { train: Array(8).fill(pair), test: [pair] } },
  });
  const line = "--data tasks.json --method learner --steps 3 --time-limit 1h --out out";
  const { code, stderr } = await start([await executable, ...line.split(" ")], {
    cwd: lab.folder,
    env: { SLURM_MEM_PER_NODE: "600" },
  }).finished;
  expect([code, stderr]).toEqual([2, expect.stringMatching(/task large needs .* allows 0.59 GiB/)]);
  expect(lab.read("out/work.csv")).toBe("task_id,allowed,work\na,3,3\n");
  expect(lab.read("out/learning_curve.csv")).toStartWith("steps,tasks,solved");
  expect(lab.read("out/report.html")).toMatch(/The loss.*as it forms.*latents carry/s);
  expect(Object.keys(lab.json("out/submission.json"))).toEqual(["a", "large"]);
  await succeeds(runScript("phases/verify.ts", [lab.path("out"), "--rerun", "--workers", "1"]));
});
