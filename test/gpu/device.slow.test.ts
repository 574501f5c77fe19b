/** Order, memory, limits and failures. */
import { afterAll, expect, spyOn } from "bun:test";
import { closeGpu } from "../../engine/backends/gpu/open.ts";
import * as e from "../../engine/mod.ts";
import { currentDevice, freshDevice, onGpu, testWithGpu, watchMemory } from "./helpers.ts";

onGpu();
afterAll(closeGpu);

testWithGpu("the description names the adapter, and says if it is software", async () => {
  const { name, description } = await e.useBackend("gpu");
  const { device, isFallbackAdapter } = (await currentDevice()).adapterInfo;
  expect(name).toBe("gpu");
  expect(description).toContain(device);
  expect(description.includes("software adapter")).toBe(isFallbackAdapter);
});

testWithGpu("a reused buffer is not overwritten before queued work has read it", async () => {
  const doubled = Array.from({ length: 600 }, (_, i) => e.tidy(() => e.tensor([i]).mul(2)));
  expect([...(await e.cat(doubled, 0).data())]).toEqual(doubled.map((_, i) => 2 * i));
});

testWithGpu("reads that overlap each give the values at their call", async () => {
  const x = e.tensor([1]);
  const reads = [x.item(), x.copy_(2).item(), x.copy_(3).item()];
  expect(await Promise.all(reads)).toEqual([1, 2, 3]);
});

testWithGpu("elements past 2²⁴ and past one row of workgroups land in their places", async () => {
  using _ = e.scope();
  const [rows, columns] = [4099, 4101];
  const table = e.arange(rows).unsqueeze(1).sub(e.arange(columns).mul(2));
  const lastRow = Array.from({ length: columns }, (_, j) => rows - 1 - 2 * j);
  expect([...(await table.select(0, -1).data())]).toEqual(lastRow);
  expect([...(await e.embedding([rows - 1], table).data())]).toEqual(lastRow);
  const corner = table.narrow(0, rows - 2, 2).narrow(1, columns - 2, 2);
  expect(await corner.sum(1).tolist()).toEqual([-8204, -8202]);
  const swapped = corner.matmul(e.tensor([0, 1, 1, 0], [2, 2]));
  expect([...(await swapped.data())]).toEqual([-4103, -4101, -4102, -4100]);
});

testWithGpu("a tensor larger than a buffer is refused, and work goes on", async () => {
  const floats = (await currentDevice()).limits.maxStorageBufferBindingSize / 4;
  expect(() => e.zeros([2, Math.ceil(floats / 2) + 1])).toThrow(/too large for this GPU/);
  expect(await e.ones([3]).sum().item()).toBe(3);
});

testWithGpu("a formula of more tensors than can be bound is refused", async () => {
  const most = (await currentDevice()).limits.maxStorageBuffersPerShaderStage - 1;
  const total = (count) => {
    const sum = e.formula((...xs) => xs.reduce((a, b) => a.add(b)), count);
    const terms = Array.from({ length: count }, () => e.ones([1]));
    return e.assign(e.zeros([1]), sum, terms).item();
  };
  expect(() => total(most + 1)).toThrow(/too many tensors/);
  expect(await total(most)).toBe(most);
});

testWithGpu("a bad index rejects the next read, and only that", async () => {
  const x = e.tensor([5, 6, 7]);
  for (const bad of [3, -1, 0.5, NaN, Infinity]) {
    const message = `Index ${bad} is not a whole number from 0 to 2`;
    await expect(x.gather(0, [0, bad]).sum().item()).rejects.toThrow(message);
    await expect(x.scatterAdd(0, [bad], x).data()).rejects.toThrow(message);
  }
  expect(await x.gather(0, [2]).item()).toBe(7);
});

testWithGpu("memory stays bounded while shapes keep growing", async () => {
  const bytes = watchMemory(await freshDevice());
  let [most, floats] = [0, 1e6];
  for (; floats < 12e6; floats = Math.round(floats * 1.15)) {
    using _ = e.scope();
    expect(await e.ones([floats]).select(0, -1).item()).toBe(1);
    most = Math.max(most, bytes());
  }
  // The allowance for spare buffers, and the one in use. Keeping them all would take 300 MB.
  expect(most).toBeLessThan(64 * 2 ** 20 + 4 * floats);
});

/** A simulated report, as lavapipe crashes where it truly runs out. */
function reportNoMemory(device) {
  const pop = device.popErrorScope.bind(device);
  spyOn(device, "popErrorScope")
    .mockImplementationOnce(pop)
    .mockImplementationOnce(() => pop().then(() => new GPUOutOfMemoryError("none left")));
}

const FAILURES = {
  "a validation error": [
    /refused a command/,
    (device) => device.createBuffer({ size: 4, usage: 0 }),
  ],
  "a report of no memory": [/ran out of memory/, reportNoMemory],
  "a lost device": [/was lost/, (device) => device.destroy()],
  "closing the back end": [/has been closed/, closeGpu],
};

for (const [name, [message, cause]] of Object.entries(FAILURES)) {
  testWithGpu(`${name} rejects every later read, until the back end is opened anew`, async () => {
    const device = await freshDevice();
    const x = e.ones([4]);
    expect(await x.sum().item()).toBe(4);
    cause(device);
    await Promise.all(
      [x.sum().item(), x.data()].map((read) => expect(read).rejects.toThrow(message)),
    );
    await expect(x.data()).rejects.toThrow(message);
    await freshDevice();
    expect(await e.ones([4]).sum().item()).toBe(4);
  });
}
