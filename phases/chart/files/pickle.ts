/**
 * Reads a Python pickle as plain data. Where Python would import a name and call it, this records the
 * name and the arguments, so nothing that a file names is ever run. Opcodes are those of `pickletools`.
 */

import { InputError } from "../../run/errors.ts";

/** What calling a named class or function would have made. Its entries are those of a dict. */
export class Inert extends Map<unknown, unknown> {
  /** What BUILD would have set. */
  state: unknown;
  readonly items: unknown[] = [];

  constructor(
    /** As in `collections.OrderedDict`. */
    readonly name: string,
    readonly args: unknown[] = [],
  ) {
    super();
  }
}

/** The name of a reference to something outside the pickle, such as a tensor's storage. */
export const PERSISTENT_ID = "persistent id";

const STOP = 0x2e;

/** Lists and tuples become arrays, dicts `Map`s, and None null. */
export function unpickle(bytes: Buffer): unknown {
  const machine = new Machine(bytes);
  for (let code = machine.uint(1); code !== STOP; code = machine.uint(1)) {
    const operation = OPERATIONS[code] ?? machine.fail(`the opcode 0x${code.toString(16)} is unsupported`);
    operation(machine);
  }
  return machine.pop();
}

/** It only ever moves forward, so it ends within as many steps as there are bytes. */
class Machine {
  readonly memo = new Map<number, unknown>();
  private at = 0;
  private stack: unknown[] = [];
  private readonly marked: unknown[][] = [];

  constructor(private readonly bytes: Buffer) {}

  fail(cause: string): never {
    throw new InputError(`its pickle cannot be read at byte ${this.at}: ${cause}`);
  }

  take(length: number): Buffer {
    if (length > this.bytes.length - this.at) this.fail("it ends too soon");
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  uint(width: 1 | 2 | 4): number {
    return this.take(width).readUIntLE(0, width);
  }

  line(): string {
    const end = this.bytes.indexOf("\n", this.at);
    return this.take(end < 0 ? Infinity : end + 1 - this.at).toString().trimEnd();
  }

  push(value: unknown): void {
    this.stack.push(value);
  }

  top(): unknown {
    return this.stack.length > 0 ? this.stack.at(-1) : this.fail("a value is missing");
  }

  pop(): unknown {
    return this.popMany(1)[0];
  }

  popMany(count: number): unknown[] {
    return this.stack.length >= count ? this.stack.splice(-count) : this.fail("a value is missing");
  }

  mark(): void {
    this.marked.push(this.stack);
    this.stack = [];
  }

  popToMark(): unknown[] {
    const values = this.stack;
    this.stack = this.marked.pop() ?? this.fail("a mark is missing");
    return values;
  }

  recall(key: number): void {
    this.push(this.memo.has(key) ? this.memo.get(key) : this.fail(`nothing was stored as ${key}`));
  }

  call([callee, args]: unknown[]): void {
    if (!(callee instanceof Inert && Array.isArray(args))) this.fail("a call is malformed");
    this.push(new Inert(callee.name, args));
  }

  append(values: unknown[]): void {
    const top = this.top();
    const list = top instanceof Inert ? top.items : top;
    if (!Array.isArray(list)) this.fail("items are added to what is not a list");
    for (const value of values) list.push(value);
  }

  setItems(pairs: unknown[]): void {
    const dict = this.top();
    if (!(dict instanceof Map) || pairs.length % 2 !== 0) this.fail("a dict is malformed");
    for (let i = 0; i < pairs.length; i += 2) dict.set(pairs[i], pairs[i + 1]);
  }

  build(state: unknown): void {
    const object = this.top();
    if (!(object instanceof Inert)) this.fail("a state is given to what is not an object");
    object.state = state;
  }
}

/** Little-endian two's complement, rounded to a float64. */
function long(bytes: Buffer): number {
  if (bytes.length === 0) return 0;
  return bytes.subarray(0, -1).reduceRight((high, low) => high * 256 + low, bytes.readInt8(bytes.length - 1));
}

function stackGlobal(m: Machine): void {
  const parts = m.popMany(2);
  if (parts.some((part) => typeof part !== "string")) m.fail("a name is malformed");
  m.push(new Inert(parts.join(".")));
}

/** All that Python 3 writes with protocols 2 to 4, for data under 4 GB. */
const OPERATIONS: Record<number, ((m: Machine) => unknown) | undefined> = {
  /* PROTO */ 0x80: (m) => m.take(1),
  /* FRAME */ 0x95: (m) => m.take(8),
  /* MARK */ 0x28: (m) => m.mark(),
  /* POP */ 0x30: (m) => m.pop(),
  /* POP_MARK */ 0x31: (m) => m.popToMark(),

  /* NONE */ 0x4e: (m) => m.push(null),
  /* NEWTRUE */ 0x88: (m) => m.push(true),
  /* NEWFALSE */ 0x89: (m) => m.push(false),
  /* BININT1 */ 0x4b: (m) => m.push(m.uint(1)),
  /* BININT2 */ 0x4d: (m) => m.push(m.uint(2)),
  /* BININT */ 0x4a: (m) => m.push(m.take(4).readInt32LE()),
  /* LONG1 */ 0x8a: (m) => m.push(long(m.take(m.uint(1)))),
  /* LONG4 */ 0x8b: (m) => m.push(long(m.take(m.uint(4)))),
  /* BINFLOAT */ 0x47: (m) => m.push(m.take(8).readDoubleBE()),
  /* SHORT_BINUNICODE */ 0x8c: (m) => m.push(m.take(m.uint(1)).toString()),
  /* BINUNICODE */ 0x58: (m) => m.push(m.take(m.uint(4)).toString()),
  /* SHORT_BINBYTES */ 0x43: (m) => m.push(m.take(m.uint(1))),
  /* BINBYTES */ 0x42: (m) => m.push(m.take(m.uint(4))),

  /* EMPTY_TUPLE */ 0x29: (m) => m.push([]),
  /* TUPLE1 */ 0x85: (m) => m.push(m.popMany(1)),
  /* TUPLE2 */ 0x86: (m) => m.push(m.popMany(2)),
  /* TUPLE3 */ 0x87: (m) => m.push(m.popMany(3)),
  /* TUPLE */ 0x74: (m) => m.push(m.popToMark()),
  /* EMPTY_LIST */ 0x5d: (m) => m.push([]),
  /* APPEND */ 0x61: (m) => m.append(m.popMany(1)),
  /* APPENDS */ 0x65: (m) => m.append(m.popToMark()),
  /* EMPTY_SET */ 0x8f: (m) => m.push([]),
  /* ADDITEMS */ 0x90: (m) => m.append(m.popToMark()),
  /* FROZENSET */ 0x91: (m) => m.push(m.popToMark()),
  /* EMPTY_DICT */ 0x7d: (m) => m.push(new Map()),
  /* SETITEM */ 0x73: (m) => m.setItems(m.popMany(2)),
  /* SETITEMS */ 0x75: (m) => m.setItems(m.popToMark()),

  /* BINPUT */ 0x71: (m) => m.memo.set(m.uint(1), m.top()),
  /* LONG_BINPUT */ 0x72: (m) => m.memo.set(m.uint(4), m.top()),
  /* MEMOIZE */ 0x94: (m) => m.memo.set(m.memo.size, m.top()),
  /* BINGET */ 0x68: (m) => m.recall(m.uint(1)),
  /* LONG_BINGET */ 0x6a: (m) => m.recall(m.uint(4)),

  /* GLOBAL */ 0x63: (m) => m.push(new Inert(`${m.line()}.${m.line()}`)),
  /* STACK_GLOBAL */ 0x93: stackGlobal,
  /* REDUCE */ 0x52: (m) => m.call(m.popMany(2)),
  /* NEWOBJ */ 0x81: (m) => m.call(m.popMany(2)),
  /* NEWOBJ_EX */ 0x92: (m) => m.call(m.popMany(3)),
  /* BUILD */ 0x62: (m) => m.build(m.pop()),
  /* BINPERSID */ 0x51: (m) => m.push(new Inert(PERSISTENT_ID, m.popMany(1))),
};
