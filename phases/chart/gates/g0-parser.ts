/** G0: the 21 events say exactly what the sampler's parser does. It needs no model. */

import { Generator } from "../../../engine/mod.ts";
import {
  type Chart,
  chartOf,
  EXIT,
  eosToken,
  eventOf,
  eventsFromLogits,
  firstLegalPosition,
  isPosition,
  legalOrigins,
  POSITIONS,
  parsedEvent,
  type State,
  tokenChances,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { total } from "../../run/mod.ts";
import { pairFault } from "../pairs.ts";
import type { SceneState } from "../states.ts";
import { enough, type JudgedGate, jointGate, spread } from "./gate.ts";

/** Order and support are checked under every legal origin; single tokens under this many. */
const ORIGINS_BY_TOKEN = 3;

export type ParserRow = {
  tokens: number;
  /** Legal tokens whose event is not what the parser does with them. */
  disagreements: number;
  shifts: number;
  /** Shifts that change the rows, their order, or the target heights still open. */
  broken_shifts: number;
  /** How far the events are from summing to 1, or from the mass that the parser gives them. */
  mass_error: number;
};

/** Checks a state before its column's first row and after it. Tests pass a wrong `mapping`. */
export async function checkParser(state: SceneState, codebook: number, mapping = eventOf) {
  const row = { tokens: 0, disagreements: 0, shifts: 0, broken_shifts: 0, mass_error: 0 };
  const begun: State = { ...state, rows: [...state.rows, ...state.answer.slice(0, 1)] };
  const generator = new Generator(`parser check ${state.target}`);
  const openHeights = ({ tokens, targetToken }: Chart) =>
    Math.min(WINDOW, targetToken + WINDOW - firstLegalPosition(tokens));

  for (const variant of [state, begun]) {
    const own = chartOf(variant, state.origin, codebook);
    const charts = legalOrigins(variant).map((origin) => chartOf(variant, origin, codebook));
    row.shifts += charts.length;
    for (const chart of charts) {
      if (pairFault([own, chart]) || openHeights(own) !== openHeights(chart)) row.broken_shifts++;
    }

    for (const chart of [own, ...spread(charts, ORIGINS_BY_TOKEN - 1)]) {
      const first = firstLegalPosition(chart.tokens);
      const logits = Float32Array.from(
        { length: POSITIONS - first + 1 },
        () => 10 * generator.uniform(),
      );
      const parsed = new Float64Array(EXIT + 1);
      for (const [index, chance] of (await tokenChances(logits)).entries()) {
        const token = isPosition(first + index) ? first + index : eosToken(codebook);
        const event = parsedEvent(token, state.target, chart, codebook);
        if (event !== mapping(token, chart.targetToken)) row.disagreements++;
        parsed[event] += chance;
      }
      const events = await eventsFromLogits(logits, chart);
      const errors = [total(events) - 1, ...events.map((chance, event) => chance - parsed[event])];
      row.mass_error = Math.max(row.mass_error, ...errors.map(Math.abs));
      row.tokens += logits.length;
    }
  }
  return row;
}

export function parserGate(rows: readonly ParserRow[]): JudgedGate {
  const sum = (column: keyof ParserRow) => total(rows.map((row) => row[column]));
  const none = (name: string, things: string, figure: number) => {
    return { name, subject: `The number of ${things}`, figure, threshold: { at_most: 0 } };
  };
  return jointGate("G0, the events' agreement with the sampler's parser", {
    samples: [enough("states_checked", rows.length, 1)],
    tests: [
      none("parser_disagreements", "tokens whose event is not the parser's", sum("disagreements")),
      none("broken_shifts", "shifts of origin that change the evidence", sum("broken_shifts")),
      {
        name: "mass_error",
        subject: "The largest error in an event's probability",
        figure: rows.reduce((most, row) => Math.max(most, row.mass_error), 0),
        threshold: { at_most: 1e-9 },
      },
    ],
    figures: { tokens_checked: sum("tokens"), shifts_checked: sum("shifts") },
  });
}
