/** One raw grid, seen as objects on a background. Each part is found when first asked for. */
import {
  boundingBox,
  type Component,
  cellAt,
  colorCounts,
  components,
  crop,
  type Grid,
  makeGrid,
  SYMMETRIES,
  type Symmetry,
  sameGrid,
  transform,
} from "../../../arc/mod.ts";
import { hasPeriod } from "../parts.ts";

/** A single-colour group of cells that touch by side or corner. The spec calls it a thing. */
export interface ColorObject extends Component {
  /** Equal for two objects that differ only in place and colour. */
  readonly shape: string;
}

/** Equal for two objects that differ only in place. */
export function lookOf({ color, shape }: ColorObject): string {
  return `${color} ${shape}`;
}

/** The colour that covers more than half of the grid, if one does. */
export function majorityColor(grid: Grid): number | null {
  const color = colorCounts(grid).findIndex((count) => 2 * count > grid.cells.length);
  return color < 0 ? null : color;
}

export function isUniform({ cells }: Grid): boolean {
  return cells.every((color) => color === cells[0]);
}

/** The rotations and reflections that leave a grid unchanged. A plain block says nothing: none. */
export function symmetriesOf(grid: Grid): Symmetry[] {
  if (isUniform(grid)) return [];
  // Mirroring a single row top to bottom, or a single column left to right, moves no cell.
  const idle = ["identity", grid.height === 1 && "reflect_v", grid.width === 1 && "reflect_h"];
  return SYMMETRIES.filter((name) => !idle.includes(name) && sameGrid(transform(grid, name), grid));
}

/** Whether the columns repeat at least twice, without all being the same. */
function repeatsAcross(grid: Grid): boolean {
  for (let n = 1; 2 * n <= grid.width; n++) if (hasPeriod(grid, n)) return n > 1;
  return false;
}

export class ParsedGrid {
  readonly counts: number[];
  /** The colours present, background aside. */
  readonly colors: number[];
  /** How many cells are not background. */
  readonly cellCount: number;
  #objects?: ColorObject[];
  #clusters?: Component[];
  #owners?: (ColorObject | undefined)[];
  #enclosed?: Set<number>;
  #symmetries?: Symmetry[];
  #periodicAxes?: string[];

  constructor(
    readonly grid: Grid,
    readonly background: number,
  ) {
    this.counts = colorCounts(grid);
    this.colors = [...this.counts.keys()].filter((c) => c !== background && this.counts[c] > 0);
    this.cellCount = grid.cells.length - this.counts[background];
  }

  get objects(): ColorObject[] {
    const { grid, background } = this;
    this.#objects ??= components(grid, { background, diagonal: true, byColor: true }).map(
      ({ cells, color, box }) => {
        const corner = box.top * grid.width + box.left;
        const inBox = (offset: number) =>
          Math.floor(offset / grid.width) * box.width + (offset % grid.width);
        const shape = `${box.width}:${cells.map((cell) => inBox(cell - corner)).join()}`;
        return { cells, color, box, shape };
      },
    );
    return this.#objects;
  }

  /** Groups of cells that touch by a side, whatever their colours. */
  get clusters(): Component[] {
    this.#clusters ??= components(this.grid, { background: this.background });
    return this.#clusters;
  }

  /** Single cells, when there are few enough to be signs rather than noise. */
  get markers(): ColorObject[] {
    const dots = this.objects.filter((object) => object.cells.length === 1);
    return dots.length <= 8 ? dots : [];
  }

  /** The object that covers a cell; none for background. */
  objectAt(cell: number): ColorObject | undefined {
    if (!this.#owners) {
      this.#owners = new Array(this.grid.cells.length);
      for (const object of this.objects) for (const own of object.cells) this.#owners[own] = object;
    }
    return this.#owners[cell];
  }

  /** The objects that cover or touch any of `cells`. */
  objectsNear(cells: readonly number[]): Set<ColorObject> {
    const near = new Set<ColorObject>();
    const { height, width } = this.grid;
    for (const cell of cells) {
      const [row, column] = [Math.floor(cell / width), cell % width];
      for (let y = Math.max(row - 1, 0); y <= Math.min(row + 1, height - 1); y++) {
        for (let x = Math.max(column - 1, 0); x <= Math.min(column + 1, width - 1); x++) {
          const object = this.objectAt(y * width + x);
          if (object) near.add(object);
        }
      }
    }
    return near;
  }

  /** The background cells that cannot reach the edge. */
  get enclosed(): Set<number> {
    const { height, width } = this.grid;
    const isInner = ({ box }: Component) =>
      box.top > 0 && box.left > 0 && box.top + box.height < height && box.left + box.width < width;
    this.#enclosed ??= new Set(
      components(silhouette(this.grid, this.background), { background: 1 })
        .filter(isInner)
        .flatMap((hole) => hole.cells),
    );
    return this.#enclosed;
  }

  /** The grid without its empty margin. */
  get figure(): Grid {
    const box = boundingBox(this.grid, this.background);
    return box ? crop(this.grid, box) : this.grid;
  }

  /** The symmetries of the figure, wherever in the grid it sits. */
  get symmetries(): Symmetry[] {
    this.#symmetries ??= symmetriesOf(this.figure);
    return this.#symmetries;
  }

  get periodicAxes(): string[] {
    this.#periodicAxes ??= [
      ...(repeatsAcross(this.grid) ? ["across"] : []),
      ...(repeatsAcross(transform(this.grid, "transpose")) ? ["down"] : []),
    ];
    return this.#periodicAxes;
  }
}

/** 0 for background, 1 for everything else. */
export function silhouette(grid: Grid, background: number): Grid {
  return makeGrid(grid, (y, x) => Number(cellAt(grid, y, x) !== background));
}
