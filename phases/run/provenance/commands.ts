/** Commands for the terminal, and commands.md, which tells how to make a result on another machine. */
import { existsSync } from "node:fs";
import { basename, isAbsolute, relative, resolve, sep } from "node:path";
import { inputsNote, yourCopy } from "../reporting/command.ts";
import { escapeMarkdown, markdownCode } from "../reporting/formats.ts";
import { spellings, typedCommand } from "../reporting/shell.ts";
import { isInside, isInstalled, PACKAGE_ROOT } from "./project.ts";

/** The words that start a script from a folder. Every system takes forward slashes. */
function starting(script: string, folder: string): string[] {
  const path = resolve(PACKAGE_ROOT, script);
  const from = (start: string) => relative(start, path).replaceAll(sep, "/");
  const ours = /^phases\/([\w-]+)\.ts$/.exec(from(PACKAGE_ROOT));
  return ours && isInstalled(PACKAGE_ROOT)
    ? ["bun", "run", "gaugelab", ours[1]]
    : ["bun", from(folder)];
}

/** What to type in a folder to run a script of ours, as in `phases/phase3e.ts`, or any by its full path. */
export function commandFor(script: string, args: readonly string[] = [], folder = "."): string {
  return typedCommand([...starting(script, folder), ...args]);
}

/** A word that leads out of the current folder, or into one below it, and names something there. */
const isPath = (word: string) =>
  (isAbsolute(word) || /[\\/]|^\.\.?$/.test(word)) && existsSync(word);

/**
 * Each path becomes `inputs/<its last part>`, since a study may read a meaning into a file's name.
 * A path may follow an equals sign, as in `--system arm:0=PATH`.
 */
function withoutPaths(args: readonly string[]): string[] {
  const places = new Map<string, string>();
  const placeOf = (path: string) =>
    places.getOrInsertComputed(resolve(path), (whole) => {
      const isTaken = [...places.keys()].some((other) => basename(other) === basename(whole));
      return yourCopy(`${isTaken ? `${places.size + 1}/` : ""}${basename(whole)}`);
    });
  return args.map((word) => {
    const starts = [0, ...[...word.matchAll(/=/g)].map(({ index }) => index + 1)];
    const start = starts.find((at) => isPath(word.slice(at)));
    return start === undefined ? word : word.slice(0, start) + placeOf(word.slice(start));
  });
}

function commandBlocks(words: readonly string[]): string[] {
  const lines = spellings(words);
  return lines.map(
    ([shell, line]) => (lines.length > 1 ? `In ${shell}:\n\n` : "") + markdownCode(line),
  );
}

/** What is needed of a run. */
interface Invoked {
  script: string;
  args: readonly string[];
  code: { script: string; project: { root: string } };
  commit?: string | null;
}

export function commandsPage({ script, args, code, commit }: Invoked): string {
  const { root } = code.project;
  const run = [...starting(script, root), ...withoutPaths(args), "--out", "results/again"];
  const note = inputsNote(run);
  // From a clone of gaugelab, its scripts are at hand. Any other project has it installed.
  const isOurs = isInside(PACKAGE_ROOT, script);
  const verify = isOurs
    ? [...starting("phases/verify.ts", root), "RESULT"]
    : ["bun", "run", "gaugelab", "verify", "RESULT", "--script", code.script];
  const project = isOurs && !isInstalled(PACKAGE_ROOT) ? "a clone of gaugelab" : "the project";
  return [
    "# Commands\n",
    `To make this result again, run this at the root of ${project}${commit && !isInstalled(script) ? `, at commit ${commit}` : ""}:\n`,
    ...commandBlocks(run),
    ...(note ? [`${escapeMarkdown(note)} \`manifest.json\` has their digests.\n`] : []),
    "To check this result, put its folder in place of RESULT. Add `--rerun` to compute it afresh and compare the bytes.\n",
    ...commandBlocks(verify),
  ].join("\n");
}
