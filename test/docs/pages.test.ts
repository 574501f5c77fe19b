/** Every command in the pages is run by a test, or is listed here as long. Every link resolves. */
import { expect, test } from "bun:test";
import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gridToRows } from "../../phases/arc/mod.ts";
import { studyProgram } from "../../phases/run/cli.ts";
import { planted } from "../solver/puzzles.ts";
import { commandsIn, PAGES, readPage, WALK } from "../support/docs.ts";
import { ARC_DATA, needs, ROOT, runScript, start, tempFolder } from "../support/mod.ts";

/** Too long for a test, or in need of programs that are no dependency. Run these before a release. */
const LONG = [
  /^bun bench\//,
  /^bun phases\/verify\.ts rerun --against (branch-e|chart|phase3d)/, // Each needs a full-size run.
  /^(micromamba create .* pytorch|mkdir ~\/peers|export PYTHON=)/,
  /^python fixtures\/pytorch-values\.py$/,
];

/** Run by another test, at a small size, or by the script that runs the tests. */
const ELSEWHERE = [
  [/^bun phases\/chart\.ts (events|for-decoder) /, "test/chart/commands.test.ts"],
  [/^bun phases\/(chart|branch-e)\.ts/, "test/support/studies.ts"],
  [/^bun phases\/phase3d[\w-]*\.ts (.* )?--(download|data \S+$)/, "test/support/studies.ts"],
  [/--out smoke$|^\(cd smoke /, "test/edit/study.test.ts"],
  [/^bun phases\/solve\.ts .*(--download|ARC-AGI-2)/, "test/arc/download.test.ts"],
  [/^(gaugelab new|bun pm pack|bun add --trust URL)$/, "test/engine/anywhere.test.ts"],
  [/^bun (run docs$|engine\/lessons\/)/, "test/engine/course.test.ts"],
  [/^(\.ci\/run|bun install|bun run test|bun test .*)$/, ".ci/run"],
  [/lavapipe|arm64/, ".ci/run"],
];

/** What stands in for a command's data and size, so that it takes a moment. */
const SMALLER = [
  [/(phase3e\.ts.*) --download/, "$1 --data ARC-AGI-2"],
  [/ --register all/, ""],
  [/phase3d\.ts .*/, "$& --max-steps 1 --arms raw_grid --seeds 1"],
  [/phase3d-example\.ts .*/, "$& --max-steps 1"],
  [/--slurm/, "--slurm --dry-run"],
  [/solve\.ts$/, "$& --tasks double-size-2"],
];

/** Optional parts are taken, each with its first choice. A pattern for many commands is none. */
const commandsOf = (page) =>
  commandsIn(readPage(page))
    .map((text) => text.replace(/^npx -y bun@[\d.]+/, "bun"))
    .filter((text) => text !== "bun" && !/\b(NAME|SCRIPT)\b/.test(text))
    .map((text) => (text.startsWith("bun ") ? text.replace(/[[\]]|\|\w+/g, "") : text));

const isCovered = (command) =>
  WALK.includes(command) ||
  [...LONG, ...ELSEWHERE.map(([pattern]) => pattern)].some((pattern) => pattern.test(command));
const isRunHere = (command) => !isCovered(command) && /^(bun phases\/|python3 -c )/.test(command);

const ALL = [...new Set(PAGES.flatMap(commandsOf))];

test("commands are found in blocks, indented and inline, and nowhere else", () => {
  const page =
    "Run `bun a\nb`, not `--c`.\n\n    npm d  # e\n\n```ts\n`bun f`\n```\n```sh\ng \\\n  h\ni\n```";
  expect(commandsIn(page)).toEqual(["bun a b", "npm d", "g h", "i"]);
});

test("every command is run by a test, or is listed as long", () => {
  expect(ALL.filter((command) => !isCovered(command) && !isRunHere(command))).toEqual([]);
  expect(ELSEWHERE.filter(([, file]) => !existsSync(join(ROOT, file)))).toEqual([]);
});

test("every script exists, and takes the options that a page gives it", async () => {
  const refused = [];
  for (const command of ALL.filter((text) => /^bun (phases|bench|engine)\//.test(text))) {
    const [, script, ...words] = command.split(" ");
    const source = readPage(script);
    const study = script.startsWith("phases/") && (await import(join(ROOT, script))).default;
    let unknown = words.filter((word) => /^--/.test(word) && !source.includes(word.slice(2)));
    if (study) {
      const root = studyProgram(script, study, () => {});
      const program = root.commands.find((sub) => sub.name() === words[0]) ?? root;
      ({ unknown } = program.parseOptions(words));
    } else if (source.includes("addArcOptions")) {
      unknown = unknown.filter((word) => !["--data", "--download", "--register"].includes(word));
    }
    if (unknown.length > 0) refused.push(`${command}: ${unknown}`);
  }
  expect(refused).toEqual([]);
});

/** The files that a page supposes its reader to have. */
async function standIns(cwd, commands) {
  const { problem } = planted("tiles");
  const train = problem.demonstrations.map(({ input, output }) => ({
    input: gridToRows(input),
    output: gridToRows(output),
  }));
  writeFileSync(join(cwd, "puzzle.json"), JSON.stringify({ train, test: train.slice(0, 1) }));
  if (commands.some((command) => command.includes(" RESULT"))) {
    await runScript("phases/phase3e.ts", ["--out", "RESULT"], { cwd });
  }
  return { "ARC-AGI-2": ARC_DATA, PUZZLES: "puzzle.json" };
}

const testWithData = needs(ARC_DATA && Bun.which("python3"), "ARC_DATA, and python3 on the PATH");

for (const page of PAGES) {
  const commands = [...new Set(commandsOf(page).filter(isRunHere))];
  if (commands.length === 0) continue;
  testWithData(`the commands of ${page} run, in their order`, async () => {
    const cwd = tempFolder();
    const files = await standIns(cwd, commands);
    let told = "";
    for (const command of commands) {
      const small = SMALLER.reduce((text, [from, to]) => text.replace(from, to), command);
      expect(small).not.toContain("--download");
      const [, script, ...words] = small.split(" ");
      const args = words.map((word) => files[word] ?? word);
      // A reader who has made one run of a study is asked for --force, or --out, on making another.
      if (/(solve\.ts|locality)/.test(small)) args.push("--force");
      const { code, stdout, stderr } = await (command.startsWith("python3")
        ? start(["python3", "-c", command.slice("python3 -c ".length)], { cwd }).finished
        : runScript(script, args, { cwd }));
      expect(code, `${command}\n${stdout}${stderr}`).toBe(0);
      told += stdout;
    }
    if (page === "README.md") {
      const [, ...figures] = /is (\S+) above chance .*?interval (\S+) to (\S+)\)/s.exec(
        readPage(page),
      );
      expect(told).toMatch(new RegExp(`mine .*${figures.join(".*")}`));
      expect(told).toMatch(/Differs: nothing\n.*Verified\./s);
    }
  });
}

/** As GitHub makes them. */
const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every link between the pages leads to a file, and to a heading in it", () => {
  const broken = PAGES.flatMap((page) =>
    [...readPage(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const file = path ? join(dirname(page), path) : page;
        if (!existsSync(join(ROOT, file))) return true;
        return anchor && !anchorsOf(readPage(file)).includes(anchor);
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
