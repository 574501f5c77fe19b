/** Runs each page's commands in their order, in a shell, in a scratch folder that looks like a clone. */
import { afterAll, expect } from "bun:test";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { scope } from "../../engine/mod.ts";
import { openSource } from "../../phases/arc/data/source.ts";
import { demoTasks } from "../../phases/arc/mod.ts";
import { encodeCheckpoint, loadCheckpoint } from "../../phases/gaussiangpt/mod.ts";
import { folderOf, taskJson } from "../arc/files.ts";
import { encodeScene, floorScene } from "../gaussiangpt/helpers.ts";
import { PAGES, readPage } from "../support/docs.ts";
import { ARC_DATA, GAUSSIANGPT_GOLDEN, needs, ROOT, start, tempFolder } from "../support/mod.ts";
import { commandsOf, isRun } from "./commands.ts";

/** What is changed in a command, so that it takes a moment. */
const SMALLER = [
  [/ --register all/, ""],
  [/^bun phases\/phase3d.* --(download|data)\b.*/, "$& --register two-tasks.csv"],
  [
    /^bun phases\/phase3d(?!-example)(?!.*--max-steps).*/,
    "$& --max-steps 1 --arms raw_grid --seeds 1",
  ],
  [/phase3d-example\.ts .*/, "$& --max-steps 1"],
  [/--slurm/, "--slurm --dry-run"],
  [/solve\.ts$/, "$& --tasks double-size-2"],
  [/^bun phases\/branch-e.*/, "$& --suite holes"],
  [/chart\.ts( control)?( --.*)?$/, "$& --profile smoke"],
  [/chart\.ts (audit|generate) (?!.*--scenes).*/, "$& --size 1 --count 1"],
  // A reader who has made one run of a study is asked for --force, or --out, on making another.
  [/^bun phases\/(solve\.ts|phase3e\.ts locality|chart\.ts audit).*/, "$& --force"],
];

/** Stands in for the archive of ARC-AGI-2, so that `--download` needs no network. */
const mirror = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch() {
    const { path } = openSource(ARC_DATA);
    const tasks = readdirSync(path).map((name) => [name, readFileSync(join(path, name))]);
    return new Response(zipSync({ data: { training: Object.fromEntries(tasks) } }, { level: 0 }));
  },
});
afterAll(() => mirror.stop(true));

const bin = tempFolder();
symlinkSync(process.execPath, join(bin, "bun"));

const env = {
  PATH: `${bin}:${process.env.PATH}`,
  ARC_DOWNLOAD_URL: mirror.url.href,
  NO_PROXY: "127.0.0.1",
  XDG_CACHE_HOME: tempFolder(),
};

/** The files that a page supposes its reader to have. */
async function readersFiles() {
  using _ = scope();
  const official = join(GAUSSIANGPT_GOLDEN, "model.ckpt");
  const scene = (seed) => encodeScene(floorScene([2, 22], seed));
  return folderOf({
    "puzzle.json": taskJson(demoTasks().find(({ taskId }) => taskId === "double-size-2")),
    "two-tasks.csv": "task_id,prior,split\n007bbfb7,,test\n00576224,,validation\n",
    "model.ckpt": readFileSync(official),
    "tuned.safetensors": await encodeCheckpoint(await loadCheckpoint(official)),
    "scenes/a.pt": await scene(1),
    "scenes/b.pt": await scene(2),
    "split.json": { validation: ["a", "b"] },
    "S.json": { rows: [[20, 20, 0, 1]], target: [20, 21] },
  });
}

/** The pages' words for those files. */
const PLACEHOLDERS = [
  [/--data (ARC-AGI-2|PATH)/, `--data ${ARC_DATA}`],
  [/--data PUZZLES/, "--data puzzle.json"],
  [/--checkpoint F --base BASE\.ckpt/, "--checkpoint tuned.safetensors --base model.ckpt"],
  [/--checkpoint F\b/, "--checkpoint model.ckpt"],
  [/--scenes DIR/, "--scenes scenes"],
  [/--split FILE/, "--split split.json"],
];

/** Where a page speaks of a RESULT, this makes one. */
const resultFor = (page) =>
  page.includes("chart")
    ? "bun phases/chart.ts generate --checkpoint F --out RESULT"
    : "bun phases/phase3e.ts --out RESULT";

/** What a page promises that its commands print. */
function expectPromises(page, printed) {
  const text = readPage(page);
  for (const [, hash] of text.matchAll(/sha256sum\)\n +(\w{64})/g)) expect(printed).toContain(hash);
  if (page !== "README.md") return;
  const [, ...figures] = /is (\S+) above chance .*?interval (\S+) to (\S+)\)/s.exec(text);
  expect(printed).toMatch(new RegExp(`mine .*${figures.join(".*")}`));
  expect(printed).toMatch(/Differs: nothing\n.*Verified\./s);
}

const hasAll =
  ARC_DATA && GAUSSIANGPT_GOLDEN && ["python3", "sh", "sha256sum"].every((name) => Bun.which(name));
const testWithAll = needs(hasAll, "ARC_DATA, GAUSSIANGPT_GOLDEN, python3, sh and sha256sum");

const seen = new Set();

/** A command that an earlier page gave is run again only if another on this page reads its result. */
function isNeeded(command, _, onPage) {
  const [option = "", folder] = / --out (\S+)/.exec(command) ?? [];
  const isRead = folder && onPage.some((other) => other.includes(` ${folder} `));
  const key = command.replace(option, "");
  const isNew = !seen.has(key);
  seen.add(key);
  return isNew || isRead || command.startsWith("(cd ");
}

for (const page of PAGES) {
  const commands = commandsOf(page).filter(isRun).filter(isNeeded);
  if (commands.length === 0) continue;
  if (commands.some((command) => command.includes(" RESULT"))) commands.unshift(resultFor(page));

  testWithAll(`the commands of ${page} run`, async () => {
    const cwd = await readersFiles();
    for (const folder of ["engine", "phases"]) symlinkSync(join(ROOT, folder), join(cwd, folder));
    let printed = "";
    for (const command of commands) {
      const [, python] = /^python3 -c (.*)/s.exec(command) ?? [];
      const line = [...SMALLER, ...PLACEHOLDERS].reduce(
        (text, [from, to]) => text.replace(from, to),
        command,
      );
      const program = python ? ["python3", "-c", python] : ["sh", "-c", line];
      const { code, stdout, stderr } = await start(program, { cwd, env }).finished;
      expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
      printed += stdout;
    }
    expectPromises(page, printed);
  });
}
