/** Times the gpu back end beside the CPU and beside jax-js on the same adapter, once all agree. */
import { InvalidArgumentError, program } from "commander";
import { type BackendName, scope, tensor, useBackend } from "../engine/mod.ts";
import { RELEASED } from "../phases/gaussiangpt/weights.ts";
import { inputValues, prepare, type Repeat, type Work, works } from "./gpu/works.ts";
import { type Contender, interleaved, timed } from "./timing.ts";

function evenUpTo(most: number) {
  return (text: string): number => {
    const value = Number(text);
    if (value >= 2 && value <= most && value % 2 === 0) return value;
    throw new InvalidArgumentError(`It must be an even number from 2 to ${most}.`);
  };
}

const options = program
  .option("--tokens <count>", "the length of each sequence", evenUpTo(16000), 1024)
  .option("--layers <count>", "of the prompt's model", evenUpTo(RELEASED.layers), RELEASED.layers)
  .option("--only <pattern>", "rows whose name matches", "")
  .option("--quick", "one timed turn each, and not seven")
  .parse()
  .opts<{ tokens: number; layers: number; only: string; quick?: boolean }>();

const gpu = await useBackend("gpu").catch((error) => program.error(error.message));
const cpu = await useBackend("auto");
console.log(`gpu: ${gpu.description}\n${cpu.name}: ${cpu.description}`);

const jax: { prepare(work: Work): Promise<Repeat> } | undefined = await import(
  `${import.meta.dir}/gpu/jax-js.js`
).catch((error) => console.error(`Without jax-js (see bench/README.md): ${error.message}`));

async function onBackend(name: BackendName, work: Work): Promise<Repeat> {
  await useBackend(name);
  const inputs = Object.entries(work.shapes).map(([input, shape]) => [
    input,
    tensor(inputValues(work, input, shape), shape),
  ]);
  const repeat = prepare(work, Object.fromEntries(inputs));
  return () => useBackend(name).then(repeat);
}

/** Twice, so that a training step's second loss checks its gradients and its update. */
async function checkAgreement(work: Work, repeats: Record<string, Repeat>): Promise<void> {
  for (let turn = 0; turn < (work.kind === "step" ? 2 : 1); turn++) {
    const expected = await repeats[cpu.name]();
    for (const [name, repeat] of Object.entries(repeats)) {
      const found = name === cpu.name ? expected : await repeat();
      if (Math.abs(found / expected - 1) < 1e-3) continue;
      throw new Error(`${work.name}: ${name} gives ${found}, but ${cpu.name} gives ${expected}`);
    }
  }
}

const table: Record<string, Record<string, number>> = {};
for (const work of works(options.tokens, options.layers)) {
  if (!work.name.match(options.only)) continue;
  using _ = scope();
  const repeats: Record<string, Repeat> = {
    gpu: await onBackend("gpu", work),
    [cpu.name]: await onBackend("auto", work),
    ...(jax && { "jax-js": await jax.prepare(work) }),
  };
  await checkAgreement(work, repeats);
  const contenders: Contender[] = Object.values(repeats).map(timed);
  const times = await interleaved(contenders, options.quick ? { rounds: 1 } : {});
  table[work.name] = Object.fromEntries(
    Object.keys(repeats).map((name, i) => [`${name}, ms`, Number(times[i].toPrecision(3))]),
  );
}
console.table(table);
