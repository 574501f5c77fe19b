/** How a result opens, on its page and in the terminal alike: the question, then the plain answer. */

import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";

/** What a reader who has not read the protocol needs first. Give it to the page and the outcome. */
export interface Opening {
  /** What was asked, in common words. */
  question: string;
  /** The answer in one short sentence, with no term of art. */
  answer: string;
  /** A few sentences on what was done and what was found. A blank line starts a paragraph. */
  lead: string;
  /** What limits trust in the answer, one point each. Whether the result binds is said for you. */
  trust?: readonly string[];
  /** The gates to show. The terminal shows the outcome's, unless these are given. */
  gates?: readonly Gate[];
  /** The gates that decided the verdict. By default, those that failed, or all if none did. */
  deciding?: readonly Gate[];
}

/** The gates that decided the verdict, and the others. */
export function splitGates(gates: readonly Gate[], chosen?: readonly Gate[]) {
  const failed = gates.filter(({ status }) => status === "fail");
  const deciding = chosen ?? (failed.length > 0 ? failed : gates);
  const decided = (one: Gate) =>
    deciding.some(({ name, group }) => name === one.name && group === one.group);
  return { deciding, others: gates.filter((one) => !decided(one)) };
}

/** Whether this run counts, for a reader who has not met the word "binding". */
export function plainStanding({ kind, reasons }: Standing): string {
  return {
    binding: "This is the registered run: its inputs, settings and code were fixed beforehand.",
    demo: `This is a demo, so it is not a finding: ${reasons.join("; ")}.`,
    exploratory: `This run is exploratory, and not the registered one: ${reasons.join("; ")}.`,
  }[kind];
}

/** The same, in the words of the receipt. */
export function formalStanding({ kind, reasons }: Standing): string {
  return kind === "binding"
    ? "This result is binding."
    : `Not binding (${kind}): ${reasons.join("; ")}.`;
}
