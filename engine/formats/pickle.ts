/**
 * Reads a Python pickle as plain data. Where Python would import a name and call it, this records the
 * name and the arguments, so nothing that a file names is ever run. Opcodes are those of `pickletools`.
 */

import { FormatError } from "./elements.ts";

/** A Python object in a file: the name and arguments that would have made it, and a dict's entries. */
export class PickledObject extends Map<unknown, unknown> {
  /** What `__setstate__` would have been given. */
  state: unknown;
  /** What would have been appended to it. */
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

const [STOP, NEWLINE] = [0x2e, 0x0a];
const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Stands in for a call of the class or function `name`. */
type Call = (name: string, args: unknown[]) => unknown;

/** Lists and tuples become arrays, dicts `Map`s, and None null. `memo` gets what it numbers. */
export function unpickle(
  bytes: Uint8Array,
  call: Call = (name, args) => new PickledObject(name, args),
  memo = new Map<number, unknown>(),
): unknown {
  const machine = new Machine(bytes, call, memo);
  for (let code = machine.uint(1); code !== STOP; code = machine.uint(1)) {
    const operation =
      OPERATIONS[code] ?? machine.fail(`the opcode 0x${code.toString(16)} is unsupported`);
    operation(machine);
  }
  return machine.pop();
}

/** It only ever moves forward, so it ends within as many steps as there are bytes. */
class Machine {
  private at = 0;
  private stack: unknown[] = [];
  private readonly marked: unknown[][] = [];

  constructor(
    private readonly bytes: Uint8Array,
    private readonly standIn: Call,
    readonly memo: Map<number, unknown>,
  ) {}

  fail(cause: string): never {
    throw new FormatError(`its pickle cannot be read at byte ${this.at}: ${cause}`);
  }

  take(length: number): Uint8Array {
    if (length > this.bytes.length - this.at) this.fail("it ends too soon");
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  uint(width: 1 | 2 | 4 | 8): number {
    return littleEndian(this.take(width));
  }

  text(length: number): string {
    return UTF8.decode(this.take(length));
  }

  line(): string {
    const end = this.bytes.indexOf(NEWLINE, this.at);
    return this.text(end < 0 ? Infinity : end + 1 - this.at).trimEnd();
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
    if (!(callee instanceof PickledObject && Array.isArray(args))) this.fail("a call is malformed");
    this.push(this.standIn(callee.name, args));
  }

  append(values: unknown[]): void {
    const top = this.top();
    const list = top instanceof PickledObject ? top.items : top;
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
    if (!(object instanceof PickledObject)) this.fail("a state is given to what is not an object");
    object.state = state;
  }
}

const littleEndian = (bytes: Uint8Array): number =>
  bytes.reduceRight((high, low) => high * 256 + low, 0);

/** In two's complement. It is a bigint only where a number would be rounded. */
function long(bytes: Uint8Array): number | bigint {
  const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).reverse();
  const value = BigInt.asIntN(8 * bytes.length, BigInt(`0x0${digits.join("")}`));
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function stackGlobal(m: Machine): void {
  const parts = m.popMany(2);
  if (parts.some((part) => typeof part !== "string")) m.fail("a name is malformed");
  m.push(new PickledObject(parts.join(".")));
}

/** All that Python 3 writes with protocols 2 to 5, for data under 4 GB. */
const OPERATIONS: Record<number, ((m: Machine) => unknown) | undefined> = {
  /* PROTO */ 128: (m) => m.take(1),
  /* FRAME */ 149: (m) => m.take(8),
  /* MARK */ 40: (m) => m.mark(),
  /* POP */ 48: (m) => m.pop(),
  /* POP_MARK */ 49: (m) => m.popToMark(),

  /* NONE */ 78: (m) => m.push(null),
  /* NEWTRUE */ 136: (m) => m.push(true),
  /* NEWFALSE */ 137: (m) => m.push(false),
  /* BININT1 */ 75: (m) => m.push(m.uint(1)),
  /* BININT2 */ 77: (m) => m.push(m.uint(2)),
  /* BININT */ 74: (m) => m.push(long(m.take(4))),
  /* LONG1 */ 138: (m) => m.push(long(m.take(m.uint(1)))),
  /* LONG4 */ 139: (m) => m.push(long(m.take(m.uint(4)))),
  /* BINFLOAT */ 71: (m) => m.push(new DataView(new Uint8Array(m.take(8)).buffer).getFloat64(0)),
  /* SHORT_BINUNICODE */ 140: (m) => m.push(m.text(m.uint(1))),
  /* BINUNICODE */ 88: (m) => m.push(m.text(m.uint(4))),
  /* SHORT_BINBYTES */ 67: (m) => m.push(m.take(m.uint(1))),
  /* BYTEARRAY8 */ 150: (m) => m.push(m.take(m.uint(8))),
  /* BINBYTES */ 66: (m) => m.push(m.take(m.uint(4))),

  /* EMPTY_TUPLE */ 41: (m) => m.push([]),
  /* TUPLE1 */ 133: (m) => m.push(m.popMany(1)),
  /* TUPLE2 */ 134: (m) => m.push(m.popMany(2)),
  /* TUPLE3 */ 135: (m) => m.push(m.popMany(3)),
  /* TUPLE */ 116: (m) => m.push(m.popToMark()),
  /* EMPTY_LIST */ 93: (m) => m.push([]),
  /* APPEND */ 97: (m) => m.append(m.popMany(1)),
  /* APPENDS */ 101: (m) => m.append(m.popToMark()),
  /* EMPTY_SET */ 143: (m) => m.push([]),
  /* ADDITEMS */ 144: (m) => m.append(m.popToMark()),
  /* FROZENSET */ 145: (m) => m.push(m.popToMark()),
  /* EMPTY_DICT */ 125: (m) => m.push(new Map()),
  /* SETITEM */ 115: (m) => m.setItems(m.popMany(2)),
  /* SETITEMS */ 117: (m) => m.setItems(m.popToMark()),

  /* BINPUT */ 113: (m) => m.memo.set(m.uint(1), m.top()),
  /* LONG_BINPUT */ 114: (m) => m.memo.set(m.uint(4), m.top()),
  /* MEMOIZE */ 148: (m) => m.memo.set(m.memo.size, m.top()),
  /* BINGET */ 104: (m) => m.recall(m.uint(1)),
  /* LONG_BINGET */ 106: (m) => m.recall(m.uint(4)),

  /* GLOBAL */ 99: (m) => m.push(new PickledObject(`${m.line()}.${m.line()}`)),
  /* STACK_GLOBAL */ 147: stackGlobal,
  /* REDUCE */ 82: (m) => m.call(m.popMany(2)),
  /* NEWOBJ */ 129: (m) => m.call(m.popMany(2)),
  /* NEWOBJ_EX */ 146: (m) => m.call(m.popMany(3)),
  /* BUILD */ 98: (m) => m.build(m.pop()),
  /* BINPERSID */ 81: (m) => m.push(new PickledObject(PERSISTENT_ID, m.popMany(1))),
};
