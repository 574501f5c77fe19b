/** The formal verdict: its name, whether it binds, and the gates that decided it. */
import { counted } from "../judging/figures.ts";
import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";
import { breakable, details, heldIn, paragraph, section, subheading } from "./blocks.ts";
import { gateTable } from "./gates.ts";
import { asBlock, type Html, html } from "./html.ts";
import type { Page } from "./report.ts";

/** The gates that decided the verdict, those that failed besides, and the rest. */
export function splitGates(gates: readonly Gate[], chosen?: readonly Gate[]) {
  const fails = ({ status }: Gate) => status === "fail";
  const deciding = chosen ?? (gates.some(fails) ? gates.filter(fails) : gates);
  const others = gates.filter(
    (one) => !deciding.some(({ name, group }) => name === one.name && group === one.group),
  );
  const [failed, rest] = [others.filter(fails), others.filter((one) => !fails(one))];
  return { deciding, others, failed, rest };
}

/** Whether this run counts, in the words of the receipt. */
export function formalStanding({ kind, reasons }: Standing): string {
  return kind === "binding"
    ? "This result is binding."
    : `Not binding (${kind}): ${reasons.join("; ")}.`;
}

function permitted(wording: string, { kind }: Standing): Html[] {
  const permission =
    kind === "binding"
      ? "The study's rules permit this statement of it:"
      : "Only a binding result may be cited in the following words, so this one may not:";
  const quoted = html`<blockquote>${wording}</blockquote>\n`;
  return [paragraph(permission), asBlock({ kind: "quotation", text: wording }, quoted)];
}

export function verdictSection(page: Page): Html {
  const { verdict, wording, standing } = page;
  const { deciding, failed, rest } = splitGates(page.gates ?? [], page.deciding);
  const name = html`<p class="verdict">${breakable(verdict)}</p>\n`;
  return section(
    "The formal verdict",
    asBlock({ kind: "verdict", text: verdict }, name),
    paragraph(
      html`That is this outcome's name in the result's files. A result is <dfn>binding</dfn> only if `,
      "it has the study's own inputs and settings, and its code was committed before the run. ",
      formalStanding(standing),
    ),
    wording && permitted(wording, standing),
    page.terms,
    deciding.length > 0 && [
      subheading("What decided it"),
      paragraph(html`A <dfn>gate</dfn> holds a figure to a threshold that the study sets.`),
      gateTable(deciding),
    ],
    failed.length > 0 && [
      subheading("Gates that failed, but did not decide it"),
      gateTable(failed),
    ],
    // These are folded away, so that the evidence comes sooner.
    details(`${counted(rest.length, "other gate")} that did not fail`, gateTable(rest)),
    heldIn(page.source),
  );
}
