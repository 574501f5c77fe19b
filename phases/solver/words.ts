/** The words in which rules are told: colours' names, small pictures, and the terms that need defining. */
import type { Symmetry } from "../arc/mod.ts";

/** The names of colours 0 to 9. */
export const COLOR_NAMES =
  "black, blue, red, green, yellow, grey, pink, orange, light blue, maroon".split(", ");

/** The seven turns and flips, in words. A value of the type "turn" is a place in this table. */
export const TURN_NAMES: Record<string, Symmetry> = {
  "flipped left to right": "reflect_h",
  "flipped top to bottom": "reflect_v",
  "turned half round": "rot180",
  "turned a quarter clockwise": "rot90",
  "turned a quarter anticlockwise": "rot270",
  "flipped about its falling diagonal": "transpose",
  "flipped about its rising diagonal": "anti_transpose",
};
export const TURNS = Object.values(TURN_NAMES);

/** A colour's name, or "none". */
export const colorName = (color: number): string => COLOR_NAMES[color] ?? "none";

/** "a", "a and b", "a, b and c", or "none". */
export function listed(items: readonly string[], joint = "and"): string {
  if (items.length < 2) return items[0] ?? "none";
  return `${items.slice(0, -1).join(", ")} ${joint} ${items.at(-1)}`;
}

/** "1st" for 0, "2nd" for 1, and so on. */
export function ordinal(index: number): string {
  const n = index + 1;
  return `${n}${(Math.floor(n / 10) % 10 !== 1 && ["th", "st", "nd", "rd"][n % 10]) || "th"}`;
}

/** A step in words, such as "2 up and 1 right". */
export function stepWords(dy: number, dx: number): string {
  const vertical = dy ? [`${Math.abs(dy)} ${dy < 0 ? "up" : "down"}`] : [];
  const level = dx ? [`${Math.abs(dx)} ${dx < 0 ? "left" : "right"}`] : [];
  return dy || dx ? listed([...vertical, ...level]) : "no distance";
}

/** What a cell of a small picture means, if it is not a colour's digit. */
const CELL_WORDS = { ".": "–", "#": "filled", o: "its colour", r: "its second colour" };

/** Puts a small picture into a line of text. Each cell is a digit or a key of `CELL_WORDS`. */
export const inlinePicture = (rows: readonly string[]): string => `⟦${rows.join("/")}⟧`;

/** A small picture that a rule's text names. */
export interface NamedPicture {
  /** Such as "picture 1". */
  readonly name: string;
  /**
   * A character for each cell: a colour's digit, "#" for filled, "o" for the object's colour, "r"
   * for its second colour, or "." for a cell that is no part of the picture.
   */
  readonly rows: readonly string[];
}

/** Takes the inline pictures out of some lines, and leaves their names. */
export function namePictures(text: readonly string[]): [string[], NamedPicture[]] {
  const names = new Map<string, string>();
  const lines = text.map((line) =>
    line.replace(/⟦(.*?)⟧/g, (_, rows) => names.getOrInsert(rows, `picture ${names.size + 1}`)),
  );
  return [lines, [...names].map(([rows, name]) => ({ name, rows: rows.split("/") }))];
}

/** A small picture in words, for where it cannot be drawn. */
export function describePicture({ name, rows }: NamedPicture): string {
  const words = (row: string) =>
    [...row].map((cell) => CELL_WORDS[cell as "."] ?? colorName(+cell));
  return `${name}, row by row, is: ${rows.map((row) => words(row).join(", ")).join(" / ")}`;
}

/** The terms that rules use. */
export const TERMS: Record<string, string> = {
  patch: "Filled cells of one colour, joined at sides or corners.",
  clump: "Filled cells of any colours, joined at sides or corners.",
  "side-joined patch": "Filled cells of one colour, joined at their sides.",
  "side-joined clump": "Filled cells of any colours, joined at their sides.",
  "loose patch": "Filled cells of one colour, joined even across a gap of one cell.",
  "loose clump": "Filled cells of any colours, joined even across a gap of one cell.",
  region: "Cells of one colour, black included, joined at their sides.",
  panel: "A rectangle between the lines of one colour that cross the whole grid.",
  figure: "All the filled cells together.",
  "solid block": "The largest filled rectangle of one colour, then that of the rest, up to 20.",
  "empty block": "The largest black rectangle at least 2 thick, then that of the rest, up to 6.",
  "square piece": "One of the equal squares into which an oblong grid divides.",
  "whole row": "A row of the grid, black cells included.",
  "whole column": "A column of the grid, black cells included.",
  filled: "Of any colour but black. A black cell is empty.",
  object: "One of the same kind as the step names first: a patch, say, if it says “each patch”.",
  centred: "With the middles of the two boxes together. An odd half cell goes up and to the left.",
  "first other colour":
    "Go from the cell in a straight line, past cells of its own colour. At the edge there is none.",
  faces: "Meets first, going in a straight line from its tip.",
  "move to the corner": "Move to the grid's top left corner.",
  box: "The smallest rectangle around something.",
  content: "All the filled cells of a picture.",
  "its colour": "For an object, its commonest colour but black.",
  "second colour": "An object's rarest colour, other than black and its commonest.",
  rank: "A place in an order. Equal values share a rank, and no rank is skipped.",
  nearest:
    "With the fewest rows plus columns between the two boxes. A tie goes to the first in reading order.",
  tip: "The cells of an object that lie furthest in a direction.",
  hole: "An area of other cells that something cuts off from the outside.",
  ray: "A straight line of cells that runs on to the edge of the grid, in the colour of the cell that sends it.",
  blocked: "About to enter a filled cell.",
  "reading order": "Row by row from the top, and each row from the left.",
  member:
    "One of the pieces into which a picture was split. Later steps work on each, and they keep their places.",
  crop: "Cut down to the box around the content.",
  "→": "Then. A picture keeps its place on the input unless a step moves it.",
  overlay: "Lay the members back where they lie, those with smaller boxes on top.",
  "pile up":
    "Lay the members on each other by their top left corners, those with smaller boxes on top.",
  "take a vote": "Give each cell the colour that most members have there.",
  pack: "Push the members together, in the rows and columns in which they lie.",
  invert: "Empty the filled cells, and fill the empty ones with the commonest colour.",
  "swap colours": "Exchange the commonest filled colour and the rarest.",
  "plain lines": "Rows and columns that are all of one colour.",
  "repeating unit": "The smallest tile whose copies make the picture.",
  part: "The half that lies in a straight direction, or the quarter in a diagonal one.",
  unfold: "Add the picture's mirror image beside it.",
  roll: "Move one step, so that what leaves on one side comes in on the other.",
  push: "Move to that side of a grid of the output's size.",
  tile: "Repeat until the output's size is filled.",
  stretch: "Enlarge each cell to a block, so that the output's size is filled.",
  summarize:
    "Cut into as many blocks as the output has cells, and keep each block's commonest filled colour.",
  "extend the edges": "Centre on the output's size, and repeat the outer lines outwards.",
  "continue the pattern": "Repeat the content by the step under which it best matches itself.",
  "make symmetric": "Fill the content's empty cells from its flipped or turned copies.",
  interior: "The filled cells that touch no empty one. The others are the outline.",
  halo: "The empty cells that touch a colour, in that colour.",
  "spread the colours": "Give each empty cell the colour of the nearest filled one.",
  flood: "Let each colour run through the cells of that kind which it touches.",
  attached: "The input's filled cells that are joined to the picture.",
  "count cells":
    "Draw as many cells of the commonest colour as there are filled cells. For a square, that is its side.",
  "2×2 squares": "The cells that lie in a 2×2 block of one colour.",
  "falling diagonal": "From top left to bottom right. The other is the rising one.",
  "lay on all of": "Black cells too. A picture lies where its steps left it.",
  "its own length": "That of its box, in the direction in which it moves.",
  connect: "Draw a line between cells of one colour with only empty cells between them.",
};
