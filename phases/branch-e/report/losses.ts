/** Lost puzzles, drawn: the reason, the true examples beside the rebuilt ones, and both arms' answers. */
import {
  attemptFigure,
  type Gauge,
  gridFigure,
  gridFromRows,
  gridKey,
  pairSvg,
} from "../../arc/mod.ts";
import { gridFromKey } from "../../edit/mod.ts";
import { type Content, card, type Html, html, paragraph, sideBySide } from "../../run/mod.ts";
import { RAW } from "../arms.ts";
import type { Case, Loss } from "../losses.ts";
import { ASKS, listed } from "./words.ts";

const SIDE = 240;

const FORGOTTEN: Record<Gauge, string> = {
  orientation: "which way each grid faces",
  position: "where each figure lies",
  colour: "which colour is which",
};

const gridsOf = (pairs: Case["rebuilt"]) => pairs.flatMap(({ input, output }) => [input, output]);

/** What became of the examples, and what the solver made of that. */
function whatHappened({ demonstrations, rebuilt, fits, programs, arm }: Case): string {
  const [truth, guessed] = [demonstrations, rebuilt].map(gridsOf);
  const changed = truth.filter((grid, i) => !Bun.deepEquals(grid, guessed[i])).length;
  if (changed === 0)
    return "the examples came back unchanged, but the solver preferred other answers";
  const change = `${changed} of the ${truth.length} example grids came back changed`;
  if (!programs[arm][0][0]?.words) return `${change}, and the network drew another answer`;
  return fits
    ? `${change}, and a rule that fits them gives the wrong answer`
    : `${change}, and the solver's best rule does not fit them all`;
}

/** Why a question was lost, in one sentence. */
function reasonFor({ probes }: Loss, one: Case): string {
  const happened = `It was lost because ${whatHappened(one)}`;
  if (!probes) return `${happened}.`;
  const any = (gauges: readonly Gauge[]) =>
    listed(
      gauges.map((gauge) => FORGOTTEN[gauge]),
      "or",
    );
  if (probes.wonBackBy.length > 0)
    return `${happened}; knowing ${any(probes.wonBackBy)} wins it back.`;
  if (probes.lostBy.length > 0)
    return `${happened}; forgetting only ${any(probes.lostBy)} is enough to lose it.`;
  return `${happened}; no one thing that the signature forgets is to blame alone.`;
}

function examples(heading: string, pairs: Case["rebuilt"], truth = pairs): Content {
  const drawn = pairs.map(({ input, output }, i) => {
    const name = (side: "input" | "output") =>
      `${side} ${i + 1}${Bun.deepEquals(pairs[i][side], truth[i]?.[side]) ? "" : " (differs)"}`;
    const pair = { input: gridFromRows(input), output: gridFromRows(output) };
    return pairSvg([name("input"), name("output")], pair, SIDE);
  });
  return html`<div><h4>${heading}</h4>${drawn}</div>`;
}

function program(
  heading: string,
  { words, disguise }: Case["programs"][string][0][0] = {},
): Content {
  const changes = [
    disguise && disguise.turn !== "identity" && `turned or mirrored (${disguise.turn})`,
    disguise?.swap && `with colours ${disguise.swap.join(" and ")} swapped`,
  ].filter((change) => typeof change === "string");
  return (
    words &&
    html`<div><h4>${heading}</h4><ol class="program">${words.map((line) => html`<li>${line}</li>`)}</ol>
${changes.length > 0 && html`<p class="caption">It ran on the query ${listed(changes)}, and that was undone on its answer.</p>`}</div>`
  );
}

/** It shows the first query that the arm missed, its first attempt, and the raw arm's right one. */
function drawLoss(loss: Loss, one: Case): Html {
  const { arm, attempts, programs } = one;
  const keys = one.targets.map((rows) => gridKey(gridFromRows(rows)));
  const q = keys.findIndex((key, q) => !attempts[arm][q].includes(key));
  const [target, [answer]] = [gridFromKey(keys[q]), attempts[arm][q].map(gridFromKey)];
  const right = attempts[RAW][q].indexOf(keys[q]);
  return card(
    `Puzzle ${one.task}, lost by ${arm}`,
    paragraph(reasonFor(loss, one)),
    html`<div class="columns">${examples("The true examples", one.demonstrations)}
${examples("As they were rebuilt", one.rebuilt, one.demonstrations)}</div>
<div class="columns">${program("The program from the whole grids", programs[RAW][q][right])}
${program("The program from the rebuilt ones", programs[arm][q][0])}</div>`,
    sideBySide(
      gridFigure(`The query, from ${ASKS[one.lane]}`, gridFromRows(one.queries[q]), SIDE),
      gridFigure("From the whole grids: right", target, SIDE),
      answer && attemptFigure("From the rebuilt ones", answer, target, SIDE),
    ),
  );
}

/** A card for each loss and its case: arm by arm, and the smallest puzzles first. */
export function lossCards(losses: readonly Loss[], cases: readonly Case[]): Html[] {
  const all = cases.map((one, i) => ({
    one,
    loss: losses[i],
    cells: gridsOf(one.demonstrations).flat(2).length,
  }));
  return [...Map.groupBy(all, ({ one }) => one.arm).values()].flatMap((own) =>
    own.sort((a, b) => a.cells - b.cells).map(({ loss, one }) => drawLoss(loss, one)),
  );
}
