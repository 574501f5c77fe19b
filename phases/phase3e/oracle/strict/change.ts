/** One pair, seen as what happened to its input. The label tests ask their questions of this. */
import {
  type Component,
  cellsWhere,
  components,
  type Grid,
  type Pair,
  type Symmetry,
  sameShape,
} from "../../../arc/mod.ts";
import { liesAt, windows } from "../parts.ts";
import { type ColorObject, isUniform, majorityColor, ParsedGrid, silhouette } from "./parsed.ts";

/** The majority colour, or else 0. In a tiny grid the figure itself is often the majority. */
function majorityOrZero(grid: Grid): number {
  return grid.cells.length > 25 ? (majorityColor(grid) ?? 0) : 0;
}

export class Change {
  readonly input: Grid;
  readonly output: Grid;
  /** The input's background. The output is read against it too. */
  readonly background: number;
  readonly before: ParsedGrid;
  readonly after: ParsedGrid;
  readonly keepsShape: boolean;
  /** The cells whose colour changes; none when the shape changes. */
  readonly edits: number[];
  /** The shape stays, and some cell changes. */
  readonly isEdit: boolean;
  /** An edit whose cells all had one colour: a blank, or a patch that hid something. */
  readonly isMend: boolean;
  /** An edit that only paints on background. */
  readonly isAddition: boolean;

  constructor({ input, output }: Pair) {
    this.input = input;
    this.output = output;
    this.background = majorityOrZero(input);
    this.before = new ParsedGrid(input, this.background);
    this.after = new ParsedGrid(output, this.background);
    this.keepsShape = sameShape(input, output);
    this.edits = this.keepsShape
      ? cellsWhere(input, (color, cell) => color !== output.cells[cell])
      : [];
    this.isEdit = this.edits.length > 0;
    const covered = input.cells[this.edits[0]];
    this.isMend = this.isEdit && this.edits.every((cell) => input.cells[cell] === covered);
    this.isAddition = this.isMend && covered === this.background;
  }

  isEdited(cell: number): boolean {
    return this.input.cells[cell] !== this.output.cells[cell];
  }

  /** Touching groups of edited cells. */
  get patches(): Component[] {
    const cells = new Uint8Array(this.input.cells.length);
    for (const cell of this.edits) cells[cell] = 1;
    return components({ ...this.input, cells }, { diagonal: true });
  }

  /** What an edit does to one of the input's objects: keeps it, gives it one colour, or neither. */
  fate({ cells, color }: ColorObject): "kept" | "mixed" | number {
    const newColor = this.output.cells[cells[0]];
    if (cells.some((cell) => this.output.cells[cell] !== newColor)) return "mixed";
    return newColor === color ? "kept" : newColor;
  }

  /** The objects whose box, cut from the input, is the whole output. */
  get cutOut(): ColorObject[] {
    if (this.keepsShape) return [];
    return this.before.objects.filter(
      ({ box }) =>
        sameShape(box, this.output) && liesAt(this.input, this.output, box.top, box.left),
    );
  }

  /** Objects, among several, that are alone in being cut out, or kept, or changed. */
  get singledOut(): ColorObject[] {
    const { objects } = this.before;
    if (objects.length < 2) return [];
    const groups = this.isEdit
      ? [...Map.groupBy(objects, (object) => this.fate(object) === "kept").values()]
      : [this.cutOut];
    return groups.filter((group) => group.length === 1).flat();
  }

  /** Whether the output carries the input on: it mends it, or grows around it, recoloured or not. */
  get continues(): boolean {
    const { input, output, background } = this;
    if (this.isMend || windows(output, input).length > 0) return true;
    const outline = silhouette(input, background);
    return !isUniform(outline) && windows(silhouette(output, background), outline).length > 0;
  }

  get gainedSymmetries(): Symmetry[] {
    return this.after.symmetries.filter((name) => !this.before.symmetries.includes(name));
  }
}
