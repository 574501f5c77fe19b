/** The page's network and its training loop. `bun install` builds this into the page's script. */
import {
  AdamW,
  Generator,
  Linear,
  Module,
  noGrad,
  scope,
  type Tensor,
  tensor,
  trainStep,
  useBackend,
} from "gaugelab/engine";
import { drawBoundary, drawGraph, drawLoss, GRID } from "./draw.ts";
import { drawPoints, type Pattern } from "./points.ts";

const [STEPS, STEPS_PER_FRAME] = [2000, 4];

type Bend = "tanh" | "relu" | "gelu";

class Network extends Module {
  readonly layers: Linear[];

  constructor(
    widths: number[],
    readonly bend: Bend,
    random: Generator,
  ) {
    super();
    this.layers = widths.slice(1).map((width, i) => new Linear(widths[i], width, random));
  }

  /** Places [count, 2] to one logit each, [count, 1]. */
  forward(places: Tensor): Tensor {
    return this.layers.reduce((x, layer, i) => layer.forward(i ? x[this.bend]() : x), places);
  }
}

const [form] = document.forms;
const find = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const chosen = (name: string): string => String(new FormData(form).get(name));

/** `run` counts the changes. Only "Start again" changes the `seed` of the first weights. */
let [run, seed, paused] = [0, 1, false];

/** Trains until the user changes something. The run's scope then frees its network. */
async function train(): Promise<void> {
  using _run = scope();
  const thisRun = run;
  // The same points every time, so that two settings can be compared.
  const points = drawPoints(chosen("points") as Pattern, new Generator(0));
  const x = tensor(points.map((point) => [point.x, point.y]));
  const y = tensor(points.map((point) => [point.label]));
  const hidden = Array(Number(chosen("depth"))).fill(Number(chosen("width")));
  const network = new Network([2, ...hidden, 1], chosen("bend") as Bend, new Generator(seed));
  const optimizer = new AdamW(network.parameters(), { lr: Number(chosen("rate")) });
  const lossNow = (): Tensor => network.forward(x).binaryCrossEntropyWithLogits(y);
  drawGraph(find("graph"), lossNow(), { ...network.stateDict(), points: x, colours: y });

  const losses: number[] = [];
  for (; thisRun === run; await new Promise(requestAnimationFrame)) {
    if (paused || losses.length >= STEPS) continue;
    using _frame = scope();
    for (let i = 0; i < STEPS_PER_FRAME; i++) losses.push(await trainStep(optimizer, lossNow));

    using _mode = noGrad();
    const answers = await network.forward(tensor(GRID)).sigmoid().data();
    const right = await network.forward(x).gt(0).eq(y).mean().item();
    drawBoundary(find("boundary") as HTMLCanvasElement, answers, points);
    drawLoss(find("loss"), losses);
    const finished = losses.length >= STEPS;
    const progress = finished
      ? `Finished after ${STEPS} steps`
      : `Step ${losses.length} of ${STEPS}`;
    const figures = `loss ${losses.at(-1)?.toFixed(4)} · ${Math.floor(100 * right)}% right`;
    find("status").textContent = `${progress} · ${figures}`;
    find("pause").toggleAttribute("disabled", finished);
  }
}

function setPaused(value: boolean): void {
  paused = value;
  find("pause").textContent = paused ? "Go on" : "Pause";
}

function restart(): void {
  run++;
  setPaused(false);
}

form.addEventListener("change", restart);
find("restart").addEventListener("click", () => {
  seed++;
  restart();
});
find("pause").addEventListener("click", () => setPaused(!paused));

async function keepTraining(): Promise<void> {
  // After Back, a browser puts the user's choices into the form only now, and sends no "change".
  await new Promise((resolve) => addEventListener("pageshow", () => setTimeout(resolve)));
  await useBackend("wasm", { arithmetic: "separate" }); // Fast in every browser.
  for (;;) await train();
}

keepTraining().catch((error) => {
  find("status").textContent = String(error);
});
