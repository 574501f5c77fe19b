/**
 * The network's state is 18 tensors, each named for its axes: example, colour, direction, x (the
 * row) and y (the column). `ecx` holds a vector for each example, colour and row. Weights act on
 * those vectors alone, so the network treats all examples, colours and places alike.
 *
 * A tensor is stored as a matrix, [channels, places]. Spread out, it is [channels, d, e, c, x, y],
 * with length 1 for the axes that it lacks. Channels come first so that each op runs along long rows.
 */
import { type Generator, randn, type Shape, type Tensor } from "../../engine/mod.ts";
import type { Task } from "./task.ts";

export const NAMES = "c ec d ed cd ecd ex ecx edx ecdx ey ecy edy ecdy exy ecxy edxy ecdxy".split(
  " ",
);

export type Named<Value> = Record<string, Value>;
export type State = Named<Tensor>;

const AXES = ["d", "e", "c", "x", "y"] as const;

/** Where an axis lies in a tensor that is spread out. */
export const dimOf = (axis: string): number => 1 + (AXES as readonly string[]).indexOf(axis);

export const shapeOf = ({ lengths }: Task, name: string, channels: number): Shape =>
  [channels].concat(AXES.map((axis) => (name.includes(axis) ? lengths[axis] : 1)));

export const placesOf = (task: Task, name: string): number =>
  shapeOf(task, name, 1).reduce((a, b) => a * b);

export function byName<Value>(names: string[], make: (name: string) => Value): Named<Value> {
  return Object.fromEntries(names.map((name) => [name, make(name)]));
}

export function mapNamed<A, B>(all: Named<A>, change: (value: A, name: string) => B): Named<B> {
  return byName(Object.keys(all), (name) => change(all[name], name));
}

/** A tensor with y but no x uses the weights of its twin with x: columns are treated as rows. */
export const twinOf = (name: string): string =>
  name.includes("x") ? name : name.replace("y", "x");

export function twinned<Weights>(names: string[], make: (name: string) => Weights): Named<Weights> {
  const own = byName([...new Set(names.map(twinOf))], make);
  return byName(names, (name) => own[twinOf(name)]);
}

/** Normal weights, scaled so that a sum over `inputs` of them keeps its size. */
export function weights(shape: Shape, inputs: number, random: Generator): Tensor {
  return randn(shape, random).div(Math.sqrt(inputs)).requiresGrad_();
}

/** Gives each channel mean 0 and variance 1, over all places. The result is [channels, places]. */
export function normalize(v: Tensor): Tensor {
  return (v.ndim === 2 ? v : v.flatten(1)).layerNorm({ eps: 1e-8 });
}
