// Loops that free nothing themselves. Each drops about 400 MB, and must go on using the same memory.
import * as e from "gaugelab/engine";

const random = new e.Generator(1);
const layer = new e.Linear(2, 512, random);
const optimizer = new e.AdamW(layer.parameters());
const x = e.randn([512, 2], random);

const predict = () => e.noGrad(() => layer.forward(x));

function train() {
  optimizer.zeroGrad();
  const y = layer.forward(x);
  y.square().mean().backward();
  optimizer.step();
  return y;
}

/** Over how many megabytes the results were spread. */
function spreadOf(step, steps) {
  const addresses = Array.from({ length: steps }, () => step().storage.buffer.address);
  return (Math.max(...addresses) - Math.min(...addresses)) / 1e6;
}

const predicting = () => spreadOf(predict, 200);
console.log(JSON.stringify([predicting(), spreadOf(train, 100), e.scope(predicting)]));
