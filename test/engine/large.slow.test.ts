// JavaScript's arrays end at 4 GiB, and a native tensor need not. Few of its pages are touched.
import { expect } from "bun:test";
import { nativeWidths } from "../../engine/backends/cpu/native-machine.ts";
import * as e from "../../engine/mod.ts";
import { putInto } from "../../engine/primitives.ts";
import { empty } from "../../engine/tensor.ts";
import { needs } from "../support/mod.ts";

const testOnNative = needs(nativeWidths().length > 0, "the native back end");

testOnNative("a tensor of 5 GiB is written, printed, read in parts and indexed", async () => {
  await e.useBackend("native");
  using _ = e.scope();
  const columns = 1 << 28;
  const large = empty([5, columns]);
  large.narrow(1, 0, 3).copy_(0);
  large.narrow(1, -3, 3).copy_(0);
  const lastColumn = large.narrow(1, -1, 1).copy_(e.arange(5).unsqueeze(1));
  const index = e.full([5, 1], 7);
  large.narrow(1, 7, 1).copy_(lastColumn.mul(10));
  putInto(large, 1, index, e.ones([5, 1]));

  expect(await lastColumn.select(0, 4).item()).toBe(4);
  expect(await large.gather(1, index).flatten().tolist()).toEqual([1, 11, 21, 31, 41]);
  expect(String(large)).toMatch(/4\.?0*\]\], shape=\[5, 268435456\]/);
  await expect(large.data()).rejects.toThrow("only 4 GiB of a tensor at once");
  expect(await lastColumn.indexSelect(0, [4]).item()).toBe(4);
  expect(() => lastColumn.sort(0)).toThrow("take a part with narrow");
});
