/** The graph behind a tensor, as text that Mermaid or Graphviz can draw. */
import { Tensor } from "../tensor.ts";

/** `root` and all that it was computed from, each once, nearest first. */
export function tensorsBehind(root: Tensor): Tensor[] {
  const found = new Set([root]);
  for (const { origin } of found) {
    for (const input of origin?.inputs ?? []) if (input instanceof Tensor) found.add(input);
  }
  return [...found];
}

/** Labels for some tensors, such as `model.stateDict()` or `{ x, loss }`. */
export type TensorNames = Readonly<Record<string, Tensor>>;

interface Node {
  id: string;
  label: string;
  isLeaf: boolean;
  /** The ids of its inputs. */
  from: string[];
}

function nodesOf(root: Tensor, names: TensorNames): Node[] {
  const ids = new Map(
    tensorsBehind(root)
      .reverse()
      .map((x, i) => [x, `n${i}`]),
  );
  const given = new Map(Object.entries(names).map(([name, x]) => [x, name]));
  return [...ids].map(([x, id]) => {
    const words = [given.get(x), x.origin?.name].filter(Boolean).join(" = ");
    return {
      id,
      label: `${words || (x.requiresGrad ? "leaf" : "constant")} [${x.shape.join(", ")}]`,
      isLeaf: !x.origin,
      from: x.origin?.inputs.flatMap((input) => ids.get(input as Tensor) ?? []) ?? [],
    };
  });
}

/** The graph behind `root` as a Mermaid flowchart. Leaves are boxes, and ops are rounded. */
export function toMermaid(root: Tensor, names: TensorNames = {}): string {
  const lines = nodesOf(root, names).flatMap(({ id, label, isLeaf, from }) => {
    const text = label.replace(/[^\p{L}\p{N} .,=[\]]/gu, (mark) => `#${mark.codePointAt(0)};`);
    const node = isLeaf ? `${id}["${text}"]` : `${id}("${text}")`;
    return [node, ...from.map((input) => `${input} --> ${id}`)];
  });
  return `flowchart TD\n  ${lines.join("\n  ")}\n`;
}

/** The graph behind `root` in Graphviz's DOT language. Leaves are boxes, and ops are ovals. */
export function toDot(root: Tensor, names: TensorNames = {}): string {
  const lines = nodesOf(root, names).flatMap(({ id, label, isLeaf, from }) => [
    `${id} [label=${JSON.stringify(label)}${isLeaf ? ", shape=box" : ""}];`,
    ...from.map((input) => `${input} -> ${id};`),
  ]);
  return `digraph {\n  ${lines.join("\n  ")}\n}\n`;
}
