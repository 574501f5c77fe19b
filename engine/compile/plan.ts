/** The third pass: a buffer gets memory just before its first step, and gives it back after its last. */
import type { Input, View } from "../backend.ts";
import { buffersOf, isView, type Step } from "./steps.ts";

export interface Plan {
  steps: Step[];
  /** The buffers that outlast the steps, which the caller provides. */
  kept: number[];
  /** For each step, the other buffers that it is the first to use, with their sizes, and the last. */
  begin: { buffer: number; size: number }[][];
  end: number[][];
}

export function plan(steps: Step[], sizes: number[], isKept: (buffer: number) => boolean): Plan {
  const lastUse = new Map<number, number>();
  const begin = steps.map((step, at) =>
    buffersOf(step).flatMap((buffer) => {
      const isNew = !lastUse.has(buffer) && !isKept(buffer);
      lastUse.set(buffer, at);
      return isNew ? { buffer, size: sizes[buffer] } : [];
    }),
  );
  const end = steps.map((): number[] => []);
  for (const [buffer, at] of lastUse) if (!isKept(buffer)) end[at].push(buffer);
  return { steps, kept: [...lastUse.keys()].filter(isKept), begin, end };
}

/** Where a buffer lies in real memory. */
export interface Place<Buffer = unknown> {
  buffer: Buffer;
  offset: number;
}

/** Goes through the steps with real views. `kept` has a place for each of the plan's kept buffers. */
export function follow<Buffer>(
  { steps, kept: keptBuffers, begin, end }: Plan,
  kept: Place<Buffer>[],
  allocate: (size: number) => { buffer: Buffer; free(): void },
  visit: (step: Step, inputs: Input<Buffer>[], outputs: View<Buffer>[]) => void,
): void {
  const places = new Map(keptBuffers.map((buffer, i) => [buffer, kept[i]]));
  const owned = new Map<number, { free(): void }>();
  const real = ({ buffer, shape, stride, offset }: View<number>): View<Buffer> => {
    const place = places.get(buffer) as Place<Buffer>;
    return { buffer: place.buffer, shape, stride, offset: place.offset + offset };
  };
  try {
    steps.forEach((step, at) => {
      for (const { buffer, size } of begin[at]) {
        const memory = allocate(size);
        owned.set(buffer, memory);
        places.set(buffer, { buffer: memory.buffer, offset: 0 });
      }
      visit(
        step,
        step.inputs.map((x) => (isView(x) ? real(x) : x)),
        step.outputs.map(real),
      );
      for (const buffer of end[at]) {
        owned.get(buffer)?.free();
        owned.delete(buffer);
      }
    });
  } finally {
    for (const memory of owned.values()) memory.free();
  }
}
