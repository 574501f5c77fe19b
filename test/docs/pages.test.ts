/** The pages are short, their links resolve, and their commands exist. commands.slow.test.ts runs those. */
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { studyProgram } from "../../phases/run/cli.ts";
import { total } from "../../phases/run/mod.ts";
import { commandsIn, PAGES, readPage, WALK } from "../support/docs.ts";
import { ROOT } from "../support/mod.ts";
import { commandsOf, isRun, NOT_RUN } from "./commands.ts";

const ALL = [...new Set(PAGES.flatMap(commandsOf))];

test("commands are found in blocks, indented and inline, and nowhere else", () => {
  const page =
    "Run `bun a\nb`, not `--c`.\n\n    npm d  # e\n\n```ts\n`bun f`\n```\n```sh\ng \\\n  h\ni\n```";
  expect(commandsIn(page)).toEqual(["bun a b", "npm d", "g h", "i"]);
});

// The commands of WALK are run as they stand, in a new project, by the test of an installation.
test("every command is run, or we say why it is not", () => {
  const isExcused = (command) => Object.values(NOT_RUN).some((pattern) => pattern.test(command));
  expect(ALL.filter((one) => !isRun(one) && !WALK.includes(one) && !isExcused(one))).toEqual([]);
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

// The protocols in specs/ are as long as their studies need, and are no part of the manual.
test("the manual has under 20,000 words", () => {
  const manual = PAGES.filter((page) => !/^specs\/(?!results\/)/.test(page));
  const words = Object.fromEntries(
    manual.map((page) => [page, readPage(page).match(/\S+/g).length]),
  );
  expect(total(Object.values(words)), JSON.stringify(words, null, 1)).toBeLessThan(20_000);
});
