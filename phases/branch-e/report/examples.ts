/** Questions, drawn: the true examples beside the guessed ones, both answers, and both programs. */
import { attemptFigure, gridFigure, gridFromRows, gridKey, pairSvg } from "../../arc/mod.ts";
import { gridFromKey } from "../../edit/mod.ts";
import { type Content, card, gallery, heldIn, html, paragraph, sideBySide } from "../../run/mod.ts";
import { GAUGES } from "../fibre.ts";
import type { Label } from "../questions.ts";
import { type caseOf, type Loss, PRIMARY, RAW, type Scored } from "../score.ts";
import { ASKS, listed } from "./sections.ts";

export type Case = ReturnType<typeof caseOf>;

/** All that is drawn comes from these. */
export interface Evidence {
  readonly scored: readonly Scored[];
  caseOf(question: Label): Case | undefined;
}

const EXAMPLES = 3;
const SIDE = 240;

function examples(heading: string, pairs: Case["demonstrations"], truth = pairs): Content {
  const drawn = pairs.map(({ input, output }, i) => {
    const name = (side: "input" | "output") =>
      `${side} ${i + 1}${Bun.deepEquals(pairs[i][side], truth[i][side]) ? "" : " (differs)"}`;
    const pair = { input: gridFromRows(input), output: gridFromRows(output) };
    return pairSvg([name("input"), name("output")], pair, SIDE);
  });
  return html`<div><h4>${heading}</h4>${drawn}</div>`;
}

function program(
  heading: string,
  { words, disguise }: Case["programs"][typeof RAW][0][0],
): Content {
  const changes = [
    disguise && disguise.turn !== "identity" && `turned or mirrored (${disguise.turn})`,
    disguise?.swap && `with colours ${disguise.swap.join(" and ")} swapped`,
  ].filter((change) => typeof change === "string");
  return html`<div><h4>${heading}</h4><ol class="program">${words.map((line) => html`<li>${line}</li>`)}</ol>
${changes.length > 0 && html`<p class="caption">It ran on the query ${listed(changes)}, and that was undone on its answer.</p>`}</div>`;
}

/** It shows a query that the signature arm missed, if any, and each arm's right attempt, or else its first. */
function drawCase(one: Case, { predictions }: Scored, ...story: Content[]): Content {
  const keys = one.targets.map((rows) => gridKey(gridFromRows(rows)));
  const attemptsOf = (arm: typeof RAW | typeof PRIMARY) => predictions[arm]?.attempts ?? [];
  const q = Math.max(
    0,
    keys.findIndex((key, q) => !attemptsOf(PRIMARY)[q].includes(key)),
  );
  const [raw, primary] = ([RAW, PRIMARY] as const).map((arm) =>
    Math.max(0, attemptsOf(arm)[q].indexOf(keys[q])),
  );
  const [target, answer] = [keys[q], attemptsOf(PRIMARY)[q][primary]].map(gridFromKey);
  return card(
    `Puzzle ${one.task}`,
    paragraph(
      `This question is about ${one.lane === "pttest" ? "a test input" : ASKS[one.lane]}. `,
      story,
    ),
    html`<div class="columns">${examples("The true examples", one.demonstrations)}
${examples("As guessed from their signatures", one.rebuilt, one.demonstrations)}</div>
<div class="columns">${program("The program from the whole grids", one.programs[RAW][q][raw])}
${program("The program from signatures", one.programs[PRIMARY][q][primary])}</div>`,
    sideBySide(
      gridFigure("The query", gridFromRows(one.queries[q]), SIDE),
      gridFigure("From the whole grids: right", target, SIDE),
      attemptFigure("From signatures", answer, target, SIDE),
    ),
    heldIn(["losses.csv", "cases.jsonl", "predictions.jsonl"]),
  );
}

function storyOf({ lostBy, wonBackBy, cause }: Loss): Content {
  const any = (gauges: readonly string[]) => gauges.map((gauge) => `only ${gauge}`).join(" or ");
  return [
    lostBy.length > 0 ? `Erasing ${any(lostBy)} loses it. ` : "No single erasure loses it. ",
    wonBackBy.length > 0
      ? `Giving back ${any(wonBackBy)} wins it back. `
      : "Giving back any one thing does not win it back. ",
    cause === "fibre_ambiguity"
      ? "The program from signatures fits them all, and is no longer than the one from the whole grids."
      : "The guess or the search may be at fault.",
  ];
}

const cellsIn = ({ demonstrations }: Case) =>
  demonstrations.flatMap(({ input, output }) => [input, output]).flat(2).length;

/** For each kind of loss, the plainest cases of different puzzles: one thing to blame, and small grids. */
export function lostExamples(losses: readonly Loss[], { scored, caseOf }: Evidence): Content {
  const rows = new Map(scored.map((row) => [row.id, row]));
  const doubt = ({ lostBy, wonBackBy, cause }: Loss) =>
    4 * lostBy.length + 2 * Number(cause !== "fibre_ambiguity") + Number(wonBackBy.length === 0);
  const cases = losses
    .flatMap((loss) => [caseOf(loss) ?? []].flat().map((one) => ({ loss, one })))
    .sort((a, b) => doubt(a.loss) - doubt(b.loss) || cellsIn(a.one) - cellsIn(b.one));
  // A loss can be of several kinds, so puzzles that are already drawn come last.
  const drawn = new Set<string>();
  const kind = (heading: string, holds: (loss: Loss) => boolean) => {
    const byTask = Map.groupBy(
      cases.filter(({ loss }) => holds(loss)),
      ({ loss }) => loss.task,
    );
    const chosen = [...byTask]
      .sort(([a], [b]) => Number(drawn.has(a)) - Number(drawn.has(b)))
      .slice(0, EXAMPLES);
    for (const [task] of chosen) drawn.add(task);
    const cards = chosen.map(([, [{ loss, one }]]) =>
      drawCase(one, rows.get(loss.id) as Scored, storyOf(loss)),
    );
    return gallery(heading, null, cards);
  };
  return [
    GAUGES.map((gauge) =>
      kind(`Lost for want of ${gauge}`, ({ lostBy }) => lostBy.includes(gauge)),
    ),
    kind("Lost only when more than one thing is erased", ({ lostBy }) => lostBy.length === 0),
  ];
}

/** The smallest question that both arms solved. */
export function keptExample({ scored, caseOf }: Evidence): Content {
  const cards = scored
    .filter(
      ({ set, solvedBy }) => set === "main" && solvedBy.includes(RAW) && solvedBy.includes(PRIMARY),
    )
    .flatMap((row) => [caseOf(row) ?? []].flat().map((one) => ({ row, one })))
    .sort((a, b) => cellsIn(a.one) - cellsIn(b.one))
    .slice(0, 1)
    .map(({ row, one }) => drawCase(one, row, "Both arms solved it."));
  return gallery("A puzzle that signatures were enough for", null, cards);
}
