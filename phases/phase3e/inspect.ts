/** `phase3e.ts inspect`: one task in the terminal, or what the distance between two is made of. */
import {
  ARMS,
  type ArcOptions,
  addArcOptions,
  contextsOf,
  type Grid,
  gridFeatures,
  gridLines,
  loadArc,
  objectSignature,
  type Pair,
  queryPairOf,
  type RegisteredTask,
  stencilBag,
} from "../arc/mod.ts";
import { aligned, formatFigure, InputError, type Tool } from "../run/mod.ts";
import type { OpenContext } from "./contexts.ts";
import { contextDistance } from "./geometry/distance.ts";
import { bruteForce } from "./geometry/neighbors.ts";
import { ORACLES } from "./oracle/mod.ts";
import type { Oracle } from "./oracle/oracle.ts";
import { FACET_NAMES, jaccardDistance } from "./oracle/sketch.ts";
import { distanceTerms } from "./output/nearness.ts";

const NEAREST = 5;
const oracles = Object.values(ORACLES);
const gridDistance = ARMS.signature_palette.distance;
const six = (figure: number) => formatFigure(figure, 6);

/** By default a task stands for its first test input, with all of its demonstrations. */
function contextOf(task: RegisteredTask, kind = "pttest", index = 0): OpenContext | undefined {
  const context = contextsOf(task).find((one) => one.lane.endsWith(kind) && one.index === index);
  return context && { ...context, answer: queryPairOf(task, context) };
}

/** `name` is a task's id, or a context's as a report gives it. */
function find(tasks: readonly RegisteredTask[], name: string): OpenContext | undefined {
  const [, kind, id = name, index = 0] = /^\w*(lodo|pttest):(.+):(\d+)$/.exec(name) ?? [];
  const wanted = id.replace(/\.json$/i, "");
  const task =
    tasks.find(({ taskId }) => taskId === wanted) ??
    tasks.find(({ taskId }) => taskId.toLowerCase() === wanted.toLowerCase());
  return task && contextOf(task, kind, Number(index));
}

/** A grid, over what the signature arms keep of it. A long signature is cut short. */
function panel(title: string, grid: Grid): string[] {
  const signature = objectSignature(grid);
  const [stencilHash, signatureHash] = gridFeatures(grid).identity.split("|").reverse();
  return [
    `${title}, ${grid.height}x${grid.width}`,
    ...gridLines(grid),
    `signature ${signatureHash.slice(0, 8)} ${signature.slice(0, 18)}${signature.length > 18 ? "…" : ""}`,
    `stencils  ${stencilHash.slice(0, 8)} ${new Set(stencilBag(grid)).size} kinds`,
  ];
}

/** Side by side, unless the terminal is too narrow for that. */
function drawPair(titles: string[], { input, output }: Pair): string[] {
  const [left, right] = [panel(titles[0], input), panel(titles[1], output)];
  const height = Math.max(left.length, right.length);
  const beside = aligned(
    Array.from({ length: height }, (_, y) => [left[y] ?? "", y === 1 ? "→" : "", right[y] ?? ""]),
  );
  const columns = process.stdout.columns || Infinity;
  const fits = beside.every((line) => Bun.stringWidth(line) <= columns);
  return fits ? [...beside, ""] : [...left, "", ...right, ""];
}

const sketchBy = (oracle: Oracle, context: OpenContext) => oracle.label([context])[0].sketch;

function describe(context: OpenContext): string[] {
  return [
    `Task ${context.taskId}, as the context ${context.id}`,
    "",
    ...context.conditioning.flatMap((pair, i) =>
      drawPair([`Example ${i + 1}`, "its output"], pair),
    ),
    ...drawPair(["Query", "its hidden answer"], context.answer),
    ...oracles.flatMap((oracle) => {
      const sketch = sketchBy(oracle, context);
      const rows = FACET_NAMES.map((facet) => [`  ${facet}`, sketch[facet].join(" ")]);
      return [`Sketch by the ${oracle.name} oracle`, ...aligned(rows), ""];
    }),
  ];
}

/** The share of labels in common, by each oracle. */
function similarities(a: OpenContext, b: OpenContext): string[] {
  return oracles.map((oracle) => {
    const [ours, theirs] = [a, b].map((context) => oracle.tokens(sketchBy(oracle, context)));
    return formatFigure(1 - jaccardDistance(ours, theirs), 2);
  });
}

function nearestTasks(context: OpenContext, tasks: readonly RegisteredTask[]): string[] {
  const others = tasks.flatMap((task) => contextOf(task) ?? []);
  const { nearest } = bruteForce(context, others, gridDistance, { k: NEAREST });
  const rows = nearest.map(({ to, distance }) => {
    const other = others.find(({ id }) => id === to) as OpenContext;
    return [`  ${other.taskId}`, six(distance), ...similarities(context, other)];
  });
  const header = ["  Task", "Distance", ...oracles.map(({ name }) => `Labels shared (${name})`)];
  return [
    `Nearest of ${tasks.length - 1} other tasks, by signature and palette`,
    ...aligned([header, ...rows]),
  ];
}

/** One row for each term of the context distance. */
function breakDown(a: OpenContext, b: OpenContext): string[] {
  const rows = distanceTerms(a, b).map(({ name, signature, metadata, distance, weight, adds }) => [
    name,
    ...[signature, metadata, distance, weight, adds].map((x) => (x === null ? "" : six(x))),
  ]);
  const header = ["Term", "Signature", "Metadata", "Mean", "Weight", "Adds"];
  const sum = ["Distance", "", "", "", "", six(contextDistance(a, b, gridDistance))];
  const shared = similarities(a, b).map((share, i) => `${share} by the ${oracles[i].name} oracle`);
  return [...aligned([header, ...rows, sum]), "", `Labels shared: ${shared.join(", ")}.`];
}

export const inspect: Tool<ArcOptions> = {
  name: "inspect",
  description: "Draws a task with its signatures, sketches and nearest tasks, or compares two.",
  options(command) {
    command
      .argument("<id>", "a task's id, or a context's such as test_lodo:08ed6ac7:1")
      .argument("[other]", "a second one, to break their distance into its terms");
    addArcOptions(command);
  },

  async action(options, names) {
    const register = options.register ?? "all";
    const { tasks, plan } = await loadArc({ ...options, register }, "phase3e");
    const contexts = names.map((name) => {
      const context = find(tasks, name);
      if (context) return context;
      const where = plan.demo
        ? "the demo tasks (give --data or --download for real ones)"
        : `these ${tasks.length} tasks`;
      throw new InputError(`${name} is no task or context of ${where}. One is ${tasks[0].taskId}`);
    });
    const [first, second] = contexts;
    const ending = second ? breakDown(first, second) : nearestTasks(first, tasks);
    await Bun.write(Bun.stdout, `${[...contexts.flatMap(describe), ...ending].join("\n")}\n`);
  },
};
