// A user's file, for the type checker alone.
import { AdamW, Generator, Linear, scope, type Tensor, tensor, trainStep } from "gaugelab/engine";

using _ = scope();
const model = new Linear(1, 1, new Generator(0));
const x: Tensor = tensor([0, 1, 2, 3], [4, 1]);
export const loss: number = await trainStep(new AdamW(model.parameters(), { lr: 0.1 }), () =>
  model.forward(x).sub(x).square().mean(),
);

// @ts-expect-error: this passes only if the types are real ones.
x.matmul("text");
