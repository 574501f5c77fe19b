/** A result in the terminal, in the order of its page. */
import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";
import { gateLines } from "./gates.ts";
import { type Block, blocksOf, plainText } from "./html.ts";
import { cautionsOf, type Opening, type Report } from "./report.ts";
import { formalStanding, splitGates } from "./verdict.ts";

/** What is needed of an outcome. */
interface Told {
  report?: Report;
  opening?: Opening;
  gates?: readonly Gate[];
  summary?: readonly string[];
  receipt: Record<string, unknown>;
  files: object;
}

const COLUMNS = Math.min(100, process.stdout.columns || Infinity);

/** More gates than this would push the answer off the screen. */
const FEW = 5;

const wrapped = (text: string) => Bun.wrapAnsi(text, COLUMNS);
const bullet = (text: string) => `- ${Bun.wrapAnsi(text, COLUMNS - 2).replaceAll("\n", "\n  ")}`;
const titled = (title: string, lines: string[]) =>
  lines.length > 0 ? [`${title}:`, ...lines] : [];

/** The lines of a table in a terminal. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => Bun.stringWidth(row[i]))));
  const pad = (cell: string, i: number) => cell + " ".repeat(widths[i] - Bun.stringWidth(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

function linesOf(block: Block): string[] {
  if (block.kind === "list") return block.items.map(plainText).map(bullet);
  if (block.kind === "table") {
    return aligned([block.header, ...block.rows.map((row) => row.map(plainText))]);
  }
  return [wrapped(plainText(block.text)) + (block.kind.endsWith("heading") ? ":" : "")];
}

/** Paragraphs, each a list of lines. An outcome with no opening has only its gates. */
function paragraphsOf(outcome: Told, standing: Standing): string[][] {
  const { report, opening = report, gates = [], receipt, files } = outcome;
  if (!opening)
    return [gateLines(gates), (standing.amendments ?? []).map((one) => `Amended: ${one}`)];
  const { deciding, others, failed, rest } = splitGates(opening.gates ?? gates, opening.deciding);
  const otherLines =
    "report.html" in files && rest.length > FEW
      ? [
          ...gateLines(failed, null),
          `  ${rest.length} pass or do not apply. The report lists them.`,
        ]
      : gateLines(others, null);
  return [
    [opening.question, opening.answer].map(wrapped),
    [wrapped(opening.lead)],
    ...cautionsOf(opening, standing).map(([title, points]) => titled(title, points.map(bullet))),
    [`Verdict: ${receipt.branch}`],
    titled("What decided it", gateLines(deciding, null)),
    titled("The other checks", otherLines),
    ...blocksOf(report?.figures).map(linesOf),
  ];
}

export function terminalText(outcome: Told, standing: Standing): string {
  return [...paragraphsOf(outcome, standing), outcome.summary ?? [], [formalStanding(standing)]]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
