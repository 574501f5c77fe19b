/**
 * Fused attention on a CPU; ../reference-attention.ts has the same sums as plain loops. A block's
 * scores never leave the cache. They are held turned round, [keys, queries], so that a vector spans
 * queries: the softmax needs no sums across lanes, and keys and values are read where they lie.
 */

import type { AttentionRule, AttentionViews, FusedAttention, View } from "../../backend.ts";
import { type Formula, IDENTITY, PLUS, TIMES } from "../../formula.ts";
import {
  HIDE,
  HIDE_FUTURE,
  LOWEST,
  OVER,
  SOFTMAX_GRADIENT,
  WEIGHT,
} from "../../ops/attention-formulas.ts";
import { sizeOf } from "../../shape.ts";
import { KEY_BLOCK, QUERY_BLOCK, suitsCpu, WIDEST_HEAD } from "../arithmetic.ts";
import { axesOf, walk } from "../axes.ts";
import { from, type Matrix, matrixOf, rowsAt, transposed } from "../matrices.ts";
import { type Blocks, inPlace, spreadOut } from "./blocks.ts";
import { positionOf } from "./formulas.ts";
import type { Span } from "./machine.ts";
import type { Program } from "./program.ts";

type Views<Name extends string> = AttentionViews<Span, Name>;
/** One head's part of each view. */
type Matrices<All> = { [Name in keyof All]: Matrix };
type Scratch = ReturnType<typeof scratchAt>;

/** One head's part in one block of queries. */
interface Block {
  first: number;
  count: number;
  /** The last key that the block's first query sees. Each later query sees one more. */
  diagonal: number;
  /** The keys before this one are seen by the block's last query. */
  end: number;
  width: number;
  /** `count`, rounded up to whole vectors unless it is 1. Lanes past it compute nothing of use. */
  lanes: number;
}

const PITCH = spreadOut(QUERY_BLOCK);

/** Threads meet after this many queries of every head, which bounds their lists of calls. */
const QUERIES_PER_ROUND = 4 * QUERY_BLOCK;

/** A thread's scratch, as matrices with a column for each query. A `row` repeats downwards. */
function scratchAt(start: number, { lanes }: Block) {
  let rows = 0;
  const matrix = (height: number, rowStep = lanes === 1 ? 1 : PITCH): Matrix => {
    rows += height;
    return rowsAt(start + (rows - height) * PITCH, rowStep);
  };
  const row = (): Matrix => matrix(1, 0);
  return {
    scores: matrix(KEY_BLOCK),
    slopes: matrix(KEY_BLOCK),
    queries: matrix(WIDEST_HEAD),
    grads: matrix(WIDEST_HEAD),
    sums: matrix(WIDEST_HEAD),
    packedQueries: matrix(WIDEST_HEAD).position,
    packedGrads: matrix(WIDEST_HEAD).position,
    rows: Array.from({ length: 3 }, row),
    turned: matrix(4 * WIDEST_HEAD, spreadOut(KEY_BLOCK)),
  };
}

/** Raises each query's top to its highest score, with all of the tops held in registers. */
function topKernel(program: Program, vectors: number): void {
  const [keys, scores, rowStep, top] = [0, 1, 2, 3].map(() => program.argument());
  const offsets = Array.from({ length: vectors }, (_, v) => 4 * program.lanes * v);
  const tops = offsets.map((offset) => program.load({ base: top, offset }));
  program.loop(keys, () => {
    for (const [v, offset] of offsets.entries()) {
      program.apply("max", [tops[v], program.load({ base: scores, offset })], tops[v]);
    }
    program.advance(scores, rowStep);
  });
  for (const [v, offset] of offsets.entries()) program.store({ base: top, offset }, tops[v]);
}

export class Attention implements FusedAttention<Span> {
  readonly suits = suitsCpu;
  /** 0, 1, 2, … along a row. */
  readonly #counting: Matrix;
  readonly #ones: Matrix;
  readonly #topKernels: number[] = [];

  constructor(readonly blocks: Blocks) {
    const { heap, machine } = blocks.team;
    const { address } = heap.allocate(QUERY_BLOCK + 1);
    machine.floats(address, QUERY_BLOCK + 1).set([...new Array(QUERY_BLOCK).keys(), 1]);
    this.#ones = { position: address / 4 + QUERY_BLOCK, rowStep: 0, columnStep: 0 };
    this.#counting = rowsAt(address / 4, 0);
  }

  forward(views: Views<"result" | "total">, rule: AttentionRule): void {
    const { scale } = rule;
    const { blocks } = this;
    const crew = this.#crewFor(views);
    this.#forEachBlock(views, rule, (matrices, block, member) => {
      const { q, v, result, shift, total: totals } = matrices;
      const { first, count, end, width, lanes } = block;
      if ((first / QUERY_BLOCK) % crew !== member) return;
      const scratch = scratchAt(blocks.team.scratch(), block);
      const { queries, sums, rows, turned } = scratch;
      const [top, total, shrink] = rows;
      const map = this.#mapper(lanes);

      blocks.copy(transposed(from(q, first)), queries, width, count);
      map(top, IDENTITY, [LOWEST]);
      map(total, IDENTITY, [0]);
      // A lone query waits on memory, which is quickest read in one go. It has room for the scores.
      const scored = lanes === 1 ? QUERY_BLOCK * KEY_BLOCK : KEY_BLOCK;
      for (let key = 0; key < end; key += KEY_BLOCK) {
        if (key % scored === 0)
          this.#score(matrices, scratch, key, Math.min(scored, end - key), block);
        const scores = from(scratch.scores, key % scored);
        const keys = Math.min(KEY_BLOCK, end - key);
        map(shrink, IDENTITY, [top]);
        this.#raise(top, scores, keys, lanes);
        map(shrink, WEIGHT, [shrink, scale, top]);
        map(scores, WEIGHT, [scores, scale, top], keys);

        const weights = inPlace(scores, true);
        map(total, TIMES, [total, shrink]);
        blocks.multiply(this.#ones, weights, total, 1, keys, lanes, true);
        if (key > 0) map(sums, TIMES, [sums, shrink], width);
        const values = this.#turn(from(v, key), turned, keys, block);
        blocks.multiply(values, weights, sums, width, keys, lanes, key > 0);
      }
      map(sums, OVER, [sums, total], width);
      blocks.copy(transposed(sums), from(result, first), count, width);
      blocks.copy(top, transposed(from(shift, first)), 1, count);
      blocks.copy(total, transposed(from(totals, first)), 1, count);
    });
  }

  /**
   * A crew deals out the blocks of keys, so that each row of dk and dv has one writer. What a block
   * of keys adds to dq is set aside, and added in the order that one thread would have followed.
   */
  backward(views: Views<"grad" | "along" | "dq" | "dk" | "dv">, rule: AttentionRule): void {
    const { scale } = rule;
    const { blocks } = this;
    const crew = this.#crewFor(views);
    const [keys, width] = views.k.shape.slice(-2);
    const termFloats = QUERIES_PER_ROUND * width;
    const aside = blocks.team.temporaries.allocate(
      crew > 1 ? Math.ceil(keys / KEY_BLOCK) * termFloats : 0,
    );
    const term = (key: number, first: number): Matrix =>
      from(
        rowsAt(aside.address / 4 + (key / KEY_BLOCK) * termFloats, width),
        first % QUERIES_PER_ROUND,
      );

    function addTerms({ first, count, end }: Block): void {
      const dq = from(matrixOf(views.dq, positionOf(views.dq)), first);
      blocks.copy(term(0, first), dq, count, width);
      for (let key = KEY_BLOCK; key < end; key += KEY_BLOCK) {
        blocks.formulas.mapBlock(PLUS, [dq, term(key, first)], dq, count, width);
      }
    }

    const visit = (matrices: Matrices<typeof views>, block: Block, member: number) => {
      const { q, k, v, grad, shift, along, dq, dk, dv } = matrices;
      const { first, count, end, lanes } = block;
      if (member * KEY_BLOCK >= end) return;
      const scratch = scratchAt(blocks.team.scratch(), block);
      const { scores, slopes, queries, grads, sums, rows, turned } = scratch;
      const map = this.#mapper(lanes);

      blocks.copy(transposed(from(q, first)), queries, width, count);
      blocks.copy(transposed(from(grad, first)), grads, width, count);
      const shifts = blocks.copy(transposed(from(shift, first)), rows[0], 1, count);
      const alongs = blocks.copy(transposed(from(along, first)), rows[1], 1, count);
      const queryRows = blocks.pack(from(q, first), scratch.packedQueries, count, width);
      const gradRows = blocks.pack(from(grad, first), scratch.packedGrads, count, width);
      for (let key = member * KEY_BLOCK; key < end; key += crew * KEY_BLOCK) {
        const keys = Math.min(KEY_BLOCK, end - key);
        this.#score(matrices, scratch, key, keys, block);
        map(scores, WEIGHT, [scores, scale, shifts], keys);
        blocks.multiply(scores, gradRows, from(dv, key), keys, count, width, true);

        blocks.multiply(from(v, key), inPlace(grads, true), slopes, keys, width, lanes, false);
        map(slopes, SOFTMAX_GRADIENT, [scores, slopes, alongs, scale], keys);
        blocks.multiply(slopes, queryRows, from(dk, key), keys, count, width, true);
        const left = this.#turn(from(k, key), turned, keys, block);
        blocks.multiply(
          left,
          inPlace(slopes, true),
          sums,
          width,
          keys,
          lanes,
          crew === 1 && key > 0,
        );
        if (crew > 1) blocks.copy(transposed(sums), term(key, first), count, width);
      }
      if (crew === 1) blocks.copy(transposed(sums), from(dq, first), count, width);
    };
    this.#forEachBlock(views, rule, visit, crew > 1 ? addTerms : undefined);
    blocks.team.temporaries.free(aside);
  }

  /** Fills `scores` for so many `keys` from `key` on, with -∞ for those hidden. */
  #score(
    matrices: Matrices<Views<never>>,
    scratch: Scratch,
    key: number,
    keys: number,
    block: Block,
  ): void {
    const { blocks } = this;
    const { k, bias, mask } = matrices;
    const { queries, scores, slopes: spare } = scratch;
    const { first, count, width, lanes } = block;
    const map = this.#mapper(lanes);
    blocks.multiply(from(k, key), inPlace(queries, true), scores, keys, width, lanes, false);
    const partOf = (table: Matrix): Matrix =>
      blocks.copy(transposed(from(table, first, key)), spare, keys, count);
    if (bias) map(scores, PLUS, [scores, partOf(bias)], keys);
    if (mask) map(scores, HIDE, [scores, partOf(mask)], keys);
    const diagonal = block.diagonal - key;
    const hidden = Math.max(0, diagonal + 1);
    if (hidden < keys) {
      const [part, keyPlaces] = [
        from(scores, hidden),
        transposed(from(this.#counting, 0, hidden - diagonal)),
      ];
      map(part, HIDE_FUTURE, [part, this.#counting, keyPlaces], keys - hidden);
    }
  }

  #raise(top: Matrix, scores: Matrix, keys: number, lanes: number): void {
    const { team } = this.blocks;
    const vectors = Math.ceil(lanes / team.machine.lanes);
    this.#topKernels[vectors] ??= team.compile((program) => topKernel(program, vectors));
    team.call(this.#topKernels[vectors], [
      keys,
      4 * scores.position,
      4 * scores.rowStep,
      4 * top.position,
    ]);
  }

  /** Keys or values as [width, keys]. A copy pays as soon as each is read for several panels. */
  #turn(rows: Matrix, room: Matrix, keys: number, { width, lanes }: Block): Matrix {
    if (lanes <= this.blocks.panelWidth / 2) return transposed(rows);
    return this.blocks.copy(transposed(rows), room, width, keys);
  }

  #mapper(columns: number) {
    const { formulas } = this.blocks;
    const turn = (x: Matrix | number) => (typeof x === "number" ? x : transposed(x));
    return (out: Matrix, formula: Formula, inputs: (Matrix | number)[], rows = 1): void => {
      // A lone query's column is contiguous, and goes faster as a row.
      if (columns === 1 && out.rowStep === 1)
        formulas.mapBlock(formula, inputs.map(turn), transposed(out), 1, rows);
      else formulas.mapBlock(formula, inputs, out, rows, columns);
    };
  }

  /** Threads divide the heads. A lone head's work is dealt out among a crew of this many. */
  #crewFor({ q }: Views<never>): number {
    const isLone = sizeOf(q.shape.slice(0, -2)) === 1 && q.shape[q.shape.length - 2] > QUERY_BLOCK;
    return isLone ? this.blocks.team.threads : 1;
  }

  /** Each `member` of a head's crew visits every block. `gather` follows once all of them have. */
  #forEachBlock<All extends Views<never>>(
    views: All,
    rule: AttentionRule,
    visit: (matrices: Matrices<All>, block: Block, member: number) => void,
    gather?: (block: Block) => void,
  ): void {
    const { team } = this.blocks;
    const { lanes } = team.machine;
    const [[queries, width], [keys]] = [views.q.shape.slice(-2), views.k.shape.slice(-2)];
    const all = Object.values<View<Span>>(views);
    const names = Object.keys(views) as (keyof All)[];
    const heads = views.q.shape.slice(0, -2);
    // A member's number counts along one more axis, as if it were one more array's position.
    const strides = [
      ...all.map(({ stride }) => [...stride.slice(0, -2), 0]),
      [...heads.map(() => 0), 1],
    ];
    const workers = axesOf([...heads, this.#crewFor(views)], strides);
    const cycles = sizeOf(heads) * Math.ceil(queries / lanes) * keys * width;

    for (let start = 0; start < queries; start += QUERIES_PER_ROUND) {
      const round: Block[] = [];
      const last = Math.min(queries, start + QUERIES_PER_ROUND);
      for (let first = start; first < last; first += QUERY_BLOCK) {
        const count = Math.min(QUERY_BLOCK, queries - first);
        const rounded = count === 1 ? 1 : Math.ceil(count / lanes) * lanes;
        const diagonal = first + rule.diagonal;
        const end = Math.min(keys, diagonal + count);
        round.push({ first, count, diagonal, end, width, lanes: rounded });
      }
      team.divide(
        cycles,
        [...workers],
        () => true,
        [...all.map(positionOf), 0],
        (axes, starts) =>
          walk(axes, starts, (positions) => {
            const matrices = {} as Matrices<All>;
            for (let i = 0; i < all.length; i++)
              matrices[names[i]] = matrixOf(all[i], positions[i]);
            for (const block of round) visit(matrices, block, positions[all.length]);
          }),
      );
      if (gather) round.forEach(gather);
    }
  }
}
