/** Everything after the first layer: GELU, LayerNorm, Linear, GELU, Dropout, Linear. */
import {
  Dropout,
  LayerNorm,
  linear,
  Module,
  type Tensor,
  tensor,
  zeros,
} from "../../../engine/mod.ts";
import { HIDDEN, type Initial } from "./initial.ts";

function layer(initial: Initial, name: string, outputs: number) {
  return {
    weight: tensor(initial.matrix(name, outputs), [outputs, HIDDEN]).requiresGrad_(),
    bias: zeros([outputs]).requiresGrad_(),
  };
}

export class Head extends Module {
  readonly norm = new LayerNorm(HIDDEN);
  readonly hidden;
  readonly dropout;
  readonly output;

  constructor(initial: Initial, outputs: number, dropout: number) {
    super();
    this.hidden = layer(initial, "hidden", HIDDEN);
    this.dropout = new Dropout(dropout, initial.stream("dropout"));
    this.output = layer(initial, "output", outputs);
  }

  /** [rows, HIDDEN] to logits [rows, outputs]. */
  forward(first: Tensor): Tensor {
    const { norm, hidden, dropout, output } = this;
    const second = linear(norm.forward(first.gelu()), hidden.weight, hidden.bias).gelu();
    return linear(dropout.forward(second), output.weight, output.bias);
  }
}
