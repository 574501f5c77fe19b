/** Order invariance: a result depends on what was given, and not on the order of it or of the work. */
import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Generator } from "../../engine/mod.ts";
import { demoTasks, gridToRows } from "../../phases/arc/mod.ts";
import { editDemoTasks } from "../../phases/edit/demo-tasks.ts";
import { readJson, runScript, stableHashes, tempFolder } from "../support/mod.ts";
import { COMMANDS, gaugelab, LAB, resultOf } from "../support/studies.ts";

const generator = new Generator(11);
const shuffled = (items) => Array.from(generator.permutation(items.length), (i) => items[i]);

/** `b,a` for `a,b`, and the options themselves last to first. */
function reworded(command) {
  const [names, ...options] = command.split(/ (?=--)/);
  const backwards = options.map((option) =>
    option.replace(/[^ ]+,[^ ]+/, (list) => list.split(",").reverse().join()),
  );
  return [names, ...backwards.reverse()].join(" ").split(" ");
}

// On one worker, so that whatever a unit leaves behind in its job reaches the next.
test.each(Object.keys(COMMANDS))(
  "%s: the order of units, options and lists changes no byte",
  async (name) => {
    const [usual, out] = [await resultOf(name), join(tempFolder(), "out")];
    const args = [...reworded(COMMANDS[name]), "--workers", "1", "--out", out];
    const { code, stderr } = await runScript("test/properties/shuffled.ts", args, { cwd: LAB });
    expect(code, stderr).toBe(0);
    expect(stableHashes(out)).toEqual(stableHashes(usual));
  },
);

/** Runs an ARC study on tasks in Kaggle's two files and a register, all in the order given. */
async function onTasks(name, tasks) {
  const folder = tempFolder();
  const byId = (value) =>
    JSON.stringify(Object.fromEntries(tasks.map((task) => [task.taskId, value(task)])));
  const files = {
    "a_challenges.json": byId(({ train, test }) => ({
      train: train.map(({ input, output }) => ({
        input: gridToRows(input),
        output: gridToRows(output),
      })),
      test: test.map(({ input }) => ({ input: gridToRows(input) })),
    })),
    "a_solutions.json": byId(({ test }) => test.map(({ output }) => gridToRows(output))),
    "register.csv": ["task_id,prior,split", ...tasks.map((t) => [t.taskId, t.prior, t.split])].join(
      "\n",
    ),
  };
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  const [data, , register] = Object.keys(files).map((file) => join(folder, file));
  const out = join(folder, "out");
  const command = COMMANDS[name].replace(/ --tasks \S+/, "").replace("--seeds 1,2", "--seeds 1");
  const { code, stderr } = await gaugelab([
    ...command.split(" "),
    "--data",
    data,
    "--register",
    register,
    "--out",
    out,
  ]);
  expect(code, stderr).toBe(0);
  return out;
}

test.each([
  ["phase3e", demoTasks],
  ["phase3d", editDemoTasks],
  ["colorRule", editDemoTasks],
  ["maskTarget", editDemoTasks],
])("%s: the order of the tasks in a user's files changes no byte", async (name, tasks) => {
  const [first, second] = await Promise.all(
    [tasks(), shuffled(tasks())].map((some) => onTasks(name, some)),
  );
  expect(stableHashes(second)).toEqual(stableHashes(first));
});

// Phase 3D is not held to this: its protocol seeds each fit by the place of the pair left out.
test("phase3e: the order of a task's demonstrations changes no gate and no verdict", async () => {
  const reordered = demoTasks().map((task) => ({ ...task, train: shuffled(task.train) }));
  const judged = async (tasks) => {
    const out = await onTasks("phase3e", tasks);
    const { branch, gate_results, min_cross_task_distance } = readJson(
      out,
      readJson(out, "manifest.json").receipt_file,
    );
    return { branch, gate_results, min_cross_task_distance };
  };
  const usual = await judged(demoTasks());
  expect(usual.gate_results.length).toBeGreaterThan(2);
  expect(await judged(reordered)).toEqual(usual);
});
