import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { arange, encodeSafetensors, readSafetensors, scope, tensor } from "../../engine/mod.ts";

function fileOf(dtype, values, shape = [values.length]) {
  const header = Buffer.from(
    JSON.stringify({ x: { dtype, shape, data_offsets: [0, values.byteLength] } }),
  );
  return new Blob([BigUint64Array.of(BigInt(header.length)), header, values]);
}

const sample = () =>
  encodeSafetensors(
    {
      "ä.view": arange(6).reshape([2, 3]).transpose(),
      scalar: tensor(-Infinity),
      none: tensor([]),
      ids: { shape: [2], values: Int32Array.of(-7, 9) },
    },
    { note: "naïve" },
  );

test("tensors and metadata come back as they went in", async () => {
  const { tensors, metadata } = await readSafetensors(await sample());
  expect(metadata).toEqual({ note: "naïve" });
  const lists = await Promise.all(Object.values(tensors).map((x) => x.tolist()));
  expect(lists).toEqual([
    [
      [0, 3],
      [1, 4],
      [2, 5],
    ],
    -Infinity,
    [],
    [-7, 9],
  ]);
  const some = await readSafetensors(await sample(), { only: (name) => name.startsWith("ä") });
  expect(Object.keys(some.tensors)).toEqual(["ä.view"]);
});

test.each([
  ["BF16", Uint16Array.of(0x3f80, 0xc000)],
  ["F16", Uint16Array.of(0x3c00, 0xc000)],
  ["F64", Float64Array.of(1, -2)],
  ["I64", BigInt64Array.of(1n, -2n)],
])("%s becomes float32", async (dtype, values) => {
  const { tensors } = await readSafetensors(fileOf(dtype, values));
  expect(await tensors.x.tolist()).toEqual([1, -2]);
});

test.each([
  [fileOf("C64", Float64Array.of(1)), "unsupported type C64"],
  [fileOf("F32", Float32Array.of(1), [1e9, 1e9]), "x does not fill its shape"],
  [fileOf("F32", Float32Array.of(1), [-1]), "header.x.shape.0"],
  [fileOf("I32", Int32Array.of(16777217)), "cannot hold the whole number 16777217"],
  [new Blob(["PK"]), "cut short or of another format"],
])("a bad file is refused with its cause (%#)", async (file, cause) => {
  await expect(readSafetensors(file)).rejects.toThrow(cause);
});

test("a file cut anywhere is refused", async () => {
  const bytes = await sample();
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), async (length) => {
    using _ = scope();
    await expect(readSafetensors(bytes.subarray(0, length))).rejects.toThrow("safetensors: ");
  });
  await fc.assert(property, { seed: 1 });
});
