/** What an object can do: the table of actions. To add one, write a function and a row. */
import { rowsFor, STRAIGHT } from "../../tools.ts";
import { RELATIONS } from "../relations.ts";
import { perObject } from "../scene.ts";
import type { Stroke } from "../stroke.ts";
import { HEADINGS } from "./headings.ts";
import { MOTIONS } from "./motions.ts";
import { type Action, shifted } from "./moves.ts";
import { bridges, WITH_ANOTHER } from "./pairs.ts";
import { SHAPES } from "./shapes.ts";

/** Every action, by the name that programs call it. */
export const ACTIONS: Record<string, Action> = {
  ...SHAPES,
  "bridges to all that it faces": { bits: 6, draw: bridges(0) },
  "narrow bridges to all that it faces": { bits: 7, draw: bridges(1) },
  ...rowsFor(HEADINGS, (heading, { bits, of }) => {
    const stepsIn = perObject(of);
    return rowsFor(
      MOTIONS,
      (motion, [cost, move]): Record<string, Action> => ({
        [`${motion} ${heading}`]: {
          bits: bits + cost,
          draw(object, scene) {
            const steps = stepsIn(scene)[object.index];
            if (steps.length === 0) return undefined;
            const stroke: Stroke = [];
            for (const step of steps) move(stroke, object, scene, step);
            return stroke;
          },
        },
      }),
    );
  }),
  ...rowsFor(STRAIGHT, (name, [dy, dx]) =>
    rowsFor(
      { two: 2, three: 3, four: 4 },
      (count, steps): Record<string, Action> => ({
        [`itself moved ${count} steps ${name}`]: {
          bits: 6 + steps,
          draw: (object, scene) => shifted(object, scene, steps * dy, steps * dx),
        },
      }),
    ),
  ),
  ...rowsFor(RELATIONS, (relation, { bits, of }) =>
    rowsFor(
      WITH_ANOTHER,
      (name, [cost, draw]): Record<string, Action> => ({
        [`${name} ${relation}`]: {
          bits: bits + cost,
          draw(object, scene) {
            const other = of(scene)[object.index];
            return other && draw(object, other, scene);
          },
        },
      }),
    ),
  ),
};
