/** The page's three pictures. */
import { portable, Tensor, type TensorNames } from "gaugelab/engine";
import type { Point } from "./points.ts";

const COLOURS = [
  [47, 111, 222],
  [232, 119, 24],
];
const CELLS = 80;

/** The places at which the boundary is drawn, row by row from the top. */
export const GRID: number[][] = Array.from({ length: CELLS * CELLS }, (_, i) => [
  (2 * (i % CELLS) + 1) / CELLS - 1,
  1 - (2 * Math.floor(i / CELLS) + 1) / CELLS,
]);

/** `answers` has the chance of orange at each place of the grid. */
export function drawBoundary(
  canvas: HTMLCanvasElement,
  answers: Float32Array,
  points: Point[],
): void {
  const image = new ImageData(CELLS, CELLS);
  for (const [i, chance] of answers.entries()) {
    image.data.set([...COLOURS[Number(chance > 0.5)], 220 * Math.abs(chance - 0.5)], 4 * i);
  }
  const small = new OffscreenCanvas(CELLS, CELLS);
  small.getContext("2d")?.putImageData(image, 0, 0);

  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const side = canvas.width;
  pen.reset();
  pen.drawImage(small, 0, 0, side, side);
  pen.strokeStyle = "white";
  for (const { x, y, label } of points) {
    pen.fillStyle = `rgb(${COLOURS[label]})`;
    pen.beginPath();
    pen.arc(((1 + x) * side) / 2, ((1 - y) * side) / 2, 5, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
}

function element(tag: string, attributes: Record<string, string | number>, text = ""): Element {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/** On a logarithmic scale, from a millionth to a little over 1. */
export function drawLoss(svg: Element, losses: number[]): void {
  const height = (loss: number): number =>
    20 - 8 * portable.log(Math.min(10, Math.max(1e-6, loss)));
  const points = losses.map((loss, i) => `${40 + (400 * i) / losses.length},${height(loss)}`);
  svg.replaceChildren(
    ...[1, 1e-2, 1e-4, 1e-6].flatMap((loss) => [
      element("line", { x1: 40, x2: 440, y1: height(loss), y2: height(loss) }),
      element("text", { x: 34, y: height(loss) + 4, "text-anchor": "end" }, loss.toExponential()),
    ]),
    element("text", { x: 40, y: 145 }, "step 0"),
    element("text", { x: 440, y: 145, "text-anchor": "end" }, String(losses.length)),
    element("polyline", { points: points.join(" ") }),
  );
}

const [COLUMN, ROW, BOX] = [165, 40, 26];

/** Each op lies under its first input, and has any other up and to its right. */
export function drawGraph(svg: Element, loss: Tensor, names: TensorNames): void {
  const nameOf = new Map(Object.entries(names).map(([name, x]) => [x, name]));
  const [lines, boxes]: Element[][] = [[], []];
  let top = 0;

  function place(tensor: Tensor, x: number, y: number): void {
    top = Math.min(top, y);
    const inputs = tensor.origin?.inputs.filter((input) => input instanceof Tensor) ?? [];
    for (const [i, input] of inputs.entries()) {
      // A side chain moves outwards, where it cannot meet the next one.
      const [inputX, inputY] = x === 0 ? [i * COLUMN, y - ROW] : [x + COLUMN, y];
      lines.push(element("line", { x1: x, y1: y, x2: inputX, y2: inputY }));
      place(input, inputX, inputY);
    }
    const name = nameOf.get(tensor) ?? tensor.origin?.name.replace("WithLogits", "");
    const kind = tensor.origin
      ? { rx: BOX / 2 }
      : { class: tensor.requiresGrad ? "parameter" : "" };
    const width = x === 0 ? COLUMN + 5 : COLUMN - 25;
    boxes.push(
      element("rect", {
        x: x - width / 2,
        y: y - BOX / 2,
        width,
        height: BOX,
        ...(kind as object),
      }),
      element("text", { x, y: y + 4 }, `${name} [${tensor.shape.join(", ")}]`),
    );
  }

  place(loss, 0, 0);
  svg.setAttribute("viewBox", `${-COLUMN / 2 - 6} ${top - ROW / 2} ${3 * COLUMN + 6} ${ROW - top}`);
  svg.replaceChildren(...lines, ...boxes);
}
