/** A user's project, with a study that has every way to go stale. Each task is a file with a number. */
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, readJson, start, tempFolder, until } from "../support/mod.ts";

const STUDY = `
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { defineJob, gate, main, sha256, toCsv } from "LIBRARY";
import { method } from "./method.ts";

const number = (file) => Number(readFileSync(file, "utf8"));
const early = number("early.txt");
let lazy;
const cached = () => (lazy ??= number("lazy.txt"));

async function pause(place) {
  if (process.env.PAUSE !== place || existsSync("go")) return;
  writeFileSync("paused", "");
  while (!existsSync("go")) await Bun.sleep(10);
}
await pause("load");

const WAYS = {
  value: (task) => task.value,
  path: async (task) => Number(await Bun.file("tasks/" + task.id).text()),
  blob: async (task, { file }) => task.value + Number(await file.text()),
  early: (task) => task.value + early,
  lazy: (task) => task.value + cached(),
  module: async (task) => task.value + (await import(["./more", "json"].join("."))).default,
  optional: (task) => task.value + (existsSync("more.txt") ? number("more.txt") : 0),
  unplanned: (task) => task.value + number("more.txt"),
  prepared: (task) => task.value + number("more.txt"),
  scratch(task) {
    writeFileSync("scratch-" + process.pid, String(task.value));
    return number("scratch-" + process.pid);
  },
  async log(task) {
    await Bun.file("log.txt").write(task.id);
    return task.value;
  },
  program: (task) => Number(Bun.spawnSync(["cat", "tasks/" + task.id]).stdout),
};

const job = defineJob(import.meta.url, "job", (context) => async (task) => {
  await pause("unit " + task.id);
  return { id: task.id, loss: context.scale * method(await WAYS[context.way](task, context)) };
});

const study = {
  name: "mine",
  description: "",
  specs: {},
  sharded: true,
  amendments: [],
  options: (command) =>
    command.option("--way <way>", "", "value").option("--scale <n>", "", Number, 1),
  plan({ way, scale }) {
    if (way === "prepared") {
      writeFileSync("more.txt", "0");
      number("more.txt");
    }
    const tasks = readdirSync("tasks").sort().map((id) => ({ id, value: number("tasks/" + id) }));
    const isByValue = !["path", "program"].includes(way);
    return {
      inputs: { tasks: sha256(JSON.stringify(tasks)), extra: sha256(String(cached())) },
      settings: { way, epochs: 1 },
      demo: false,
      reasons: [],
      bindingPath: "results/mine",
      shards: { work: 2 },
      async execute(run) {
        await pause("stage");
        const rows = await run.stage({
          name: "work",
          job,
          context: { way, scale, file: way === "blob" && Bun.file("lazy.txt") },
          units: isByValue ? tasks : tasks.map(({ id }) => ({ id })),
          key: ({ id }) => id,
        });
        await pause("end");
        const files = { "losses.csv": toCsv(["id", "loss"], rows), "standing.txt": run.standing.kind };
        const total = rows.reduce((sum, { loss }) => sum + loss, 0);
        const gates = [gate({ name: "total", subject: "It", figure: total, threshold: { above: 10 } })];
        const receipt = { branch: gates[0].status === "pass" ? "supported" : "not_supported", total };
        return { files, receiptFile: "receipt.json", receipt, gates };
      },
    };
  },
};
export default study;
if (import.meta.main) await main(import.meta.path, study);
`;

/** With `hasCopy`, gaugelab is a part of the project, so that a commit can hold it. */
export async function userProject({ hasCopy = false } = {}) {
  const cwd = tempFolder();
  const write = (name, text) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  };
  const shell = (command) => start(["sh", "-ec", command], { cwd }).finished;
  const commit = () =>
    shell("git add . && git -c user.name=t -c user.email=t@localhost commit -qm t");
  const files = { "tasks/a": "1", "tasks/b": "2", "early.txt": "0", "lazy.txt": "0" };
  for (const [name, text] of Object.entries(files)) write(name, text);
  write("package.json", "{}");
  write("method.ts", "export const method = (x) => x + 0;");
  write("study.ts", STUDY.replace("LIBRARY", `${hasCopy ? "./copy" : ROOT}/phases/run/mod.ts`));
  if (hasCopy) {
    for (const path of ["engine/numbers", "engine/plumbing", "phases/run", "package.json"]) {
      cpSync(join(ROOT, path), join(cwd, "copy", path), { recursive: true });
    }
    symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"));
    write(".gitignore", "node_modules\nresults\n");
    await shell("git init -q");
    await commit();
  }

  async function run(args = [], env = {}) {
    const command = [process.execPath, "study.ts", "--out", "results/mine", "--force", ...args];
    const ended = await start(command, { cwd, env }).finished;
    if (ended.code !== 0 || args.includes("--shard") || args.includes("--slurm")) return ended;
    const [{ computed }] = readJson(cwd, "results/mine/manifest.json").stages;
    return { ...ended, ...readJson(cwd, "results/mine/receipt.json"), computed };
  }
  const edit = (name, from, to) =>
    write(name, readFileSync(join(cwd, name), "utf8").replace(from, to));
  async function interrupted(place, meddle, args = []) {
    const ended = run(args, { PAUSE: place });
    await until("the study pauses", () => existsSync(join(cwd, "paused")));
    await meddle();
    write("go", "");
    return ended;
  }
  return { cwd, write, edit, shell, commit, run, interrupted };
}
