import { expect, test } from "bun:test";
import * as fc from "fast-check";
import {
  arange,
  encodeSafetensors,
  openSafetensors,
  readSafetensors,
  scope,
  tensor,
} from "../../engine/mod.ts";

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
  [fileOf("F64", Float64Array.of(1e300)), 'load "x": float32 cannot hold the number 1e+300'],
  [withHeader([], new Uint8Array()), "header: "],
  [bytesAt(0, 2, 4, { __metadata__: { epoch: 3 } }), "header.__metadata__.epoch"],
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

test("any name reads back, as a tensor's or in the metadata, but the format's own", async () => {
  const names = ["__proto__", "constructor", "toString", "shape", "7", "", 'a"b\n'];
  const each = (make) => Object.fromEntries(names.map((name, i) => [name, make(i)]));
  const read = await readSafetensors(await encodeSafetensors(each(tensor), each(String)));
  expect(Object.entries(read.metadata)).toEqual(Object.entries(each(String)));
  for (const [i, name] of names.entries()) expect(await read.tensors[name].item()).toBe(i);
  await expect(encodeSafetensors({ __metadata__: tensor(1) })).rejects.toThrow("for itself");
  const doubles = { shape: [1], values: Float64Array.of(1) };
  await expect(encodeSafetensors({ doubles })).rejects.toThrow("doubles is no tensor");
});

test("a large counter is kept exactly, and the weights beside it load", async () => {
  const counter = (value) => ({ shape: [], values: BigInt64Array.of(value) });
  const [even, odd] = [counter(20_000_000n), counter(20_000_001n)];
  const bytes = await encodeSafetensors({ weight: tensor(2), even, odd });
  const { tensors, wholeNumbers } = await readSafetensors(bytes);
  expect(await Promise.all(Object.values(tensors).map((x) => x.item()))).toEqual([2, 2e7]);
  expect(wholeNumbers).toEqual({ odd });
  const stored = await openSafetensors(bytes);
  await expect(stored.tensors.odd.data()).rejects.toThrow("cannot hold the whole number 20000001");
});
