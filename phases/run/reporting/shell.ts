/** Commands that can be pasted into sh, PowerShell and cmd, which all quote in their own ways. */

/** No shell reads anything into these. PowerShell would split `a,b`, and `-a.b` or `-a:b`. */
const BARE = /^(?!-[^-].*[.:])[\w+=:./-][\w+=:./@-]*$/;

/** What some shell still acts on between double quotes. A lone backslash is safe. */
const LIVE = /["“”„$`!%\r\n]|\\\\|\\$/;

/** A word in a spelling that all the shells share, if there is one. */
const portable = (word: string) =>
  BARE.test(word) ? word : LIVE.test(word) ? undefined : `"${word}"`;

const inSh = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

const inPowerShell = (word: string) => `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;

/** Quoted for the program, which splits its own command line, and then escaped for cmd. */
function inCmd(word: string): string {
  const quoted = `"${word.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, "$&$&")}"`;
  return quoted.replace(/[()%!^"<>&|]/g, "^$&");
}

const spell = (words: readonly string[], quote: (word: string) => string) =>
  words.map((word) => portable(word) ?? quote(word)).join(" ");

/** A command line that sh splits into exactly these words. Nearly always, so do the others. */
export function shellCommand(words: readonly string[]): string {
  return spell(words, inSh);
}

/** For a file, which is the same on every system: one line if it serves all, or one for each shell. */
export function spellings(words: readonly string[]): [shell: string, line: string][] {
  if (words.every(portable)) return [["any shell", shellCommand(words)]];
  return [
    ["sh", shellCommand(words)],
    ["PowerShell", spell(words, inPowerShell)],
    ["cmd", spell(words, inCmd)],
  ];
}

/** For the terminal. On Windows a program cannot tell which of the two shells started it. */
export function typedCommand(words: readonly string[], platform = process.platform): string {
  const [[, first], ...onWindows] = spellings(words);
  if (platform !== "win32" || onWindows.length === 0) return first;
  return onWindows.map(([shell, line]) => `in ${shell}: ${line}`).join("\n  ");
}
