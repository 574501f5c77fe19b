/** What `verify` found, for the terminal. */
import { gateLines } from "../reporting/gates.ts";
import type { Verification } from "./verify.ts";

/** More than this many lines of one kind would bury the rest. `--json` has them all. */
const MOST_LINES = 20;

function firstOf(items: string[]): string[] {
  const more = items.length > MOST_LINES ? [`and ${items.length - MOST_LINES} more`] : [];
  return [...items.slice(0, MOST_LINES), ...more];
}

function block(state: string, name: string, text: string, items: string[] = []): string[] {
  return [
    `${state.padEnd(8)}${name.padEnd(10)}${text}`.trimEnd(),
    ...firstOf(items).map((item) => `        - ${item}`),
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

function agreementLines({ agreement }: Verification): string[] {
  if (!agreement) return [];
  const { command, git_commit, agrees, differs, not_compared } = agreement;
  const list = (heading: string, items: string[]) => {
    const lines = firstOf(items).flatMap((item) =>
      Bun.wrapAnsi(item, 92)
        .split("\n")
        .map((line, i) => `    ${i ? " " : "-"} ${line}`),
    );
    return [`  ${heading}${items.length > 0 ? "" : " nothing"}`, ...lines];
  };
  return [
    `Beside the published run of \`${command}\`, at commit ${git_commit?.slice(0, 7) ?? "unknown"}:`,
    ...list("Agrees:", agrees),
    ...list("Differs:", differs),
    ...list("Not compared:", not_compared),
  ];
}

export function describe(result: Verification): string {
  const { checks, code_changes: changes, gates, notes, passed } = result;
  // Beside a published run, what matters is what was not compared with it.
  const unchecked = result.agreement ? [] : uncheckedLines(result);
  const paragraphs = [
    gates.length > 0 ? gateLines(gates) : [],
    [
      ...checks.flatMap(({ name, claim, faults }) =>
        faults.length === 0 ? block("ok", name, claim) : block("FAILED", name, "", faults),
      ),
      ...(changes.length > 0 ? block("note", "code", "it has changed since the run", changes) : []),
    ],
    unchecked.length > 0 ? ["Not checked, but taken as recorded:", ...unchecked] : [],
    agreementLines(result),
    [...notes, passed ? "Verified." : "Not verified."],
  ];
  // A stranger's text must not be able to move the cursor and paint over a fault.
  const tame = (line: string) => line.replace(/\p{Cc}/gu, " ");
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(tame).join("\n"))
    .join("\n\n");
}
