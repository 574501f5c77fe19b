/**
 * Builds an output from layers. Each layer paints some cells, earlier layers lie on top, and a
 * backdrop shows where none paints. A layer may be added if it gets no undecided cell wrong.
 */
import type { Budget } from "../budget.ts";
import type { Proposal } from "../family.ts";
import { countBits } from "../pictures/rows.ts";
import { count, distinct, hashOf, Shortlist } from "../tools.ts";
import { type Bits, both, shared } from "./bits.ts";
import type { Targets } from "./targets.ts";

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
  /** The cells that the backdrop gets wrong. */
  readonly wanted: Bits;
  /** Layers that may be added. */
  choices(position: Position): Choice<Layer>[];
  /** The beam starts with one list, and is tripled up to this width, for as long as the work lasts. */
  readonly width: number;
  readonly work: number;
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
const MOST_BITS = 105;
/** The cost of a layer that only one demonstration needs: it may be a coincidence. */
const LONE_LAYER_BITS = 6;
/** A list that costs this much more than a finished one is dropped. */
const SLACK_BITS = 8;

/** About how many bits it will take to explain this share of the wanted cells. */
export const worthOf = (share: number): number => share && 10 + 50 * (share + Math.sqrt(share));

function listOf<Layer>({ rule, bits, left }: Draft<Layer>): List<Layer> {
  return { rule: rule.map(({ layer }) => layer), bits, isFinished: left === 0 };
}

/** The cheapest lists that put a rival in the place of one layer. */
function variantsOf<Layer>(draft: Draft<Layer>): List<Layer>[] {
  const list = listOf(draft);
  const variants = draft.rule.flatMap(({ rivals }, i) =>
    rivals.map(({ rule, bits }) => ({
      ...list,
      rule: list.rule.with(i, rule),
      bits: list.bits + bits,
    })),
  );
  return variants.sort((a, b) => a.bits - b.bits).slice(0, 5);
}

/** By beam search: the cheapest finished lists, and a short start from which another pass may go on. */
export function* growLists<Layer>(search: ListSearch<Layer>, budget: Budget) {
  const { targets, wanted } = search;
  const [total, end] = [countBits(wanted), budget.spent + search.work];
  if (total === 0) return [{ rule: [], bits: 0, isFinished: true }] as List<Layer>[];
  const worth = (left: number) => worthOf(left / total);
  const outlook = ({ bits, left }: Draft<Layer>) => bits + worth(left);
  const known = new Map<number, Choice<Layer>[]>();

  function extend({ rule, bits, undecided, left }: Draft<Layer>): Draft<Layer>[] {
    const position = { undecided, wanted: both(wanted, undecided), worth: worth(left) };
    const find = () => (budget.spent < end ? search.choices(position) : []);
    const choices = known.getOrInsertComputed(hashOf(undecided), find);
    budget.spend(choices.length * 1500);
    return choices.map((choice) => {
      const gained = both(position.wanted, choice.paints);
      const isLone = count(targets.spans, (span) => shared(span, gained)) === 1;
      const saved =
        rule.some(({ topic }) => topic?.rule === choice.topic?.rule) && choice.topic?.bits;
      return {
        rule: [...rule, choice],
        bits: bits + choice.bits - (saved || 0) + (isLone ? LONE_LAYER_BITS : 0),
        undecided: both(undecided, choice.paints, true),
        left: left - countBits(gained),
      };
    });
  }

  const finished = new Map<string, Draft<Layer>>();
  const unfinished = new Shortlist<Draft<Layer>>(4);
  let bound = MOST_BITS;
  for (let width = 1; width <= Math.min(81, search.width); width *= 3) {
    let beam: Draft<Layer>[] = [{ rule: [], bits: 0, undecided: targets.all, left: total }];
    for (let depth = 0; depth < MOST_LAYERS && beam.length; depth++) {
      const next: Draft<Layer>[] = [];
      for (const list of beam) {
        next.push(...extend(list));
        yield 0;
      }
      next.sort((a, b) => outlook(a) - outlook(b));
      for (const list of next) {
        if (list.left) unfinished.offer(list, outlook(list) + list.bits);
        else if (list.bits < bound) {
          finished.set(JSON.stringify(listOf(list).rule), list);
          bound = Math.min(bound, list.bits + SLACK_BITS);
        }
      }
      const open = next.filter(({ left, bits }) => left && bits + SLACK_BITS < bound);
      beam = distinct(open, ({ undecided }) => hashOf(undecided)).slice(0, width);
    }
  }
  const best = [...finished.values()].sort((a, b) => a.bits - b.bits).slice(0, 6);
  const start = distinct(unfinished.items, ({ left }) => left).filter(
    ({ bits }) => bits + 3 * SLACK_BITS < bound,
  );
  return [...best.map(listOf), ...best.slice(0, 1).flatMap(variantsOf), ...start.map(listOf)];
}
