/** G0: the 21 events say exactly what the sampler's parser does. It needs no model. */

import { Generator } from "../../../engine/mod.ts";
import { EVENTS, EXIT, eventOf, eventsFromLogits, normalised } from "../events.ts";
import { type Chart, chartOf, legalOrigins, pairFault } from "../pairs.ts";
import { ColumnParser } from "../parser.ts";
import { tokenWeights, UNTEMPERED } from "../sampling.ts";
import type { SceneState, State } from "../states.ts";
import { total } from "../statistics.ts";
import { type Column, legalToken, legalTokens, POSITIONS, WINDOW } from "../tokens.ts";
import { check, enough, type Gate, gateOf, spread } from "./gate.ts";

const MASS_TOLERANCE = 1e-9;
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

/** What the single-column parser makes of a token, if a feature follows it. */
export function parsedEvent(token: number, target: Column, chart: Chart, codebook: number): number {
  const parser = new ColumnParser([target], chart.origin, codebook);
  if (parser.push(token)) parser.push(POSITIONS);
  return parser.columns[0][0]?.[2] ?? EXIT;
}

/** Checks a state before its column's first row and after it. Tests pass a wrong `mapping`. */
export async function checkParser(state: SceneState, codebook: number, mapping = eventOf) {
  const row: ParserRow = {
    tokens: 0,
    disagreements: 0,
    shifts: 0,
    broken_shifts: 0,
    mass_error: 0,
  };
  const begun: State = { ...state, rows: [...state.rows, ...state.answer.slice(0, 1)] };
  const generator = new Generator(`parser check ${state.target}`);
  const openHeights = ({ tokens, targetToken }: Chart) =>
    Math.min(WINDOW, targetToken + WINDOW - legalTokens(tokens, codebook).first);

  for (const variant of [state, begun]) {
    const own = chartOf(variant, state.origin, codebook);
    const charts = legalOrigins(variant).map((origin) => chartOf(variant, origin, codebook));
    row.shifts += charts.length;
    for (const chart of charts) {
      if (pairFault([own, chart]) || openHeights(own) !== openHeights(chart)) row.broken_shifts++;
    }

    for (const chart of [own, ...spread(charts, ORIGINS_BY_TOKEN - 1)]) {
      const legal = legalTokens(chart.tokens, codebook);
      const logits = Float32Array.from({ length: legal.count + 1 }, () => 10 * generator.uniform());
      const parsed = new Float64Array(EVENTS);
      for (const [index, chance] of normalised(await tokenWeights(logits, UNTEMPERED)).entries()) {
        const token = legalToken(legal, index, codebook);
        const event = parsedEvent(token, state.target, chart, codebook);
        if (event !== mapping(token, chart.targetToken)) row.disagreements++;
        parsed[event] += chance;
      }
      const events = await eventsFromLogits(logits, legal, chart.targetToken);
      const errors = [total(events) - 1, ...events.map((chance, event) => chance - parsed[event])];
      row.mass_error = Math.max(row.mass_error, ...errors.map(Math.abs));
      row.tokens += logits.length;
    }
  }
  return row;
}

export function parserGate(rows: readonly ParserRow[]): Gate {
  const sum = (column: keyof ParserRow) => total(rows.map((row) => row[column]));
  const massError = rows.reduce((most, row) => Math.max(most, row.mass_error), 0);
  return gateOf(
    { states_checked: enough(rows.length, 1) },
    {
      parser_disagreements: check(sum("disagreements"), "none", (count) => count === 0),
      broken_shifts: check(sum("broken_shifts"), "none", (count) => count === 0),
      mass_error: check(massError, `at most ${MASS_TOLERANCE}`, (error) => error <= MASS_TOLERANCE),
    },
    { tokens_checked: sum("tokens"), shifts_checked: sum("shifts") },
  );
}
