/**
 * Stacks whose layers are drawn by objects. A move is a copy drawn over an erasure. If drawings alone
 * fail, they are also offered as paints and tests of cells, so that two rays can mark their crossing.
 */
import { areaOf, type Family, keepsSize, resume } from "../family.ts";
import { CellChoices } from "../layers/cell-choices.ts";
import { drawingChoices } from "../layers/drawing-choices.ts";
import { CELLS } from "../layers/features.ts";
import { INPUT_SIZE, STACK, type Stack } from "../layers/stack.ts";
import { growLists, type Position } from "../lists/decision-list.ts";
import { Targets } from "../lists/targets.ts";
import { inventoriesOf } from "../scenes/inventory.ts";
import { Survey } from "../scenes/survey.ts";
import { range } from "../tools.ts";

const BLANK_BITS = 4;
/** From the round with this much work on, layers of cells are tried too. */
const MIXING_WORK = 3e7;

/** Offers what each sketch draws, by all the objects and by those of each colour. */
function offerDrawings({ inventory, sketches }: Survey, cells: CellChoices): void {
  const { segmentation, objects } = inventory;
  const byColor = Map.groupBy(range(objects.length), (i) => objects[i].object.color);
  for (const { action, on, bits, marks, ends } of sketches.slice(0, 40)) {
    const drawing = { segmentation, where: [], action, on, ink: "as drawn" as const };
    cells.addDrawing(drawing, inventory.bits + bits + 2, [...marks]);
    for (const [value, members] of byColor.size > 1 ? byColor : []) {
      const own = members.flatMap((i) => [...marks.subarray(ends[i], ends[i + 1])]);
      const where = [{ term: "its colour", is: "=" as const, value }];
      if (own.length) cells.addDrawing({ ...drawing, where }, inventory.bits + bits + 6, own);
    }
  }
}

/** Rules for objects. */
export const objects: Family<Stack> = {
  name: "objects",
  *search(problem, budget, prices) {
    if (!keepsSize(problem)) return;
    yield 4000 * areaOf(problem);
    const [targets, scores] = [new Targets(problem.demonstrations), new Map()];
    const isErased = targets.before.some((color, i) => color && !targets.colors[i]);
    using held = new DisposableStack();
    const inventories = inventoriesOf(problem, budget, prices);
    const surveys = inventories.map(
      ({ inventory }) => new Survey(held.use(inventory), targets, scores),
    );
    const searches = surveys.map((survey) => survey.search(prices));
    const cells = held.use(new CellChoices(targets, targets.changed, budget));
    const terms = cells.addTerms(CELLS, prices);

    function* propose(overInput: boolean, isMixed: boolean, work: number, width: number) {
      const choices = (position: Position) => [
        ...drawingChoices(surveys, position, targets, budget),
        ...(isMixed ? cells.choices(position) : []),
      ];
      const wanted = overInput ? targets.changed : targets.filled;
      for (const list of yield* growLists({ targets, wanted, choices, width, work }, budget)) {
        const rule = { size: INPUT_SIZE, layers: list.rule, overInput };
        yield { rule, bits: list.bits + (overInput ? 0 : BLANK_BITS) };
      }
    }

    for (let work = 1e7, width = 1; work < 2e9; work *= 3, width *= 3) {
      for (const [i, { share }] of inventories.entries())
        yield* resume(searches[i], share * work, budget);
      yield* propose(true, false, work, width);
      if (isErased) yield* propose(false, false, work / 2, width);
      if (work < MIXING_WORK) continue;
      yield* resume(terms, work / 3, budget);
      for (const survey of surveys) offerDrawings(survey, cells);
      yield* propose(true, true, work, width);
    }
  },
  ...STACK,
};
