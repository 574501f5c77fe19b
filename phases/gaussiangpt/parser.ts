/** The official rule that turns the tokens of one call into columns. */

import {
  type Column,
  decodeRow,
  eosToken,
  isPosition,
  type Origin,
  positionToken,
  type Row,
  WINDOW,
} from "./tokens.ts";

/**
 * Each target column in turn accepts rows while they lie in it. A row elsewhere closes the column and
 * waits for the next, so a row that no later target owns blocks them all. With one target this is
 * the protocol's single-column parser.
 *
 * The official code draws a whole budget of tokens and parses afterwards. Parsing as they come gives
 * the same columns, and lets the sampler stop at the first token that would be thrown away.
 */
export class ColumnParser {
  /** The rows accepted for each target. */
  readonly columns: Row[][];
  private readonly lowestTokens: number[];
  private current = 0;
  private position = 0;

  constructor(
    targets: readonly Column[],
    private readonly origin: Origin,
    private readonly codebook: number,
  ) {
    this.columns = targets.map(() => []);
    this.lowestTokens = targets.map((target) => positionToken(target, 0, origin));
  }

  /** Takes the next token, and says whether a further one could still be accepted. */
  push(token: number): boolean {
    if (token === eosToken(this.codebook)) return false;
    if (!isPosition(token)) {
      this.columns[this.current].push(decodeRow(this.position, token, this.origin));
      return true;
    }
    this.position = token;
    const lowest = token - (token % WINDOW);
    while (this.current < this.columns.length && this.lowestTokens[this.current] !== lowest) {
      this.current++;
    }
    return this.current < this.columns.length;
  }

  /** How many targets the call settled: all if a row was left over, else up to the last row's. */
  get reached(): number {
    return Math.min(this.current + 1, this.columns.length);
  }
}
