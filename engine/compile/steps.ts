/** A step is one call of a back end, written down. Its buffers are numbers, which stand for memory. */
import type { AttentionRule, Backend, Input, View } from "../backend.ts";
import type { Fold, Formula } from "../formula.ts";
import type { Draw } from "../plumbing/recording.ts";

export type Call =
  | { op: "map"; formula: Formula }
  | { op: "reduce"; formula: Formula; fold: Fold; axis: number }
  | { op: "matmul" }
  | { op: "gather" | "scatterAdd" | "scatter"; axis: number }
  | { op: "order"; axis: number; descending: boolean }
  | { op: "attention"; pass: "forward" | "backward"; names: string[]; rule: AttentionRule }
  | { op: "write"; values: Float32Array }
  | ({ op: "draw" } & Draw);

export type Step = Call & { inputs: Input<number>[]; outputs: View<number>[] };

export const isView = <Buffer>(input: Input<Buffer>): input is View<Buffer> =>
  typeof input !== "number";

export function buffersOf({ inputs, outputs }: Step): number[] {
  return [...inputs.filter(isView), ...outputs].map(({ buffer }) => buffer);
}

/** Makes the call, on views of real memory. */
export function perform(device: Backend, call: Call, inputs: Input[], outputs: View[]): void {
  const [a, b] = inputs as View[];
  const [out] = outputs;
  switch (call.op) {
    case "map":
      device.map(call.formula, inputs, out);
      break;
    case "reduce":
      device.reduce(call.fold, call.formula, inputs, call.axis, out);
      break;
    case "matmul":
      device.matmul(a, b, out);
      break;
    case "gather":
    case "scatterAdd":
    case "scatter":
      device[call.op]?.(a, call.axis, b, out);
      break;
    case "order":
      device.order?.(a, call.axis, call.descending, out);
      break;
    case "attention": {
      const views = [...inputs, ...outputs].map((view, i) => [call.names[i], view]);
      device.attention?.[call.pass](Object.fromEntries(views), call.rule);
      break;
    }
    case "write":
      device.write(out.buffer, call.values);
      break;
    case "draw":
      device.write(out.buffer, call.values());
  }
}
