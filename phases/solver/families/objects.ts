/**
 * Stacks whose layers are drawn by objects. A move is a copy drawn over an erasure. If drawings alone
 * fail, they are also offered as paints and tests of cells, so that two rays can mark their crossing.
 */
import type { Budget } from "../budget.ts";
import {
  areaOf,
  type Family,
  keepsSize,
  type Pause,
  type Prices,
  type Problem,
  type Proposal,
} from "../family.ts";
import { Enumerator } from "../language/enumerator.ts";
import { CellChoices } from "../layers/cell-choices.ts";
import { drawingChoices } from "../layers/drawing-choices.ts";
import { CELLS, DEAREST_ARGUMENT } from "../layers/features.ts";
import { INPUT_SIZE, STACK, type Stack } from "../layers/stack.ts";
import { bitsWhere } from "../lists/bits.ts";
import { growLists, joinCells, type Position, targetsOf } from "../lists/decision-list.ts";
import { inventoriesOf } from "../scenes/inventory.ts";
import { Survey } from "../scenes/survey.ts";
import { range } from "../tools.ts";

const BLANK_BITS = 4;
/** In each round: the dearest action, the work on lists, and the beam's widths. */
const ROUNDS = [
  { actions: 7, work: 6e6, widths: [1] },
  { actions: 9, work: 1.5e7, widths: [1, 3] },
  { actions: 11, work: 4e7, widths: [1, 3, 9] },
  { actions: 13, work: 1.5e8, widths: [1, 3, 9, 27] },
  { actions: 15, work: 6e8, widths: [1, 3, 9, 27, 81] },
];
/** From this round on, layers of cells are tried too. */
const MIXING_ROUND = 2;

/** Offers what each sketch draws, by all the objects and by those of each colour. */
function offerDrawings({ inventory, sketches }: Survey, cells: CellChoices, budget: Budget): void {
  const { segmentation, objects } = inventory;
  const byColor = Map.groupBy(range(objects.length), (i) => objects[i].object.color);
  for (const { action, on, bits, marks, ends } of sketches.slice(0, 40)) {
    const drawing = { segmentation, where: [], action, on, ink: "as drawn" as const };
    cells.addDrawing(drawing, inventory.bits + bits + 2, [...marks], budget);
    for (const [value, members] of byColor.size > 1 ? byColor : []) {
      const own = members.flatMap((i) => [...marks.subarray(ends[i], ends[i + 1])]);
      const where = [{ term: "its colour", is: "=" as const, value }];
      if (own.length)
        cells.addDrawing({ ...drawing, where }, inventory.bits + bits + 6, own, budget);
    }
  }
}

function* search(
  problem: Problem,
  budget: Budget,
  prices: Prices,
): Generator<Proposal<Stack> | Pause> {
  if (!keepsSize(problem)) return;
  yield 4000 * areaOf(problem);
  const { demonstrations } = problem;
  const inputs = demonstrations.map(({ input }) => input);
  const targets = targetsOf(demonstrations);
  const before = joinCells(inputs);
  const changed = bitsWhere(targets.size, (i) => targets.colors[i] !== before[i]);
  const isErased = before.some((color, i) => color && !targets.colors[i]);

  const kinds = demonstrations.map(
    ({ input, output }) =>
      new Set(
        output.cells.map((color, i) =>
          color === input.cells[i] ? 0 : 1 + 2 * color + +!input.cells[i],
        ),
      ).size,
  );
  const changes = { targets, before, changed, kinds, scores: new Map() };

  using held = new DisposableStack();
  const surveys = inventoriesOf(problem, held, budget, prices).map(
    (inventory) => new Survey(inventory, changes, budget, prices),
  );
  const terms = new Enumerator(CELLS, inputs, budget, prices, DEAREST_ARGUMENT);
  using cells = new CellChoices(demonstrations, targets, changed);

  for (const [i, { actions, work, widths }] of ROUNDS.entries()) {
    for (const survey of surveys)
      if (actions - survey.inventory.lag >= 3) yield* survey.grow(actions - survey.inventory.lag);

    function* propose(overInput: boolean, share: number, isMixed: boolean) {
      const part = budget.grant(share * work);
      const wanted = overInput ? changed : bitsWhere(targets.size, (cell) => targets.colors[cell]);
      const choices = (position: Position) => [
        ...drawingChoices(surveys, position, targets, part),
        ...(isMixed ? cells.choices(position, part) : []),
      ];
      const lists = yield* growLists(
        { targets, cells: targets.all, wanted, choices, widths },
        part,
      );
      for (const { rule: layers, bits } of lists)
        yield {
          rule: { size: INPUT_SIZE, layers, overInput },
          bits: bits + (overInput ? 0 : BLANK_BITS),
        };
    }
    yield* propose(true, 1, false);
    if (isErased) yield* propose(false, 0.5, false);
    if (i < MIXING_ROUND) continue;
    for (const column of terms.grow(5 + i)) {
      cells.addTerm(column, budget);
      yield 0;
    }
    for (const survey of surveys) offerDrawings(survey, cells, budget);
    yield* propose(true, 1, true);
  }
}

/** Rules for objects. */
export const objects: Family<Stack> = { name: "objects", search, ...STACK };
