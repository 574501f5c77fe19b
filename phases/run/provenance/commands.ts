/** commands.md: how to make a result again on another machine. It names no folder of this one. */
import { existsSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import type { Prepared } from "../executing/prepare.ts";
import { escapeMarkdown, markdownCode, shellCommand } from "../reporting/formats.ts";
import { commandFor, isInside, isInstalled, PACKAGE_ROOT } from "./project.ts";

/** A word that leads out of the current folder, or into one below it, and names something there. */
const isPath = (word: string) =>
  (isAbsolute(word) || /[\\/]|^\.\.?$/.test(word)) && existsSync(word);

/**
 * Each path becomes `inputs/<its last part>`, since a study may read a meaning into a file's name.
 * A path may follow an equals sign, as in `--system arm:0=PATH`.
 */
function withoutPaths(args: readonly string[]) {
  const places = new Map<string, string>();
  const placeOf = (path: string) =>
    places.getOrInsertComputed(resolve(path), (whole) => {
      const isTaken = [...places.keys()].some((other) => basename(other) === basename(whole));
      return `inputs/${isTaken ? `${places.size + 1}/` : ""}${basename(whole)}`;
    });
  const words = args.map((word) => {
    const starts = [0, ...[...word.matchAll(/=/g)].map(({ index }) => index + 1)];
    const start = starts.find((at) => isPath(word.slice(at)));
    return start === undefined ? word : word.slice(0, start) + placeOf(word.slice(start));
  });
  return { words, places: [...places.values()] };
}

export function commandsPage({ script, args, code, commit }: Prepared): string {
  const { words, places } = withoutPaths(args);
  const root = code.project.root;
  const isOurs = isInside(PACKAGE_ROOT, script);
  const run = [...words, "--out", "results/again"];
  // From a clone of gaugelab, its scripts are at hand. Any other project has it installed.
  const verify = isOurs
    ? commandFor("phases/verify.ts", ["RESULT"], root)
    : shellCommand(["bun", "run", "gaugelab", "verify", "RESULT", "--script", code.script]);
  const project = isOurs && !isInstalled(PACKAGE_ROOT) ? "a clone of gaugelab" : "the project";
  return [
    "# Commands\n",
    `To make this result again, run this at the root of ${project}${commit && !isInstalled(script) ? `, at commit ${commit}` : ""}:\n`,
    markdownCode(commandFor(script, run, root)),
    ...(places.length > 0
      ? [
          `First put your copies of the inputs at ${escapeMarkdown(places.join(", "))}, or change those paths. \`manifest.json\` has their digests.\n`,
        ]
      : []),
    "To check this result, put its folder in place of RESULT. Add `--rerun` to compute it afresh and compare the bytes.\n",
    markdownCode(verify),
  ].join("\n");
}
