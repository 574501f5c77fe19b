/** Zip archives, pickles and tensors, whole and damaged. */
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { unpickle } from "../../engine/formats/pickle.ts";
import {
  encodeTorch,
  FormatError,
  loadTorch,
  PickledObject,
  readTorch,
  tensor,
} from "../../engine/mod.ts";
import { ROOT, tempFolder } from "../support/mod.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const int = (value) => `J${Buffer.from(Int32Array.of(value).buffer).toString("latin1")}`;
const tuple = (values) => `(${values.map(int).join("")}t`;
const text = (value) => `X${int(value.length).slice(1)}${value}`;

function tensorPickle({ type = "Float", key = "0", offset = 0, shape, strides }) {
  const storage = `(${text("storage")}ctorch\n${type}Storage\n${text(key)}${text("cuda:3")}K\x00tQ`;
  return `ctorch._utils\n_rebuild_tensor_v2\n(${storage}${int(offset)}${tuple(shape)}${tuple(strides)}\x89}tR`;
}

function archive(pickle, storage, level = 0) {
  return zipSync(
    {
      "any name/data.pkl": latin1(`\x80\x02${pickle}.`),
      "any name/data/0": new Uint8Array(storage.buffer),
    },
    { level },
  );
}

async function readTensor(bytes) {
  const stored = await readTorch(bytes);
  if (stored?.data) return [...(await stored.data())];
}

const SIX = Float32Array.of(0, 1, 2, 3, 4, 5);

test.each([
  [{ shape: [3, 2], strides: [1, 3] }, [0, 3, 1, 4, 2, 5]],
  [{ offset: 2, shape: [2, 2], strides: [2, 1] }, [2, 3, 4, 5]],
  [{ offset: 1, shape: [2, 3], strides: [0, 2] }, [1, 3, 5, 1, 3, 5]],
  [{ offset: 5, shape: [], strides: [] }, [5]],
  [{ shape: [0, 3], strides: [3, 1] }, []],
])("offsets and strides are honoured: %j", async (view, values) => {
  expect(await readTensor(archive(tensorPickle(view), SIX))).toEqual(values);
});

test.each([
  ["BFloat16", Uint16Array.of(0, 0x3fc0, 0xc2f7), [1.5, -123.5]],
  ["Half", Uint16Array.of(0, 0x3e00, 0x8001), [1.5, -(2 ** -24)]],
  ["Long", BigInt64Array.of(0n, -7n, 12096n), [-7, 12096]],
  ["Double", Float64Array.of(0, 0.25, -3), [0.25, -3]],
  ["Bool", Uint8Array.of(0, 1, 0), [1, 0]],
])("a %s tensor becomes float32", async (type, storage, values) => {
  const pickle = tensorPickle({ type, offset: 1, shape: [2], strides: [1] });
  expect(await readTensor(archive(pickle, storage))).toEqual(values);
});

test("a parameter is read, and so is a parameter or tensor that carries an attribute", async () => {
  const plain = tensorPickle({ shape: [6], strides: [1] });
  const attribute = `}${text("tag")}K\x01s`;
  for (const pickle of [
    `ctorch._utils\n_rebuild_parameter\n(${plain}\x88}tR`,
    `ctorch._utils\n_rebuild_parameter_with_state\n(${plain}\x88}${attribute}tR`,
    `ctorch._tensor\n_rebuild_from_type_v2\n(${plain.replace("v2\n", "v2\nctorch\nTensor\n").slice(0, -1)}${attribute}tR`,
  ]) {
    expect(await readTensor(archive(pickle, SIX))).toEqual([...SIX]);
  }
});

test("what is saved comes back", async () => {
  const ids = { shape: [2], values: BigInt64Array.of(-1n, 7n) };
  const scalars = [null, true, -3, 0.1, 2 ** 40, 2n ** 63n, -(2n ** 71n) - 1n, "\ufeffnaïve"];
  const saved = await readTorch(
    await encodeTorch({ scalars, ids, x: tensor(SIX, [2, 3]).transpose() }),
  );
  expect(saved.get("scalars")).toEqual(scalars);
  expect([...(await saved.get("ids").data())]).toEqual([-1, 7]);
  expect([saved.get("x").shape, ...(await saved.get("x").data())]).toEqual([
    [3, 2],
    0,
    3,
    1,
    4,
    2,
    5,
  ]);
  for (const bad of [undefined, new Set(), 2n ** 3000n, SIX, { shape: [5], values: SIX }]) {
    await expect(encodeTorch({ bad })).rejects.toThrow("encodeTorch: ");
  }
});

test("a dict may have any key, and a Map keeps its numbers as numbers", async () => {
  const odd = JSON.parse('{ "__proto__": 1, "constructor": 2 }');
  const bytes = await encodeTorch({ odd, state: new Map([[0, "first"]]) });
  expect((await readTorch(bytes)).get("state").get(0)).toBe("first");
  expect(Object.entries((await loadTorch(bytes)).odd)).toEqual(Object.entries(odd));
  const twins = await encodeTorch(new Map([1, "1"].map((key) => [key, null])));
  await expect(loadTorch(twins)).rejects.toThrow('two keys are both "1"');
});

/** PyTorch wrote it; see fixtures/unusual-tensors.py. */
const loadUnusual = (only) =>
  loadTorch(Bun.file(join(ROOT, "fixtures/unusual-tensors.pt")), { only });

test("what float32 can hold is right, and other whole numbers stay exact", async () => {
  const { readable } = await loadUnusual((key) => key.startsWith("readable."));
  const { negated, even, column, doubles, arguments: parsed, ...exact } = readable;
  expect(await Promise.all([negated, even, column, doubles].map((x) => x.tolist()))).toEqual([
    [-2, 4],
    20_000_000,
    [1, 2],
    [0.5, -Infinity],
  ]);
  expect(exact).toEqual({
    odd: 20_000_001,
    seed: 2n ** 62n + 1n,
    hashes: { shape: [2], values: BigInt64Array.of(1n, 2n ** 40n + 1n) },
    integer: 2n ** 64n + 1n,
    milestones: { 30: 1 },
    nothing: {},
  });
  expect([parsed.name, parsed.state.get("lr")]).toEqual(["argparse.Namespace", 0.5]);
});

test.each(["huge", "sparse", "compressed", "complex", "quantised", "meta"])(
  "a %s tensor is refused by its key",
  (name) =>
    expect(loadUnusual((key) => key === `refused.${name}`)).rejects.toThrow(
      `cannot load "refused.${name}": `,
    ),
);

/** Rewrites an archive so that every size and offset is in a ZIP64 field. */
function asZip64(bytes) {
  const zip = Buffer.from(bytes);
  const wide = (...values) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
  const start = zip.readUInt32LE(zip.length - 6);
  const entries = [];
  for (let at = start; at < zip.length - 22; at += 46 + zip.readUInt16LE(at + 28)) {
    const header = Buffer.from(zip.subarray(at, at + 46 + zip.readUInt16LE(at + 28)));
    const values = wide(...[24, 20, 42].map((field) => header.readUInt32LE(field)));
    header.fill(0xff, 20, 28).fill(0xff, 42, 46).writeUInt16LE(28, 30);
    entries.push(header, latin1("\x01\x00\x18\x00"), values);
  }
  const directory = Buffer.concat(entries);
  const end64 = [
    latin1("PK\x06\x06"),
    wide(44),
    Buffer.alloc(12),
    wide(2, 2, directory.length, start),
  ];
  const locator = [
    latin1("PK\x06\x07\0\0\0\0"),
    wide(start + directory.length),
    latin1("\x01\0\0\0"),
  ];
  const end = Buffer.from(zip.subarray(-22)).fill(0xff, 8, 20);
  return Buffer.concat([zip.subarray(0, start), directory, ...end64, ...locator, end]);
}

const WHOLE = archive(tensorPickle({ shape: [6], strides: [1] }), SIX);

test("ZIP64 is read", async () => {
  expect(await readTensor(asZip64(WHOLE))).toEqual([...SIX]);
});

test("each kind of bad archive is refused with its cause", async () => {
  const flipped = Buffer.from(WHOLE);
  flipped[flipped.indexOf(Buffer.from(SIX.buffer)) + 9] ^= 1;
  const oversized = Buffer.from(WHOLE);
  oversized.writeUInt32LE(1 << 30, oversized.lastIndexOf("PK\x01\x02") + 24);
  const view = (changes) => archive(tensorPickle({ shape: [6], strides: [1], ...changes }), SIX);
  for (const [bytes, cause] of [
    [new Uint8Array(), "not a zip archive"],
    [latin1("\x80\x02\x8a\x0al\xfc\x9cF"), "not a zip archive"],
    [WHOLE.slice(0, -30), "truncated"],
    [flipped, "CRC32"],
    [oversized, "damaged"],
    [zipSync({ "readme.txt": latin1("hello") }), "no data.pkl"],
    [archive("N", SIX, 6), "compressed"],
    [view({ offset: 1 }), "points outside its storage"],
    [view({ strides: [-1] }), "malformed"],
    [view({ shape: [1 << 30, 1 << 30], strides: [0, 0] }), "has over"],
    [view({ key: "1" }), "missing from the archive"],
    [view({ type: "ComplexFloat" }), "unsupported type torch.ComplexFloatStorage"],
  ]) {
    await expect(readTensor(bytes)).rejects.toThrow(cause);
    await expect(readTensor(bytes)).rejects.toThrow(FormatError);
  }
});

test("what a pickle names is recorded and not run", () => {
  const path = join(tempFolder(), "made");
  const made = unpickle(latin1(`\x80\x02cos\nmkdir\n${text(path)}\x85R}b.`));
  expect(made).toBeInstanceOf(PickledObject);
  expect([made.name, made.args]).toEqual(["os.mkdir", [path]]);
  expect(existsSync(path)).toBe(false);
});

test("pickles hold big and negative numbers, cycles and any key", () => {
  expect(unpickle(latin1("(\x8a\x05\0\0\0\0\x01\x8a\x02\x00\xff\x8a\x00t."))).toEqual([
    2 ** 32,
    -256,
    0,
  ]);
  const dict = unpickle(latin1(`}q\x00${text("__proto__")}h\x00s.`));
  expect(dict.get("__proto__")).toBe(dict);
});

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
function damaged(bytes, changes) {
  const copy = Buffer.from(bytes);
  for (const [place, value] of changes) copy[place % copy.length] = value;
  return copy;
}

/** The tensor's values, or undefined if it is refused. Any other error fails the test. */
const unlessRefused = (bytes) =>
  readTensor(bytes).catch((error) => {
    if (!(error instanceof FormatError)) throw error;
  });

test("a damaged archive is refused or, if the damage is idle, reads the same", () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(WHOLE, asZip64(WHOLE)),
      edits,
      fc.nat(),
      async (bytes, changes, cut) => {
        expect((await unlessRefused(damaged(bytes, changes))) ?? [...SIX]).toEqual([...SIX]);
        expect(await unlessRefused(bytes.subarray(0, cut % bytes.length))).toBeUndefined();
      },
    ),
    { seed: 5, numRuns: 1500 },
  ));

test("a damaged pickle in a sound archive is refused or read, and never crashes the reader", () => {
  const pickle = latin1(tensorPickle({ shape: [3, 2], strides: [1, 3] }));
  return fc.assert(
    fc.asyncProperty(edits, fc.nat(), async (changes, cut) => {
      const values = await unlessRefused(archive(damaged(pickle, changes).toString("latin1"), SIX));
      expect((values ?? []).every(Number.isFinite)).toBe(true);
      expect(() => unpickle(pickle.subarray(0, cut % pickle.length))).toThrow(FormatError);
    }),
    { seed: 5, numRuns: 500 },
  );
});
