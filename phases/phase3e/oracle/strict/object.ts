/** `object_relation`: what happens to the objects. */
import type { Change } from "./change.ts";
import { always, distinct, type Facet } from "./evidence.ts";
import type { ColorObject, ParsedGrid } from "./parsed.ts";

/** The objects of `parts` that lie wholly within an object of `wholes`, each with that object. */
function nestings(
  parts: ParsedGrid,
  wholes: ParsedGrid,
): { part: ColorObject; whole: ColorObject }[] {
  return parts.objects.flatMap((part) => {
    const whole = wholes.objectAt(part.cells[0]);
    const within = whole && part.cells.every((cell) => wholes.objectAt(cell) === whole);
    return within ? [{ part, whole }] : [];
  });
}

function twoShareAWhole(parts: ParsedGrid, wholes: ParsedGrid): boolean {
  const found = nestings(parts, wholes);
  return distinct(found.map(({ whole }) => whole)) < found.length;
}

/** Whether `parsed` has more objects than `other`, one of them where `other` is blank. */
function hasExtraObject(parsed: ParsedGrid, other: ParsedGrid): boolean {
  const isOnBlank = ({ cells }: ColorObject) => cells.every((cell) => !other.objectAt(cell));
  return parsed.objects.length > other.objects.length && parsed.objects.some(isOnBlank);
}

function keepsShapes({ before, after }: Change): boolean {
  const shapes = ({ objects }: ParsedGrid) => objects.map(({ shape }) => shape).sort();
  if (before.objects.length === 0 || before.objects.length !== after.objects.length) return false;
  return Bun.deepEquals(shapes(before), shapes(after));
}

function copiesAShape({ before, after }: Change): boolean {
  const byShape = ({ objects }: ParsedGrid) =>
    Map.groupBy(
      objects.filter(({ cells }) => cells.length > 1),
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
    /** An object of several cells grows in its own colour. */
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
    object_removed: always(({ isEdit, before, after }) => isEdit && hasExtraObject(before, after)),
    object_created: always(({ isEdit, before, after }) => isEdit && hasExtraObject(after, before)),
    /** Every patch of edits touches a marker that is itself left alone. */
    object_marker_guided: always((pair) => {
      if (!pair.isEdit) return false;
      const markers = new Set(pair.before.markers.filter((dot) => pair.fate(dot) === "kept"));
      const touchesMarker = (cells: readonly number[]) =>
        !pair.before.objectsNear(cells).isDisjointFrom(markers);
      return markers.size > 0 && pair.patches.every(({ cells }) => touchesMarker(cells));
    }),
  },
  other: [
    "object_other",
    always(({ before, after }) => before.objects.length !== after.objects.length),
  ],
  absent: always(({ before, after }) => before.cellCount === 0 && after.cellCount === 0),
};
