import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { arange, encodeSafetensors, readSafetensors, scope, tensor } from "../../engine/mod.ts";

function withHeader(json, values) {
  const header = Buffer.from(JSON.stringify(json));
  return new Blob([BigUint64Array.of(BigInt(header.length)), header, values]);
}

const fileOf = (dtype, values, shape = [values.length]) =>
  withHeader({ x: { dtype, shape, data_offsets: [0, values.byteLength] } }, values);

/** Tensors a and b of two bytes each, at these offsets in a body of `size`. */
function bytesAt(a, b, size, more = {}) {
  const entry = (start) => ({ dtype: "U8", shape: [2], data_offsets: [start, start + 2] });
  return withHeader({ ...more, a: entry(a), b: entry(b) }, new Uint8Array(size));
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

test.each([Uint16Array, Uint32Array])("unsigned numbers are read (%#)", async (type) => {
  const { tensors } = await readSafetensors(
    fileOf(`U${8 * type.BYTES_PER_ELEMENT}`, type.of(1, 65535)),
  );
  expect(await tensors.x.tolist()).toEqual([1, 65535]);
});

test("every float16 has its value", async () => {
  const bits = Uint16Array.from({ length: 65536 }, (_, i) => i);
  const { tensors } = await readSafetensors(fileOf("F16", bits));
  expect([...(await tensors.x.data())]).toEqual([...new Float16Array(bits.buffer)]);
});

test("metadata may be null, and tensors may be listed in any order", async () => {
  const { tensors, metadata } = await readSafetensors(bytesAt(2, 0, 4, { __metadata__: null }));
  expect([Object.keys(tensors), metadata]).toEqual([["a", "b"], {}]);
});

test.each([
  [bytesAt(0, 1, 3), "b overlaps another tensor"],
  [bytesAt(0, 0, 2), "b overlaps another tensor"],
  [bytesAt(0, 4, 6), "2 bytes before b are no tensor's"],
  [bytesAt(0, 2, 7), "3 bytes follow the last tensor"],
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
