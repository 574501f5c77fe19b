/** A result in the terminal, in the order of its page. */
import type { Outcome } from "../defining/study.ts";
import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";
import { gateLines } from "./gates.ts";
import { formalStanding, plainStanding, splitGates } from "./opening.ts";

const COLUMNS = Math.min(100, process.stdout.columns || Infinity);

const bullet = (text: string) => `- ${Bun.wrapAnsi(text, COLUMNS - 2).replaceAll("\n", "\n  ")}`;

/** More than this many would push the answer off the screen. */
const FEW = 5;

function otherLines(gates: readonly Gate[], hasReport: boolean): string[] {
  const failed = gates.filter(({ status }) => status === "fail");
  const rest = gates.length - failed.length;
  return hasReport && rest > FEW
    ? [...gateLines(failed, null), `  ${rest} pass or do not apply. The report lists them.`]
    : gateLines(gates, null);
}

/** Blocks of lines. An outcome with no opening has only its gates and summary. */
function blocksOf({ opening, gates = [], summary, receipt, files }: Outcome, standing: Standing) {
  if (!opening) return [gateLines(gates), summary];
  const { question, answer, lead, trust = [] } = opening;
  const { deciding, others } = splitGates(opening.gates ?? gates, opening.deciding);
  const titled = (title: string, lines: string[]) => (lines.length > 0 ? [title, ...lines] : []);
  return [
    [question, answer].map((text) => Bun.wrapAnsi(text, COLUMNS)),
    [Bun.wrapAnsi(lead, COLUMNS)],
    titled("How far to trust it:", [plainStanding(standing), ...trust].map(bullet)),
    [`Verdict: ${receipt.branch}`],
    titled("What decided it:", gateLines(deciding, null)),
    titled("The other checks:", otherLines(others, "report.html" in files)),
    summary,
  ];
}

export function terminalText(outcome: Outcome, standing: Standing): string {
  return [...blocksOf(outcome, standing), [formalStanding(standing)]]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
