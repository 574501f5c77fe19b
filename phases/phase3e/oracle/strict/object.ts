/** `object_relation`: what happens to the things. */
import type { Change } from "./change.ts";
import { always, distinct, type Facet } from "./evidence.ts";
import type { Scene, Thing } from "./scene.ts";

/** The things of `parts` that lie wholly within a thing of `wholes`, each with that thing. */
function nestings(parts: Scene, wholes: Scene): { part: Thing; whole: Thing }[] {
  return parts.things.flatMap((part) => {
    const whole = wholes.thingAt(part.cells[0]);
    const within = whole && part.cells.every((cell) => wholes.thingAt(cell) === whole);
    return within ? [{ part, whole }] : [];
  });
}

function twoShareAWhole(parts: Scene, wholes: Scene): boolean {
  const found = nestings(parts, wholes);
  return distinct(found.map(({ whole }) => whole)) < found.length;
}

/** Whether `scene` has more things than `other`, one of them where `other` is blank. */
function hasExtraThing(scene: Scene, other: Scene): boolean {
  const isOnBlank = ({ cells }: Thing) => cells.every((cell) => !other.thingAt(cell));
  return scene.things.length > other.things.length && scene.things.some(isOnBlank);
}

function keepsShapes({ before, after }: Change): boolean {
  const shapes = ({ things }: Scene) => things.map(({ shape }) => shape).sort();
  if (before.things.length === 0 || before.things.length !== after.things.length) return false;
  return Bun.deepEquals(shapes(before), shapes(after));
}

function copiesAShape({ before, after }: Change): boolean {
  const byShape = ({ things }: Scene) =>
    Map.groupBy(
      things.filter(({ cells }) => cells.length > 1),
      ({ shape }) => shape,
    );
  const copies = byShape(after);
  return [...byShape(before)].some(
    ([shape, { length }]) => (copies.get(shape) ?? []).length > length,
  );
}

export const objectRelation: Facet = {
  labels: {
    object_identity_preserved: always(keepsShapes),
    object_selected: always((pair) => pair.singledOut.length > 0),
    object_copied: always(copiesAShape),
    object_split: always(({ isEdit, before, after }) => isEdit && twoShareAWhole(after, before)),
    object_merged: always(({ isEdit, before, after }) => isEdit && twoShareAWhole(before, after)),
    /** A thing of several cells grows in its own colour. */
    object_completed: always(
      ({ isEdit, before, after }) =>
        isEdit &&
        nestings(before, after).some(
          ({ part, whole }) =>
            part.color === whole.color &&
            part.cells.length > 1 &&
            whole.cells.length > part.cells.length,
        ),
    ),
    object_removed: always(({ isEdit, before, after }) => isEdit && hasExtraThing(before, after)),
    object_created: always(({ isEdit, before, after }) => isEdit && hasExtraThing(after, before)),
    /** Every patch of edits touches a marker that is itself left alone. */
    object_marker_guided: always((pair) => {
      if (!pair.isEdit) return false;
      const markers = new Set(pair.before.markers.filter((dot) => pair.fate(dot) === "kept"));
      const touchesMarker = (cells: readonly number[]) =>
        !pair.before.thingsNear(cells).isDisjointFrom(markers);
      return markers.size > 0 && pair.patches.every(({ cells }) => touchesMarker(cells));
    }),
  },
  other: [
    "object_other",
    always(({ before, after }) => before.things.length !== after.things.length),
  ],
  absent: always(({ before, after }) => before.cellCount === 0 && after.cellCount === 0),
};
