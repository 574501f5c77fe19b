/** Kaggle's submission: for each task's id, two attempts at each of its test inputs. */
import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { type Grid, gridToRows } from "../arc/mod.ts";
import { InputError, messageOf, writeWhole } from "../run/mod.ts";
import type { Refused } from "./tasks.ts";

export type Rows = number[][];
export type Submission = Record<string, Record<"attempt_1" | "attempt_2", Rows>[]>;

/** The first two of a query's answers, or the only one twice. */
export const attemptsOf = <Answer>([first, second = first]: readonly Answer[]) => [first, second];

/** Kaggle rejects a file that lacks a task, so a damaged one gets a grid of one cell. */
export function submissionOf(
  tasks: readonly { id: string; answers: readonly (readonly { grid: Grid }[])[] }[],
  damaged: readonly Refused[],
): string {
  const entry = ([attempt_1, attempt_2]: Rows[]) => ({ attempt_1, attempt_2 });
  const answered = tasks.map(({ id, answers }) => [
    id,
    answers.map((all) => entry(attemptsOf(all).map(({ grid }) => gridToRows(grid)))),
  ]);
  const standIns = damaged
    .filter(({ testCount }) => testCount > 0)
    .map(({ id, testCount }) => [id, Array(testCount).fill(entry([[[0]], [[0]]]))]);
  return `${JSON.stringify(Object.fromEntries([...answered, ...standIns]))}\n`;
}

const whereIs = (path: string) => (existsSync(path) ? realpathSync(path) : resolve(path));

/** Throws if a submission at `path` would replace an input, or lie in the result's way. */
export function checkPlace(path: string, out: string, inputs: readonly string[]): void {
  if (inputs.map(whereIs).includes(whereIs(path))) {
    throw new InputError(
      `the submission would replace the input ${path}; give another --submission`,
    );
  }
  if (existsSync(path) && !statSync(path).isFile()) {
    throw new InputError(`--submission ${path} is a folder or a device; name a file`);
  }
  const fromOut = relative(out, whereIs(path));
  if (fromOut.startsWith("..") || isAbsolute(fromOut)) return;
  throw new InputError(
    `--submission ${path} is in the result's folder, which appears only at the end; choose a place outside it`,
  );
}

/** A file that holds a whole submission at every moment. */
export class Draft {
  #nextWrite = 0;

  constructor(
    readonly path: string,
    private readonly current: () => string,
  ) {}

  /** As `write`, unless writing would then take more than a tenth of the time. */
  refresh(): void {
    if (performance.now() >= this.#nextWrite) this.write();
  }

  write(): void {
    const started = performance.now();
    try {
      mkdirSync(dirname(resolve(this.path)), { recursive: true });
      writeWhole(whereIs(this.path), this.current(), { flush: true });
    } catch (error) {
      // At the first write no work is lost, and the path is the likely fault.
      if (this.#nextWrite > 0) throw error;
      throw new InputError(`cannot keep the submission at ${this.path}: ${messageOf(error)}`);
    }
    this.#nextWrite = started + 10 * (performance.now() - started);
  }
}
