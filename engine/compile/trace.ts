/** Runs a function and its gradient rules on the recorder, with stand-ins for its arguments. */
import { applyRule, walkBack } from "../autodiff.ts";
import { backend, setBackend, type View } from "../backend.ts";
import { IDENTITY } from "../formula.ts";
import { noGrad } from "../grad-mode.ts";
import { scope } from "../memory.ts";
import { setRecording } from "../plumbing/recording.ts";
import { sumTo, viewOf } from "../primitives.ts";
import { rowMajor, type Shape, type Strides, sameShape } from "../shape.ts";
import { needsGrad, Storage, Tensor } from "../tensor.ts";
import { type Branch, branchesOf, type Visit } from "./branches.ts";
import { mapNested } from "./nested.ts";
import { Recorder } from "./recorder.ts";
import type { Step } from "./steps.ts";

/** A tensor that was there before the call: the argument at this position, or one closed over. */
export type Outer = number | Tensor;

export interface Trace {
  /** The floats in each buffer. The first buffers stand for the arguments. */
  sizes: number[];
  borrowed: Map<number, Storage>;
  /** The trace holds while each of these still reads as it did. */
  watched: { read(): unknown; value: unknown }[];
  steps: Step[];
  /** The result's nesting, with a position in `results` for each tensor. */
  nesting: unknown;
  results: ({ view: View<number> } | { outer: Outer })[];
  gradient?: Gradient;
}

export interface Gradient {
  /** Which of the results has one. */
  root: number;
  /** The buffer of that result's own gradient. All earlier ones belong to the forward pass. */
  seed: number;
  steps: Step[];
  /** One for each use of an outer tensor. They are not added up, as that is done in another order. */
  flows: { to: Outer; view: View<number> }[];
  branches: Branch[];
}

const viewIn = (x: Tensor): View<number> => viewOf(x) as View<number>;

function standIn(recorder: Recorder, shape: Shape, stride: Strides): Tensor {
  return new Tensor(new Storage(recorder, recorder.allocate(0)), shape, stride);
}

/** The strides of the result's gradient decide the order of some sums, so they are given too. */
export function trace(f: (...args: never[]) => unknown, args: unknown[], seed?: Strides): Trace {
  const recorder = new Recorder(backend());
  setBackend(recorder);
  setRecording(recorder);
  try {
    using _ = scope();
    return traceOn(recorder, f, args, seed);
  } finally {
    setRecording(undefined);
    setBackend(recorder.device);
  }
}

function traceOn(
  recorder: Recorder,
  f: (...args: never[]) => unknown,
  args: unknown[],
  seedStride?: Strides,
): Trace {
  const standIns = new Map<Tensor, number>();
  const given = mapNested(args, (x) => {
    if (!(x instanceof Tensor)) return x;
    const copy = standIn(recorder, x.shape, x.stride).requiresGrad_(x.requiresGrad);
    standIns.set(copy, standIns.size);
    return copy;
  });
  const outerOf = (x: Tensor): Outer | undefined => {
    recorder.use(x);
    return recorder.made.has(x) ? standIns.get(x) : x;
  };

  const tensors = new Map<Tensor, number>();
  const nesting = mapNested(f(...(given as never[])), (x) => {
    if (x === undefined) return x;
    if (x instanceof Tensor) return tensors.getOrInsert(x, tensors.size);
    throw new TypeError(
      "compile: the function must not be async, and must return only tensors, alone or in " +
        "arrays and plain objects",
    );
  });
  const steps = recorder.steps.splice(0);
  const all = [...tensors.keys()];
  const results = all.map((x) => {
    const outer = outerOf(x);
    return outer === undefined ? { view: viewIn(x) } : { outer };
  });

  const [root, rival] = all.filter((x) => x.requiresGrad && outerOf(x) === undefined);
  if (rival) {
    throw new Error(
      "compile: only one result may need a gradient, as with several the order of its sums " +
        "would depend on their use. Detach the others, or compile the loss as well",
    );
  }
  const seed = root && standIn(recorder, root.shape, seedStride ?? rowMajor(root.shape));
  const gradient = root && {
    root: all.indexOf(root),
    seed: viewIn(seed).buffer,
    ...traceRules(root, seed, outerOf),
    steps: recorder.steps,
  };
  const borrowed = new Map([...recorder.borrowed].map(([storage, buffer]) => [buffer, storage]));
  const watched = [...recorder.watched.values()];
  return { sizes: recorder.sizes, borrowed, watched, steps, nesting, results, gradient };
}

/** Walks back as `backward` would, but what flows to an outer tensor is only noted. */
function traceRules(
  root: Tensor,
  seed: Tensor,
  outerOf: (x: Tensor) => Outer | undefined,
): Pick<Gradient, "flows" | "branches"> {
  using _ = noGrad();
  const flows: Gradient["flows"] = [];
  const visits: Visit[] = [];
  walkBack(root, seed, (tensor, grad) => {
    const found = applyRule(tensor, grad);
    const visit: Visit = { tensor, inputs: [] };
    visits.push(visit);
    return (tensor.origin?.inputs ?? []).map((input, position) => {
      if (!needsGrad(input)) return false;
      const [flow, to] = [found[position], outerOf(input)];
      if (to === undefined) visit.inputs.push(input);
      if (to === undefined || !flow) return flow;
      const own = sameShape(flow.shape, input.shape) ? flow : sumTo(input.shape, IDENTITY, [flow]);
      visit.inputs.push(flows.push({ to, view: viewIn(own) }) - 1);
      return false;
    });
  });
  return { flows, branches: branchesOf(visits) };
}
