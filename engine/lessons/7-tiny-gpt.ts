/**
 * Lesson 7: attention, and a tiny GPT.
 *
 * Attention is a soft look-up. A query is compared with every key, the scores become shares, and
 * the answer is that mix of the values. A GPT uses it to predict each letter from those before.
 */
import assert from "node:assert/strict";
import * as e from "gaugelab/engine";

const random = new e.Generator(1);

/** For [..., length, d]. The mask keeps each position from seeing the ones after it. */
function attend(q: e.Tensor, k: e.Tensor, v: e.Tensor): e.Tensor {
  const [length, d] = q.shape.slice(-2);
  const scores = q.matmul(k.transpose()).div(Math.sqrt(d)); // [..., length, length]
  const future = e.ones([length, length]).triu(1);
  return scores.maskedFill(future, -Infinity).softmax().matmul(v);
}

// The engine's own gives the same, without ever holding the whole table of scores.
const [q, k, v] = [0, 1, 2].map(() => e.randn([2, 5, 4], random));
const difference = attend(q, k, v).sub(e.causalAttention(q, k, v));
assert((await difference.abs().amax().item()) < 1e-5);

// The second half of each line repeats words of the first, so the model has to look back.
const ANIMALS = ["cat", "dog", "pig", "fox", "hen"];
const lineOf = (a: string, b: string): string => `the ${a} saw a ${b}, so the ${b} saw a ${a}.`;
const LINES = ANIMALS.flatMap((a) => ANIMALS.map((b) => lineOf(a, b)));
const LETTERS = [...new Set(LINES.join(""))];
const encode = (text: string): number[] => [...text].map((letter) => LETTERS.indexOf(letter));
const [LENGTH, WIDTH, HEADS] = [LINES[0].length, 32, 4];

class Block extends e.Module {
  queryKeyValue = new e.Linear(WIDTH, 3 * WIDTH, random);
  join = new e.Linear(WIDTH, WIDTH, random);
  up = new e.Linear(WIDTH, 2 * WIDTH, random);
  down = new e.Linear(2 * WIDTH, WIDTH, random);

  /** [batch, length, WIDTH]. Each half adds to x, so gradients have a short way back. */
  forward(x: e.Tensor): e.Tensor {
    const [batch, length] = x.shape;
    const all = this.queryKeyValue.forward(x.rmsNorm()).reshape([batch, length, 3 * HEADS, -1]);
    const [queries, keys, values] = all.transpose(1, 2).split(HEADS, 1); // [batch, HEADS, length, d]
    const heard = attend(queries, keys, values).transpose(1, 2).flatten(2);
    const h = x.add(this.join.forward(heard)); // Positions exchange what they know,
    return h.add(this.down.forward(this.up.forward(h.rmsNorm()).gelu())); // and each thinks alone.
  }
}

class Gpt extends e.Module {
  letters = new e.Embedding(LETTERS.length, WIDTH, random);
  places = new e.Embedding(LENGTH, WIDTH, random); // Attention by itself knows nothing of order.
  blocks = new e.Sequential(new Block(), new Block());
  head = new e.Linear(WIDTH, LETTERS.length, random);

  /** Letters [batch, length] to logits for the letter after each, [batch, length, letters]. */
  forward(ids: e.Tensor): e.Tensor {
    const x = this.letters.forward(ids).add(this.places.forward(e.arange(ids.shape[1])));
    return this.head.forward(this.blocks.forward(x).rmsNorm());
  }
}

const model = new Gpt();
const text = e.tensor(LINES.map(encode));
const [before, after] = [text.narrow(1, 0, LENGTH - 1), text.narrow(1, 1, LENGTH - 1)];
const optimizer = new e.AdamW(model.parameters(), { lr: 0.01 });
for (let step = 0; step <= 120; step++) {
  const loss = await e.trainStep(optimizer, () => model.forward(before).crossEntropy(after));
  if (step % 30 === 0) console.log(`step ${step}: loss ${loss.toFixed(3)}`);
}

/** Draws one letter at a time. A temperature below 1 favours the likelier ones. */
async function complete(prompt: string, temperature = 0.5): Promise<string> {
  const ids = encode(prompt);
  while (ids.length < LENGTH) {
    using _ = e.scope();
    const logits = e.noGrad(() => model.forward(e.tensor([ids]))).select(1, -1);
    ids.push(await logits.div(temperature).softmax().multinomial(1, random).item());
  }
  return ids.map((id) => LETTERS[id]).join("");
}

for (let i = 0; i < 4; i++) {
  const line = await complete("the ");
  console.log(line);
  assert(LINES.includes(line));
}
assert.equal(await complete("the pig saw a fox"), lineOf("pig", "fox"));

// Exercise: take the mask out of `attend`. The loss falls further, and the text becomes nonsense.
// Why? Then train without one of the lines, and see whether the model can still complete it.
