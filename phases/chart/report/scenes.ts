/** Scenes in 3D, a block for each voxel: as a picture for a report, and as a mesh. */

import {
  COLUMNS_PER_METRE,
  type Rollout,
  type Row,
  type Scene,
  sidecarName,
} from "../../gaussiangpt/mod.ts";
import {
  type Content,
  counted,
  figure,
  type Html,
  html,
  type Outcome,
  paragraph,
  type Report,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { emptyReasons } from "../gates/empty.ts";
import { bitCount } from "../seam.ts";
import { isOriginChange } from "../states.ts";

/** Red, green and blue, one for each value of a feature id's two high bits. */
const TINTS = [
  [224, 205, 172],
  [189, 197, 209],
  [229, 172, 148],
  [150, 208, 194],
];
const MARK = [226, 30, 140];

const atOriginChange = (scene: Scene | Rollout, [x, y]: Row) =>
  "steps" in scene && isOriginChange(scene, [x, y]);

/** Each further bit of a feature darkens it. Columns drawn at an origin change may be `marked`. */
function colorOf(scene: Scene | Rollout, codebook: number, marked: boolean) {
  const shades = Math.max(1, codebook / TINTS.length);
  return (row: Row): number[] => {
    const [feature, isMarked] = [row[3], marked && atOriginChange(scene, row)];
    const bitsSet = bitCount(feature % shades);
    const tint = isMarked ? MARK : TINTS[Math.floor(feature / shades)];
    return tint.map((channel) => Math.round(channel * (1 - 0.025 * bitsSet)));
  };
}

/** A block's three visible faces, and the same with a dot on top. Pages that show scenes hold this once. */
export const BLOCK = html`<svg width="0" height="0" aria-hidden="true" style="display:block"><g id="block">
<path d="M0 -2l2 1v2l-2 1l-2 -1v-2z" stroke="currentColor" stroke-width=".12" fill="currentColor"/>
<path d="M0 0v2l-2 -1v-2z" fill-opacity=".18"/><path d="M0 0v2l2 -1v-2z" fill-opacity=".36"/></g>
<g id="marked"><use href="#block"/><ellipse cy="-1" rx=".8" ry=".4"/></g></svg>`;

/** Isometric, with x to the lower left. Rows come in x, y, z order, which is also back to front. */
export function blockPicture(scene: Scene, codebook: number, label: string, marked = false): Html {
  const [rows, color] = [scene.columns.flat(), colorOf(scene, codebook, marked)];
  const blocks = rows.map((row) => {
    const [x, y, z] = row;
    const shape = marked && atOriginChange(scene, row) ? "marked" : "block";
    return html`<use href="#${shape}" x="${2 * (y - x)}" y="${x + y - 2 * z}" color="#${Uint8Array.from(color(row)).toHex()}"/>`;
  });
  const top = 2 + 2 * rows.reduce((highest, row) => Math.max(highest, row[2]), 0);
  const [x, y] = scene.size;
  const floor = html`<path fill="var(--rule)" fill-opacity=".4" d="M0 0l${-2 * x} ${x}l${2 * y} ${y}l${2 * x} ${-x}z"/>`;
  return html`<svg role="img" aria-label="${label}" width="${marked ? 470 : 310}" viewBox="${-2 * x} ${-top} ${2 * (x + y)} ${x + y + top}">${floor}${blocks}</svg>`;
}

/** A cube's corner i is at the bits of i, x highest. Seen from outside, faces run anticlockwise. */
const FACES = [
  { towards: [-1, 0, 0], corners: [0, 1, 3, 2] },
  { towards: [1, 0, 0], corners: [4, 6, 7, 5] },
  { towards: [0, -1, 0], corners: [0, 4, 5, 1] },
  { towards: [0, 1, 0], corners: [2, 3, 7, 6] },
  { towards: [0, 0, -1], corners: [0, 2, 6, 4] },
  { towards: [0, 0, 1], corners: [1, 5, 7, 3] },
];

/** A PLY file's text: coloured cubes in metres, z up, without the faces that a neighbour hides. */
export function* plyMesh(scene: Scene, codebook: number): Iterable<string> {
  const [rows, color] = [scene.columns.flat(), colorOf(scene, codebook, true)];
  const occupied = new Set(rows.map(([x, y, z]) => `${x} ${y} ${z}`));
  const faces = rows.flatMap(([x, y, z], cube) =>
    FACES.filter(({ towards: [i, j, k] }) => !occupied.has(`${x + i} ${y + j} ${z + k}`)).map(
      ({ corners }) => `4 ${corners.map((corner) => 8 * cube + corner).join(" ")}\n`,
    ),
  );
  const vertices = rows.flatMap((row) =>
    Array.from({ length: 8 }, (_, corner) => {
      const place = [4, 2, 1].map((bit, axis) => row[axis] + (corner & bit ? 1 : 0));
      return `${[...place.map((at) => at / COLUMNS_PER_METRE), ...color(row)].join(" ")}\n`;
    }),
  );
  yield `ply\nformat ascii 1.0\nelement vertex ${vertices.length}\n`;
  yield "property float x\nproperty float y\nproperty float z\n";
  yield "property uchar red\nproperty uchar green\nproperty uchar blue\n";
  yield `element face ${faces.length}\nproperty list uchar int vertex_indices\nend_header\n`;
  yield vertices.join("") + faces.join("");
}

/** A page with more blocks than this is slow to open, and a mesh takes 300 bytes for each. */
const [MOST_BLOCKS, MOST_MESHES] = [200_000, 100];

/** The features' own range sets the colours, so that the sidecars alone give the same files. */
function codebookOf(scenes: readonly Scene[]): number {
  const rows = scenes.flatMap(({ columns }) => columns.flat());
  return 1 << (32 - Math.clz32(rows.reduce((most, row) => Math.max(most, row[3]), 0)));
}

/** A page's first scene, with the key to all of them. */
export function markedScene(
  rollout: Rollout,
  name: string,
  codebook = codebookOf([rollout]),
): Content {
  const rows = rollout.columns.flat();
  const caption = [
    `${name} A block is a voxel, a cube of 20 cm, and its colour shows the code for its look.`,
    rows.some((row) => atOriginChange(rollout, row)) &&
      " Pink blocks with a dot were drawn just after the window had moved, so a bad join would show beside them.",
  ];
  const fits = rows.length > 0 && rows.length <= MOST_BLOCKS;
  return fits && figure(caption, blockPicture(rollout, codebook, name, true));
}

const COUNTS = {
  rows: "Voxels",
  columns: "Columns, each over one square of the floor",
  empty_columns: "Columns that are empty",
  retried_columns: "Columns that came out empty and were drawn again",
  origin_changes: "Columns drawn just after the window had moved",
};

export function meshFiles(rollouts: readonly Rollout[]): Outcome["files"] {
  const codebook = codebookOf(rollouts);
  const meshes = rollouts
    .slice(0, MOST_MESHES)
    .map((rollout, i) => [`meshes/${sidecarName(i)}.ply`, () => plyMesh(rollout, codebook)]);
  return Object.fromEntries(meshes);
}

/** The report of `generate`. */
export function scenesReport(rollouts: readonly Rollout[], counts: Record<string, number>): Report {
  const [x, y] = rollouts[0].size;
  const { columns, empty_columns } = counts;
  const isSparse = emptyReasons([{ generated: true, columns, empty_columns }]).length > 0;
  const codebook = codebookOf(rollouts);
  let blocks = 0;
  const drawn = rollouts.filter(({ columns }) => {
    blocks += columns.flat().length;
    return blocks <= MOST_BLOCKS;
  });
  const others = drawn.slice(1).map((rollout, i) => {
    return figure(sidecarName(i + 1), blockPicture(rollout, codebook, sidecarName(i + 1), true));
  });
  return {
    title: "Scenes from GaussianGPT",
    question: "What scenes does this model generate?",
    answer: `It generated ${counted(rollouts.length, "scene")} of ${x} by ${y} floor squares${isSparse ? ", mostly empty" : ""}.`,
    lead: `The model builds a scene from cubes of 20 cm, called voxels, through a window of 4 m that slides over the floor.\n\nIt placed ${counts.rows} voxels, and left ${empty_columns} of the ${columns} squares empty.`,
    trust: [
      "These are the model's voxels. The official decoder would turn them into a finished 3D scene.",
    ],
    picture: markedScene(rollouts[0], `${sidecarName(0)}.`, codebook),
    body: [
      BLOCK,
      section(
        "The scenes",
        paragraph(
          "x runs to the lower left, and y to the lower right. ",
          drawn.length < rollouts.length &&
            `This page has room for ${drawn.length} of the scenes. `,
          `MeshLab or Blender opens the files in meshes/, which holds up to ${MOST_MESHES} scenes.`,
        ),
        sideBySide(others),
        table(
          ["In all scenes", "Number"],
          Object.entries(COUNTS).map(([name, words]) => [words, counts[name]]),
          ["receipt.json", "states.csv"],
        ),
      ),
    ],
  };
}
