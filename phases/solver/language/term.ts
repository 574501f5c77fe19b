/**
 * The typed language in which rules say which, how far, which way and in what colour. A term has one
 * value for each item of a subject: for each object of a scene, or for each cell of a grid. Every
 * value is a whole number, so terms are quick to work out, to compare and to look up.
 */
import { DIRECTIONS } from "../steps.ts";
import { NONE, named } from "../tools.ts";
import { COLOR_NAMES, colorName, listed, ordinal } from "../words.ts";

/** A row's name, or the name of a row that has holes and then a term for each hole. */
export type Term = string | readonly Term[];

/** A value for each item, or NONE where the term does not apply. */
export type Values = Int32Array;

const membersOf = (set: number, names: readonly string[]) =>
  listed(names.filter((_, i) => (set >> i) & 1));

/** The types that a rule can test, each with the way in which a value is told. */
const TESTED = {
  number: String,
  /** A place in an order, from 0. */
  rank: ordinal,
  colour: colorName,
  /** 1 for yes, and 0 for no. */
  fact: (value: number) => (value ? "yes" : "no"),
  /** A hash. A program keeps a picture of each that it names, which takes this mark's place. */
  shape: (hash: number) => `⟨${hash}⟩`,
  /** A set of colours, as bits. */
  colours: (set: number) => membersOf(set, COLOR_NAMES),
  /** Anything else that is only equal or unequal. Its row says how it is told. */
  label: String,
  /** A set of directions, as bits in the order of `DIRECTIONS`. */
  direction: (set: number) => membersOf(set, Object.keys(DIRECTIONS)),
};

/** What a value stands for. An object is its index, and the last four are codes for actions. */
export type Type = keyof typeof TESTED | "object" | "vector" | "turn" | "group" | "reaction";

/**
 * A hole takes a term of one type. "any" takes every type that a rule can test, and "length" takes a
 * number, at a higher price unless it is a constant.
 */
export type Hole = Type | "any" | "length";

/** Whether a rule can compare values of this type with a constant. */
export const isTested = (type: Type): boolean => type in TESTED;

/** A primitive. Its name is its meaning in words, with a hole such as `{number}` for each argument. */
export interface Row<Subject> {
  /** "same" is the type of its first argument. */
  readonly type: Type | "same";
  /** A guess at what naming it should cost. The guide corrects it. */
  readonly bits: number;
  run(subject: Subject, ...args: Values[]): Values;
  /** The work for each item, if that is well above `USUAL_WORK`. */
  readonly work?: number;
  /** Set if it says nothing new of an argument that is the same for every item. */
  readonly needsVariety?: boolean;
  /** Tells a value, where the type does not say how. */
  show?(value: number): string;
  /** Better words than the name with its holes filled. */
  words?(...args: string[]): string;
  /** Set if its arguments are terms of another language, about something that the subject has. */
  readonly within?: Within<Subject>;
}

/** Another language, and how to get its subject. */
export interface Within<Subject> {
  readonly language: Language<unknown>;
  of(subject: Subject): unknown;
}

/** The types of a row's holes. */
export const holesOf = (name: string): Hole[] =>
  [...name.matchAll(/\{(\w+)\}/g)].map(([, type]) => type as Hole);

/** A term's row, and its arguments. */
export const partsOf = (term: Term): readonly [string, ...Term[]] =>
  (typeof term === "string" ? [term] : term) as [string, ...Term[]];

/** A row's name with words in its holes. Words that could run on into the rest are bracketed. */
export function filledIn(name: string, args: readonly string[]): string {
  const rest = args.values();
  return name.replace(/\{\w+\}/g, () => {
    const words = rest.next().value as string;
    return /,|whether/.test(words) ? `(${words})` : words;
  });
}

/** Words about "it", said of something else. */
export function saidOf(words: string, other: string): string {
  const [, noun] = /^its ([\w-]+( colour| side)?)$/.exec(words) ?? [];
  return noun ? `the ${noun} of ${other}` : `${words} (where “it” is ${other})`;
}

/** A table of rows, and what terms made from them mean. */
export class Language<Subject> {
  readonly rows: Record<string, Row<Subject>>;

  constructor(...tables: Record<string, Row<Subject>>[]) {
    this.rows = Object.assign({}, ...tables);
  }

  evaluate(term: Term, subject: Subject): Values {
    const [name, ...args] = partsOf(term);
    const { run, within } = named(this.rows, name);
    const valuesOf = (arg: Term) =>
      within ? within.language.evaluate(arg, within.of(subject)) : this.evaluate(arg, subject);
    return run(subject, ...args.map(valuesOf));
  }

  describe(term: Term): string {
    const [name, ...args] = partsOf(term);
    const { words, within } = named(this.rows, name);
    const told = args.map((arg) => (within?.language ?? this).describe(arg));
    return words ? words(...told) : filledIn(name, told);
  }

  /** The row that gives a term its type. */
  #source(term: Term): Pick<Row<Subject>, "type" | "show"> {
    const [name, first] = partsOf(term);
    const row = named(this.rows, name);
    return row.type === "same" ? (row.within?.language ?? this).#source(first) : row;
  }

  typeOf(term: Term): Type {
    return this.#source(term).type as Type;
  }

  /** One of a term's values, in words. */
  show(term: Term, value: number): string {
    const { type, show } = this.#source(term);
    if (show) return show(value);
    return value === NONE ? "none" : TESTED[type as keyof typeof TESTED](value);
  }
}

/** A row that works on each item's values alone. Where an argument is NONE, so is the result. */
export function pointwise(type: Type, bits: number, compute: (a: number, b: number) => number) {
  function run(_: unknown, a: Values, b = a): Values {
    const result = new Int32Array(a.length);
    for (let i = 0; i < a.length; i++)
      result[i] = a[i] === NONE || b[i] === NONE ? NONE : compute(a[i], b[i]);
    return result;
  }
  return { type, bits, needsVariety: true, run };
}

/** Rows about numbers that suit cells and objects alike. */
export const NUMBER_FACTS: Record<string, Row<unknown>> = {
  "whether {number} is odd": pointwise("fact", 3, (n) => n % 2),
  "the remainder of {number} divided by 3": pointwise("number", 4, (n) => n % 3),
};
