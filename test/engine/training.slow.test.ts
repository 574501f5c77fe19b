// Every back end, on any number of threads, trains to the same bits.
import { afterAll, expect, test } from "bun:test";
import * as e from "../../engine/mod.ts";
import { fastBackends } from "./backends.ts";
import { opaque } from "./opaque.ts";
import { PINNED, trainedHash } from "./small-gpt.ts";

afterAll(() => e.useBackend("auto"));

// Wasm that cannot fuse is slow to give fused bits, so it does that on one count of threads only.
const fused = [
  ...fastBackends([1, 2, 3]).filter(({ label }) => !/wasm on [13]/.test(label)),
  { label: "opaque", select: () => e.useBackend(opaque()) },
];
test.each(fused)("$label trains to the pinned weights", async ({ select }) => {
  expect(await trainedHash(select)).toBe(PINNED.fused);
});

const separate = fastBackends([1, 3], "separate");
test.each(separate)("$label has its own pin when it rounds each product", async ({ select }) => {
  expect(await trainedHash(select)).toBe(PINNED.separate);
});
