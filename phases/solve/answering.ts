/** From tasks to their ranked answers: which fit in memory, how much work each gets, and the work. */
import { fromCsv, InputError, messageOf, type Run, workersThatFit } from "../run/mod.ts";
import { type Offered, type Ranked, rank } from "./candidates.ts";
import type { FamilyChoice } from "./families.ts";
import type { Found } from "./method.ts";
import { answerJob, METHODS, type MethodName, type Unit } from "./methods.ts";
import type { Refused, Task } from "./tasks.ts";
import { deadlineFor, roundsUpTo, shareTime } from "./time-limit.ts";

/** What a command line asks for. */
export interface Request {
  readonly tasks: readonly Task[];
  readonly method: MethodName;
  readonly families: FamilyChoice;
  /** The most work for a task. */
  readonly most: number;
  /** For the whole command. */
  readonly seconds?: number;
  /** From each `--candidates`. */
  readonly others: readonly Offered[];
}

export interface Answered extends Task {
  /** For each query, at least one answer, the likeliest first. */
  readonly answers: readonly (readonly Ranked[])[];
  /** 0 if the time ran out before its turn, and nothing if it was too large. */
  readonly allowed?: number;
  readonly found?: Found;
}

const TASKS_PER_SHARD = 25;
const TOO_LARGE = "it needs more memory than the run had";

export const shardCount = ({ tasks }: Request): number => Math.ceil(tasks.length / TASKS_PER_SHARD);

export class Answering {
  /** The tasks that were too large, or on which the method failed. */
  readonly refused: Refused[] = [];
  readonly #allowances = new Map<string, number>();
  readonly #found = new Map<string, Found>();

  constructor(
    private readonly request: Request,
    private readonly run: Run,
  ) {}

  /** The best answers so far. A query that has none is copied. */
  get answered(): Answered[] {
    const { tasks, method, others } = this.request;
    return tasks.map(({ id, problem }) => {
      const found = this.#found.get(id);
      const answers = problem.queries.map((grid, q) => {
        const theirs = others.map((offered, i) => [`file ${i + 1}`, offered.get(id)?.[q] ?? []]);
        const ranked = rank({ [method]: found?.answers[q] ?? [], ...Object.fromEntries(theirs) });
        return ranked.length > 0 ? ranked : [{ grid, probability: 0, sources: [] }];
      });
      return { id, problem, answers, allowed: this.#allowances.get(id), found };
    });
  }

  /** Does the work, and calls `onBetter` at the start and whenever answers may have changed. */
  async work(onBetter: () => void): Promise<void> {
    const { request, run } = this;
    const { method, families, most, seconds } = request;
    const shards = new Map(request.tasks.map(({ id }, i) => [id, i % shardCount(request)]));
    const stageOf = (units: Unit[]) => ({
      name: "answer",
      job: answerJob,
      context: { method, families },
      units,
      key: ({ id }: Unit) => id,
      shard: ({ id }: Unit) => shards.get(id) as number,
      maxWorkers: Math.min(...units.map((unit) => this.#workersFor(unit, unit.allowed))),
      onDone: (done: [Unit, Found][]) => {
        for (const [{ id }, found] of done) this.#found.set(id, found);
        onBetter();
      },
    });

    // What the clock and the memory decided is on record, and a rerun goes by that.
    const record = run.repeats?.("work.csv");
    const recorded = record && new Map(fromCsv(record).map((row) => [row.task_id, +row.allowed]));
    const tasks = request.tasks.filter((task) => this.#admits(task, recorded || undefined));
    if (tasks.length === 0) throw new InputError(this.refused[0].message);
    let allowances = new Map(tasks.map(({ id }) => [id, most]));
    if (seconds !== undefined) {
      const [deadline, rounds] = [
        deadlineFor(seconds, tasks),
        roundsUpTo(most, METHODS[method].efforts.quick),
      ];
      allowances =
        recorded ||
        (await shareTime(tasks, rounds, (units) => run.stageUntil(deadline, stageOf(units))));
    }

    const units = tasks.map((task) => ({ ...task, allowed: allowances.get(task.id) ?? 0 }));
    const reached = units.filter(({ allowed }) => allowed > 0);
    const values = await run.stage(stageOf(reached));
    for (const { id, allowed } of units) this.#allowances.set(id, allowed);
    for (const [i, found] of values.entries()) {
      this.#found.set(reached[i].id, found);
      if (found.failure)
        this.#refuse(reached[i], found.failure, `task ${reached[i].id}: ${found.failure}`);
    }
  }

  /** Throws if not even one worker fits. */
  #workersFor({ id, problem }: Task, work: number): number {
    const each = METHODS[this.request.method].bytesNeeded(problem, work);
    return workersThatFit(this.run.memory, { purpose: `task ${id}`, each });
  }

  #admits(task: Task, recorded?: Map<string, number>): boolean {
    try {
      if (!recorded) return this.#workersFor(task, this.request.most) > 0;
      if (recorded.has(task.id)) return true;
      this.#refuse(task, TOO_LARGE, `task ${task.id}: ${TOO_LARGE}`);
    } catch (error) {
      this.#refuse(task, TOO_LARGE, messageOf(error));
    }
    return false;
  }

  #refuse({ id, problem }: Task, cause: string, message: string): void {
    this.refused.push({ id, testCount: problem.queries.length, cause, message });
  }
}
