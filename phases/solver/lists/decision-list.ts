/**
 * Builds an output from layers. Each layer paints some cells, earlier layers lie on top, and a
 * backdrop shows where none paints. A layer may be added if it gets no undecided cell wrong.
 */
import type { Grid, Pair } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import type { Pause, Proposal } from "../family.ts";
import { countBits } from "../pictures/picture.ts";
import { distinct, hashOf, Shortlist, sum } from "../tools.ts";
import { type Bits, bitsWhere, both, shared } from "./bits.ts";

/** The cells of all the demonstrations' outputs, numbered one grid after another. */
export interface Targets {
  readonly size: number;
  readonly colors: Uint8Array;
  /** The number of each demonstration's first cell. */
  readonly starts: readonly number[];
  /** The cells of each demonstration. */
  readonly spans: readonly Bits[];
  readonly all: Bits;
}

/** The cells of several grids, end to end. */
export const joinCells = (grids: readonly Grid[]): Uint8Array =>
  Buffer.concat(grids.map(({ cells }) => cells));

/** Numbers the cells that a rule has to explain. */
export function targetsOf(demonstrations: readonly Pair[]): Targets {
  const outputs = demonstrations.map(({ output }) => output);
  const colors = joinCells(outputs);
  const size = colors.length;
  const starts = outputs.map((_, d) => sum(outputs.slice(0, d), ({ cells }) => cells.length));
  const spans = starts.map((start, d) =>
    bitsWhere(size, (i) => i >= start && i < (starts[d + 1] ?? size)),
  );
  return { size, colors, starts, spans, all: bitsWhere(size, () => true) };
}

/** A layer, its cost, and the cells that it paints. */
export interface Choice<Layer> {
  readonly layer: Layer;
  readonly bits: number;
  readonly paints: Bits;
  /** Layers that do the same here, and perhaps not on a query, with what they cost more. */
  readonly rivals: readonly Proposal<Layer>[];
  /** Which objects it is about, and the bits that say so. A second layer about them saves those. */
  readonly topic?: Proposal<string>;
}

/** Where a list stands. `wanted` are the undecided cells that the backdrop gets wrong. */
export interface Position {
  readonly undecided: Bits;
  readonly wanted: Bits;
  /** About how many bits the wanted cells will cost to explain. */
  readonly worth: number;
}

/** What `growLists` searches. */
export interface ListSearch<Layer> {
  readonly targets: Targets;
  /** The cells to explain. Leaving out a demonstration forgives an odd one. */
  readonly cells: Bits;
  /** The cells that the backdrop gets wrong. */
  readonly wanted: Bits;
  /** Layers that may be added. */
  choices(position: Position): Choice<Layer>[];
  /** The beam's width in each pass. */
  readonly widths: readonly number[];
}

/** Layers from the top down, and whether they explain every cell. */
export interface List<Layer> extends Proposal<Layer[]> {
  readonly isFinished: boolean;
}

interface Draft<Layer> extends Proposal<Choice<Layer>[]> {
  readonly undecided: Bits;
  readonly left: number;
}

const MOST_LAYERS = 10;
/** A dearer list has almost surely memorised the demonstrations. */
const MOST_BITS = 130;
/** The cost of a layer that only one demonstration needs: it may be a coincidence. */
const LONE_LAYER_BITS = 6;
/** A list that costs this much more than a finished one is dropped. */
const SLACK_BITS = 8;

const layersOf = <Layer>({ rule }: Draft<Layer>): Layer[] => rule.map(({ layer }) => layer);

/** The cheapest lists that put a rival in the place of one layer. */
function variantsOf<Layer>(list: Draft<Layer>): List<Layer>[] {
  const variants = list.rule.flatMap(({ rivals }, i) =>
    rivals.map(({ rule, bits }) => ({
      rule: layersOf(list).with(i, rule),
      bits: list.bits + bits,
      isFinished: true,
    })),
  );
  return variants.sort((a, b) => a.bits - b.bits).slice(0, 5);
}

/** The cheapest finished lists, by beam search, or failing that the most promising unfinished one. */
export function* growLists<Layer>(
  search: ListSearch<Layer>,
  budget: Budget,
): Generator<Pause, List<Layer>[]> {
  const { targets, cells, wanted } = search;
  const total = shared(cells, wanted);
  if (total === 0) return [{ rule: [], bits: 0, isFinished: true }];
  const worth = (left: number) => left && 10 + 50 * (left / total + Math.sqrt(left / total));
  const outlook = ({ bits, left }: Draft<Layer>) => bits + worth(left);
  const known = new Map<number, Choice<Layer>[]>();

  function extend({ rule, bits, undecided, left }: Draft<Layer>): Draft<Layer>[] {
    const position = { undecided, wanted: both(wanted, undecided), worth: worth(left) };
    const choices = known.getOrInsertComputed(hashOf(undecided), () =>
      budget.left ? search.choices(position) : [],
    );
    budget.spend(choices.length * 1500);
    return choices.map((choice) => {
      const gained = both(position.wanted, choice.paints);
      const isLone = sum(targets.spans, (span) => +(shared(span, gained) > 0)) === 1;
      const { topic } = choice;
      const saved =
        topic && rule.some((above) => above.topic?.rule === topic.rule) ? topic.bits : 0;
      return {
        rule: [...rule, choice],
        bits: bits + choice.bits - saved + (isLone ? LONE_LAYER_BITS : 0),
        undecided: both(undecided, choice.paints, true),
        left: left - countBits(gained),
      };
    });
  }

  const finished = new Map<string, Draft<Layer>>();
  const unfinished = new Shortlist<Draft<Layer>>(1);
  let bound = MOST_BITS;
  for (const width of search.widths) {
    let beam: Draft<Layer>[] = [{ rule: [], bits: 0, undecided: cells, left: total }];
    for (let depth = 0; depth < MOST_LAYERS && beam.length; depth++) {
      const next: Draft<Layer>[] = [];
      for (const list of beam) {
        next.push(...extend(list));
        yield 0;
      }
      next.sort((a, b) => outlook(a) - outlook(b));
      for (const list of next) {
        if (list.left) unfinished.offer(list, outlook(list));
        else if (list.bits < bound) {
          finished.set(JSON.stringify(layersOf(list)), list);
          bound = Math.min(bound, list.bits + SLACK_BITS);
        }
      }
      const open = next.filter(({ left, bits }) => left && bits + SLACK_BITS < bound);
      beam = distinct(open, ({ undecided }) => hashOf(undecided)).slice(0, width);
    }
  }
  const best = [...finished.values()].sort((a, b) => a.bits - b.bits).slice(0, 6);
  const lists = (best.length ? best : unfinished.items).map((list) => ({
    rule: layersOf(list),
    bits: list.bits,
    isFinished: list.left === 0,
  }));
  return [...lists, ...best.slice(0, 1).flatMap(variantsOf)];
}
