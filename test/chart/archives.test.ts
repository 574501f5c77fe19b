/** Zip archives, pickles and tensors, whole and damaged. */
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { Inert, unpickle } from "../../phases/chart/files/pickle.ts";
import { findScenes } from "../../phases/chart/files/scenes.ts";
import { TorchArchive } from "../../phases/chart/files/torch-load.ts";
import { InputError } from "../../phases/run/mod.ts";
import { tempFolder } from "../support/mod.ts";
import { CODEBOOK, floorScene, SEEDED, tokenized, write } from "./helpers.ts";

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

function readTensor(bytes) {
  using opened = new TorchArchive(write("t.pt", bytes));
  return [...opened.tensor(opened.root, "t").read()];
}

const SIX = Float32Array.of(0, 1, 2, 3, 4, 5);
const viewOfSix = (view) => readTensor(archive(tensorPickle(view), SIX));

test("offsets and strides are honoured", () => {
  expect(viewOfSix({ shape: [3, 2], strides: [1, 3] })).toEqual([0, 3, 1, 4, 2, 5]);
  expect(viewOfSix({ offset: 2, shape: [2, 2], strides: [2, 1] })).toEqual([2, 3, 4, 5]);
  expect(viewOfSix({ offset: 1, shape: [2, 3], strides: [0, 2] })).toEqual([1, 3, 5, 1, 3, 5]);
  expect(viewOfSix({ offset: 5, shape: [], strides: [] })).toEqual([5]);
  expect(viewOfSix({ shape: [0, 3], strides: [3, 1] })).toEqual([]);
});

test("narrow and wide number types become float32", () => {
  const read = (type, storage) =>
    readTensor(archive(tensorPickle({ type, offset: 1, shape: [2], strides: [1] }), storage));
  expect(read("BFloat16", Uint16Array.of(0, 0x3fc0, 0xc2f7))).toEqual([1.5, -123.5]);
  expect(read("Half", Uint16Array.of(0, 0x3e00, 0x8001))).toEqual([1.5, -(2 ** -24)]);
  expect(read("Long", BigInt64Array.of(0n, -7n, 12096n))).toEqual([-7, 12096]);
  expect(read("Double", Float64Array.of(0, 0.25, -3))).toEqual([0.25, -3]);
});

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

test("ZIP64 is read", () => {
  expect(readTensor(asZip64(WHOLE))).toEqual([...SIX]);
});

test("each kind of bad archive is refused with its cause", () => {
  const flipped = Buffer.from(WHOLE);
  flipped[flipped.indexOf(Buffer.from(SIX.buffer)) + 9] ^= 1;
  const oversized = Buffer.from(WHOLE);
  oversized.writeUInt32LE(1 << 30, oversized.lastIndexOf("PK\x01\x02") + 24);
  const view = (changes) => archive(tensorPickle({ shape: [6], strides: [1], ...changes }), SIX);
  for (const [bytes, cause] of [
    [new Uint8Array(), "not a zip archive"],
    [latin1("\x80\x02\x8a\x0al\xfc\x9cF"), "not a zip archive"],
    [WHOLE.slice(0, -30), "truncated"],
    [flipped, "checksum"],
    [oversized, "outside the file"],
    [zipSync({ "readme.txt": latin1("hello") }), "no data.pkl"],
    [archive("N", SIX, 6), "compressed"],
    [view({ offset: 1 }), "points outside its storage"],
    [view({ strides: [-1] }), "malformed"],
    [view({ shape: [1 << 30, 1 << 30], strides: [0, 0] }), "has over"],
    [view({ key: "1" }), "missing from the archive"],
    [view({ type: "ComplexFloat" }), "unsupported type torch.ComplexFloatStorage"],
  ]) {
    expect(() => readTensor(bytes)).toThrow(cause);
    expect(() => readTensor(bytes)).toThrow(InputError);
  }
});

test("what a pickle names is recorded and not run", () => {
  const path = join(tempFolder(), "made");
  const made = unpickle(latin1(`\x80\x02cos\nmkdir\n${text(path)}\x85R}b.`));
  expect(made).toBeInstanceOf(Inert);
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

/** What `read` gives, or undefined if it refuses. Any other error fails the test. */
function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}

test("a damaged archive is refused or, if the damage is idle, reads the same", () => {
  const whole = tokenized(floorScene([2, 2]).columns.flat());
  const folder = tempFolder();
  const digest = (bytes) => findScenes(write("s.pt", bytes, folder), CODEBOOK)[0].digest;
  const expected = digest(whole);
  return fc.assert(
    fc.property(fc.constantFrom(whole, asZip64(whole)), edits, fc.nat(), (bytes, changes, cut) => {
      expect(unlessRefused(() => digest(damaged(bytes, changes))) ?? expected).toBe(expected);
      expect(() => digest(bytes.subarray(0, cut % bytes.length))).toThrow(InputError);
    }),
    { ...SEEDED, numRuns: 1500 },
  );
});

test("a damaged pickle in a sound archive is refused or read, and never crashes the reader", () => {
  const pickle = latin1(tensorPickle({ shape: [3, 2], strides: [1, 3] }));
  return fc.assert(
    fc.property(edits, fc.nat(), (changes, cut) => {
      const values = unlessRefused(() =>
        readTensor(archive(damaged(pickle, changes).toString("latin1"), SIX)),
      );
      expect((values ?? []).every(Number.isFinite)).toBe(true);
      expect(() => unpickle(pickle.subarray(0, cut % pickle.length))).toThrow(InputError);
    }),
    { ...SEEDED, numRuns: 500 },
  );
});
