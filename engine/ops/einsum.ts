/** Einstein's notation. Operands are multiplied from left to right, two at a time. */
import { sizeOf } from "../shape.ts";
import { Tensor } from "../tensor.ts";
import { mul } from "./arithmetic.ts";
import { arange } from "./create.ts";
import { indexSelect } from "./indexing.ts";
import { matmul } from "./matmul.ts";
import { sum } from "./reductions.ts";
import { flatten, permute, reshape, squeeze, unsqueeze } from "./views.ts";

/**
 * A tensor with a label for each dim: a letter or, under "...", a number that counts from the end.
 */
interface Labelled {
  x: Tensor;
  labels: string[];
}

const TERM = /^([a-z]*)(\.\.\.)?([a-z]*)$/i;

/** The labels of a term, in which "..." stands for `hidden` dims. */
function labelsOf(term: string, hidden: number): string[] {
  const [, before, dots, after] = TERM.exec(term) ?? [];
  if (before === undefined) {
    throw new RangeError(`einsum: "${term}" must be letters, with at most one "..."`);
  }
  const numbered = Array.from({ length: dots ? hidden : 0 }, (_, i) => `${i - hidden}`);
  return [...before, ...numbered, ...after];
}

function labelled(x: Tensor, term: string): Labelled {
  if (!(x instanceof Tensor)) throw new TypeError("einsum takes tensors after the equation");
  const labels = labelsOf(term, x.ndim - labelsOf(term, 0).length);
  if (labels.length === x.ndim) return withoutRepeats({ x, labels });
  throw new RangeError(`einsum: "${term}" does not name each dim of [${x.shape.join(", ")}]`);
}

/** A label that is repeated, as in "ii", picks the diagonal. */
function withoutRepeats({ x, labels }: Labelled): Labelled {
  const second = labels.findIndex((label, axis) => labels.indexOf(label) < axis);
  if (second < 0) return { x, labels };
  const [label, length] = [labels[second], x.shape[second]];
  const first = labels.indexOf(label);
  if (x.shape[first] !== length) throw lengthError(label, x.shape[first], length);
  const others = [...labels.keys()].filter((axis) => axis !== first && axis !== second);
  const squares = flatten(permute(x, [...others, first, second]), -2);
  return withoutRepeats({
    x: indexSelect(squares, -1, arange(0, length * length, length + 1)),
    labels: [...others.map((axis) => labels[axis]), label],
  });
}

function lengthError(label: string, a: number, b: number): RangeError {
  const name = label.startsWith("-") ? "..." : label;
  return new RangeError(`einsum: "${name}" stands for dims of lengths ${a} and ${b}`);
}

/** A dim of length 1 that is broadcast is as good as absent, so it is dropped. */
function withoutBroadcasts(operands: Labelled[]): Labelled[] {
  const lengths = new Map<string, number>();
  for (const { x, labels } of operands) {
    for (const [axis, label] of labels.entries()) {
      const [known, length] = [lengths.get(label) ?? 1, x.shape[axis]];
      if (known === 1) lengths.set(label, length);
      else if (length !== 1 && length !== known) throw lengthError(label, known, length);
    }
  }
  return operands.map(({ x, labels }) => {
    const dropped = [...labels.keys()].filter((i) => x.shape[i] !== lengths.get(labels[i]));
    return { x: squeeze(x, dropped), labels: labels.filter((_, i) => !dropped.includes(i)) };
  });
}

/** Sums over the labels that are not `wanted`, and orders the rest. A missing one gets length 1. */
function arranged({ x, labels }: Labelled, wanted: string[]): Tensor {
  const summed = [...labels.keys()].filter((axis) => !wanted.includes(labels[axis]));
  const kept = labels.filter((label) => wanted.includes(label));
  const order = wanted.map((label) => kept.indexOf(label));
  const present = order.filter((axis) => axis >= 0);
  const ordered = permute(summed.length > 0 ? sum(x, summed) : x, present);
  return order.reduce((y, from, axis) => (from < 0 ? unsqueeze(y, axis) : y), ordered);
}

/** The product of two operands, summed over the labels that are not `needed` later. */
function contract(a: Labelled, b: Labelled, needed: string[]): Labelled {
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const batch = shared.filter((label) => needed.includes(label));
  const inner = shared.filter((label) => !needed.includes(label));
  const [rows, columns] = [a, b].map(({ labels }) =>
    labels.filter((label) => needed.includes(label) && !shared.includes(label)),
  );
  const labels = [...batch, ...rows, ...columns];
  if (inner.length === 0 || labels.length === batch.length) {
    // As matrices, these would be a great many tiny ones.
    const all = [...labels, ...inner];
    return { x: mul(arranged(a, all), arranged(b, all)), labels: all };
  }

  const lengthsIn = (of: Labelled, group: string[]): number[] =>
    group.map((label) => of.x.shape[of.labels.indexOf(label)]);
  const matrices = (of: Labelled, groups: string[][]): Tensor => {
    const shape = groups.map((group) => sizeOf(lengthsIn(of, group)));
    return reshape(arranged(of, groups.flat()), shape);
  };
  const y = matmul(matrices(a, [batch, rows, inner]), matrices(b, [batch, inner, columns]));
  return {
    x: reshape(y, [...lengthsIn(a, [...batch, ...rows]), ...lengthsIn(b, columns)]),
    labels,
  };
}

/** With no "->", the result has the dims of "..." and then the letters used once, in order. */
function impliedResult(terms: string[]): string {
  const letters = terms.flatMap((term) => labelsOf(term, 0)).sort();
  const once = letters.filter((each) => letters.indexOf(each) === letters.lastIndexOf(each));
  return `...${once.join("")}`;
}

/**
 * Multiplies the operands, whose dims the equation names by letters, and sums over the letters that
 * the result lacks. "..." stands for any other dims.
 *
 * @example
 * const x = tensor([[1, 2], [3, 4]]);
 * einsum("ij,kj->ik", x, x); // [[5, 11], [11, 25]]
 * einsum("ii", x); // 5
 */
export function einsum(equation: string, ...operands: Tensor[] | [readonly Tensor[]]): Tensor {
  if (typeof equation !== "string") {
    throw new TypeError('einsum takes the equation first, as in einsum("ij,jk->ik", a, b)');
  }
  const [left, ...right] = equation.replaceAll(" ", "").split("->");
  const [terms, tensors] = [left.split(","), operands.flat()];
  if (terms.length !== tensors.length) {
    throw new RangeError(
      `einsum: "${equation}" is for ${terms.length} tensors, not ${tensors.length}`,
    );
  }
  const parts = withoutBroadcasts(tensors.map((x, i) => labelled(x, terms[i])));
  const known = new Set(parts.flatMap(({ labels }) => labels));
  const hidden = [...known].filter((label) => label.startsWith("-")).length;
  const result = labelsOf(right.length > 0 ? right.join("->") : impliedResult(terms), hidden);
  const odd = result.find((label, axis) => !known.has(label) || result.indexOf(label) < axis);
  if (odd) throw new RangeError(`einsum: the result's "${odd}" is repeated, or in no operand`);

  const product = parts.reduce((soFar, next, i) => {
    const later = parts.slice(i + 1).flatMap(({ labels }) => labels);
    return contract(soFar, next, [...result, ...later]);
  });
  return arranged(product, result);
}
