/** The official large-scene sampler: which calls it makes, and what it does with their answers. */

import {
  checkSceneSize,
  columnAt,
  columnIndex,
  lastOrigin,
  type Rollout,
  type SceneSize,
  windowRows,
} from "./scene.ts";
import { type Column, type Origin, type Row, WINDOW } from "./tokens.ts";

/** Where the sampler puts its window, and how often it draws an empty column again. */
export interface SamplerSettings {
  xOffset: number;
  yOffset: number;
  /** Columns drawn in one call: 5 as shipped, 1 as the protocol assumes. */
  yRange: number;
  retries: number;
}

/** The settings that the official code ships with. */
export const DEFAULT_SAMPLER: SamplerSettings = { xOffset: 5, yOffset: 5, yRange: 5, retries: 5 };

/** One request to the model. */
export interface Call {
  kind: "bootstrap1" | "bootstrap2" | "group" | "single" | "group_retry" | "single_retry";
  targets: Column[];
  origin: Origin;
  prompt: Row[];
  /** The most tokens that may be drawn. */
  budget: number;
  /** 0 for a first try. */
  retry: number;
}

/** Answers with what the parser made of a call's tokens. */
export type Respond = (call: Call) => Promise<{ columns: Row[][]; reached: number }>;

/** The origin of a call that starts at `column`. */
function originFor([x, y]: Column, size: SceneSize, settings: SamplerSettings): Origin {
  const [lastX, lastY] = lastOrigin(size);
  return [
    Math.max(0, Math.min(x - (WINDOW - 1 - settings.xOffset), lastX)),
    Math.max(0, Math.min(y - (WINDOW - settings.yOffset - settings.yRange), lastY)),
  ];
}

/** The first 20 columns of every slice are drawn before the main pass. */
export const isBootstrap = ([, y]: Column): boolean => y < WINDOW;

/** Fills a scene, x outer and y inner, with the answers of `respond`. See `generate.ts` for those. */
export async function runSampler(
  size: SceneSize,
  settings: SamplerSettings,
  respond: Respond,
): Promise<Rollout> {
  checkSceneSize(size);
  const all = Array.from({ length: size[0] * size[1] }, (_, index) => columnAt(size, index));
  const scene: Rollout = {
    size,
    columns: all.map(() => []),
    steps: all.map((column) => ({ origin: null, bootstrap: isBootstrap(column), retried: false })),
  };
  const isEmpty = (column: Column) => scene.columns[columnIndex(size, column)].length === 0;

  /** Writes the answer into the scene. No prompt reads past its first target, so this is safe. */
  async function call(kind: Call["kind"], targets: Column[], origin: Origin, retry = 0) {
    const prompt = windowRows(scene, origin, targets[0]);
    const budget = 2 * WINDOW * targets.length;
    const answer = await respond({ kind, targets, origin, prompt, budget, retry });
    targets.forEach((target, i) => {
      const index = columnIndex(size, target);
      scene.columns[index] = answer.columns[i];
      scene.steps[index].origin = origin;
      scene.steps[index].retried = retry > 0;
    });
    return answer;
  }

  /** Retries the group's empty columns, in order. */
  async function commit(group: Column[], origin: Origin) {
    let redraws = 0;
    for (let i = 0; i < group.length - 1; i++) {
      while (isEmpty(group[i]) && redraws < settings.retries) {
        await call("group_retry", group.slice(i), origin, ++redraws);
      }
      if (!isEmpty(group[i])) redraws = 0;
    }
    const last = group[group.length - 1];
    for (let retry = 1; isEmpty(last) && retry <= settings.retries; retry++) {
      await call("single_retry", [last], originFor(last, size, settings), retry);
    }
  }

  const firstWindow = all.filter((column) => column[0] < WINDOW && isBootstrap(column));
  await call("bootstrap1", firstWindow, [0, 0]);
  for (let x = WINDOW; x < size[0]; x++) {
    const slice = all.slice(x * size[1], (x + 1) * size[1]).filter(isBootstrap);
    await call("bootstrap2", slice, originFor([x, 0], size, settings));
  }

  for (let index = 0; index < all.length; ) {
    const origin = originFor(all[index], size, settings);
    let group = [all[index]];
    if (!isBootstrap(all[index])) {
      group = all.slice(index, index + groupLength(all[index], origin, size, settings));
      const { reached } = await call(group.length > 1 ? "group" : "single", group, origin);
      group = group.slice(0, reached);
    }
    await commit(group, origin);
    index += group.length;
  }
  return scene;
}

/** A group keeps clear of the window's last `yOffset` columns, unless it starts among them. */
function groupLength([, y]: Column, origin: Origin, size: SceneSize, settings: SamplerSettings) {
  const clear = origin[1] + WINDOW - settings.yOffset;
  const end = y < clear ? clear : origin[1] + WINDOW;
  return Math.min(settings.yRange, end - y, size[1] - y);
}
