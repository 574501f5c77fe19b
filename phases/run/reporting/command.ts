/** The command that makes a result again. It names no folder of the machine that it was made on. */

/** `true` is a flag, `false` and `undefined` are left out, and a list repeats its option. */
type OptionValue = string | number | boolean | undefined | readonly string[];

/** Words, and options by name: `["bun", "mine/study.ts", { seed: 3, data: yourCopy("data") }]`. */
export type RerunCommand = readonly (string | Readonly<Record<string, OptionValue>>)[];

/** What stands in a command for a file or folder that the reader must bring. */
export function yourCopy(name: string): string {
  return `inputs/${name}`;
}

function optionWords([name, value]: [string, OptionValue]): string[] {
  if (value === undefined || value === false) return [];
  if (value === true) return [`--${name}`];
  return [value].flat().flatMap((one) => [`--${name}`, `${one}`]);
}

export function commandWords(command: RerunCommand): string[] {
  return command.flatMap((part) =>
    typeof part === "string" ? part : Object.entries(part).flatMap(optionWords),
  );
}

/** Tells the reader of each `yourCopy`, which may follow an equals sign, as in `arm:0=PATH`. */
export function inputsNote(words: readonly string[]): string | undefined {
  const places = new Set(words.flatMap((word) => /(?<=^|=)inputs\/.*/s.exec(word) ?? []));
  if (places.size === 0) return undefined;
  return `First put your copies of the inputs at ${[...places].join(", ")}, or change those paths.`;
}
