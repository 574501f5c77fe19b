/** What `verify` found, for the terminal. */
import { gateLines } from "../reporting/gates.ts";
import type { Verification } from "./verify.ts";

/** More than this many lines of one kind would bury the rest. `--json` has them all. */
const MOST_LINES = 20;

function block(state: string, name: string, text: string, items: string[] = []): string[] {
  const more = items.length > MOST_LINES ? [`and ${items.length - MOST_LINES} more`] : [];
  return [
    `${state.padEnd(8)}${name.padEnd(10)}${text}`.trimEnd(),
    ...[...items.slice(0, MOST_LINES), ...more].map((item) => `        - ${item}`),
  ];
}

function uncheckedLines({ unchecked }: Verification): string[] {
  return Object.entries(unchecked ?? {}).flatMap(([part, names]) => {
    const kinds = new Set(
      names.map((name) => (part === "files" ? name : name.replace(/\.\d+(?=\.)/g, ".*"))),
    );
    const lines = Bun.wrapAnsi([...kinds].join(", "), 80).split("\n");
    return names.length === 0
      ? []
      : lines.map((line, i) => `  ${(i ? "" : part).padEnd(10)}${line}`);
  });
}

export function describe(result: Verification): string {
  const { checks, code_changes: changes, gates, notes, passed } = result;
  const unchecked = uncheckedLines(result);
  const paragraphs = [
    gates.length > 0 ? gateLines(gates) : [],
    [
      ...checks.flatMap(({ name, claim, faults }) =>
        faults.length === 0 ? block("ok", name, claim) : block("FAILED", name, "", faults),
      ),
      ...(changes.length > 0 ? block("note", "code", "it has changed since the run", changes) : []),
    ],
    unchecked.length > 0 ? ["Not checked, but taken as recorded:", ...unchecked] : [],
    [...notes, passed ? "Verified." : "Not verified."],
  ];
  // A stranger's text must not be able to move the cursor and paint over a fault.
  const tame = (line: string) => line.replace(/\p{Cc}/gu, " ");
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(tame).join("\n"))
    .join("\n\n");
}
