import { afterAll, expect, test } from "bun:test";
import { Worker } from "node:worker_threads";
import * as fc from "fast-check";
import { Heap } from "../../engine/backends/cpu/heap.ts";
import * as e from "../../engine/mod.ts";
import { collectGarbage } from "../../engine/plumbing/collector.ts";
import { watchPeakBytes } from "../../engine/plumbing/held.ts";
import { fastBackends } from "./backends.ts";
import { opaque } from "./opaque.ts";

afterAll(() => e.useBackend("auto"));

async function buildStepAndDrop(round) {
  using _ = e.scope();
  const random = new e.Generator(round);
  const width = 2 + (round % 7);
  const model = new e.Sequential(new e.Linear(3, width, random), new e.GELU());
  const loss = () =>
    model
      .forward(e.randn([1 + (round % 5), 3], random))
      .square()
      .mean();
  await e.trainStep(new e.AdamW(model.parameters()), loss, { maxGradNorm: 1 });
}

test("a dropped model leaves no buffer behind", async () => {
  const device = opaque();
  await e.useBackend(device);
  await buildStepAndDrop(0);
  expect(device.reads).toBe(1);
  expect(device.liveBuffers).toBe(0);
});

test("memory stays level over 3,000 rounds", async () => {
  await e.useBackend("auto");
  const levels = async () => {
    using _ = e.scope();
    collectGarbage();
    return { next: e.zeros([100]).storage.buffer.address, objects: process.memoryUsage().heapUsed };
  };
  for (let round = 0; round < 500; round++) await buildStepAndDrop(round);
  const before = await levels();
  for (let round = 0; round < 3000; round++) await buildStepAndDrop(round);
  const after = await levels();
  expect(after.next).toBe(before.next);
  expect(after.objects - before.objects).toBeLessThan(1.5e6);
});

test("use after release throws", async () => {
  const escaped = (() => {
    using _ = e.scope();
    return e.ones([2]);
  })();
  expect(() => escaped.add(1)).toThrow("released");
  expect(() => escaped.reshape([1, 2])).toThrow("released");
  await expect(escaped.data()).rejects.toThrow("released");
});

test("tidy keeps its result and the graph, and a slot keeps one value", async () => {
  const device = opaque();
  await e.useBackend(device);
  {
    using _ = e.scope();
    const x = e.tensor([3]).requiresGrad_();
    const { y } = e.tidy(() => ({ unused: e.ones([5]).numel(), y: x.square().square() }));
    expect(device.liveBuffers).toBe(3);
    y.backward();
    expect(await x.grad.item()).toBe(108);

    const cache = new e.Slot(e.zeros([0]));
    for (let i = 0; i < 5; i++) {
      using _step = e.scope();
      cache.value = e.cat([cache.value, e.tensor([i])]);
    }
    expect(await cache.value.tolist()).toEqual([0, 1, 2, 3, 4]);
    expect([device.liveBuffers, y.released]).toEqual([6, false]);
  }
  expect(device.liveBuffers).toBe(0);
});

test("scopes of two interleaved tasks are refused", () => {
  const [first, second] = [e.scope(), e.scope()];
  expect(() => first[Symbol.dispose]()).toThrow("out of order");
  second[Symbol.dispose]();
});

const padding = (x) => e.ones([x.shape[1]]);

test.each([
  ["causalAttention", (x) => e.causalAttention(x, x, x)],
  ["attention to every key", (x) => x.scaledDotProductAttention(x, x)],
  ["masked attention", (x) => x.scaledDotProductAttention(x, x, { mask: padding(x) })],
  ["attention with a bias", (x) => x.scaledDotProductAttention(x, x, { bias: padding(x) })],
  ["attention to narrow values", (x) => x.scaledDotProductAttention(x, x.narrow(-1, 0, 3))],
])("the memory of %s is linear in length", async (_, attend) => {
  await e.useBackend("auto");
  const peakAt = (length) => {
    collectGarbage();
    using _ = e.scope();
    const peakBytes = watchPeakBytes();
    const x = e.ones([2, length, 8]).requiresGrad_();
    attend(x).sum().backward();
    return peakBytes();
  };
  expect(peakAt(1024) / peakAt(256)).toBeWithin(3, 4.1);
});

test("the heap never hands out a byte twice, and joins up what is freed", async () => {
  const steps = fc.array(fc.tuple(fc.nat(3000), fc.boolean()), { maxLength: 60 });
  const property = fc.property(steps, (plan) => {
    let end = 64;
    const claim = (least) => {
      const bytes = Math.ceil(least / 4096) * 4096;
      end += bytes;
      return { address: end - bytes, bytes };
    };
    const heap = new Heap({ claim });
    const live = [];
    for (const [size, frees] of plan) {
      if (frees && live.length > 0) heap.free(live.splice(size % live.length, 1)[0]);
      const span = heap.allocate(size);
      const apart = (o) =>
        o.address + o.bytes <= span.address || span.address + span.bytes <= o.address;
      expect(live.every(apart) && span.bytes >= 4 * size).toBe(true);
      expect(span.address + span.bytes + 64).toBeLessThanOrEqual(end);
      live.push(span);
    }
    for (const span of live) heap.free(span);
    expect(heap.allocate(Math.max(0, end - 128) / 4).address).toBe(64);
  });
  await fc.assert(property, { seed: 3 });
});

test.each(fastBackends([1]))("$label: a Worker reads the very same weights", async ({ select }) => {
  await select();
  using _ = e.scope();
  const weights = e.zeros([3, 2]);
  const workerData = await e.share({ weights: weights.transpose() });
  weights.copy_(e.arange(6).reshape([3, 2])); // After sharing: a copy would still hold zeros.
  const worker = new Worker(new URL("./sharing-worker.ts", import.meta.url), { workerData });
  const answer = await new Promise((resolve, reject) =>
    worker.on("message", resolve).on("error", reject),
  );
  expect(answer).toEqual([6, 9]);
  expect(await weights.sum().item()).toBe(15);
});
