/** A program as a reader needs it: numbered steps, with what they name drawn in place, and their terms. */
import { COLOR_FILLS, type Grid, gridSvg, sameGrid } from "../arc/mod.ts";
import { type Content, figure, Html, html, sideBySide, terms } from "../run/mod.ts";
import { COLOR_NAMES, type NamedPicture, type Step } from "../solver/mod.ts";
import type { Rule } from "./method.ts";

const STEP_SIDE = 180;
const PICTURE_CELL = 14;

/** A picture's cells that stand for no one colour. A digit stands for its own. */
const MARKS: Record<string, { fill: string; letter?: string; means: string }> = {
  "#": { fill: "#5b2a86", means: "a purple cell is filled, in any colour" },
  o: { fill: "#dccbee", letter: "o", means: "o is the object's colour" },
  r: { fill: "#dccbee", letter: "r", means: "r is the object's second colour" },
  ".": { fill: "#fff", means: "a white cell is no part of it" },
};

function pictureSvg({ name, rows }: NamedPicture): Html {
  const [height, width] = [rows.length, rows[0].length];
  const cells = rows.flatMap((row, y) =>
    [...row].map((cell, x) => {
      const { fill, letter } = MARKS[cell] ?? { fill: COLOR_FILLS[+cell] };
      return html`<rect x="${x}" y="${y}" width="1" height="1" fill="${fill}" stroke="#555" stroke-width=".06"/>${
        letter && html`<text x="${x + 0.3}" y="${y + 0.75}">${letter}</text>`
      }`;
    }),
  );
  return html`<svg role="img" viewBox="0 0 ${width} ${height}" width="${width * PICTURE_CELL}" height="${height * PICTURE_CELL}"><title>${name}</title>${cells}</svg>`;
}

const NAMED = new RegExp(`\\b(picture \\d+|${COLOR_NAMES.toReversed().join("|")})\\b`);

/** A line with each small picture in place of its name, and a sample before each colour's name. */
function illustrated(line: string, pictures: readonly NamedPicture[]): Content {
  return line.split(NAMED).map((part) => {
    const picture = pictures.find(({ name }) => name === part);
    if (picture) return pictureSvg(picture);
    const fill = COLOR_FILLS[COLOR_NAMES.indexOf(part)];
    return fill ? html`<span class="named"><i style="background:${fill}"></i>${part}</span>` : part;
  });
}

function pictureKey(pictures: readonly NamedPicture[]): Content {
  const cells = pictures.flatMap(({ rows }) => rows).join("");
  const meanings = Object.entries(MARKS).flatMap(([mark, { means }]) =>
    cells.includes(mark) ? [means] : [],
  );
  return (
    meanings.length > 0 && html`<p class="caption">In a small picture, ${meanings.join("; ")}.</p>`
  );
}

/** Each axis is white over black, so that it shows on any colour. */
function withAxes(grid: Html, axes: Step["axes"] = []): Html {
  const path = axes.map(({ from: [y, x], to: [y2, x2] }) => `M${x} ${y}L${x2} ${y2}`).join("");
  const lines = `<path d="${path}" stroke="#000" stroke-width=".45"/><path d="${path}" stroke="#fff" stroke-width=".25" stroke-dasharray=".6 .4"/>`;
  return path ? new Html(grid.source.replace("</svg>", `${lines}</svg>`)) : grid;
}

function stepFigure({ label, grid, line, axes }: Step): Html {
  const caption = [line !== undefined && `Step ${line + 1}`, label].filter(Boolean).join(": ");
  return figure(caption, withAxes(gridSvg(grid, STEP_SIDE), axes));
}

/** The steps in words, and the terms that they use. */
export function ruleText({ text, explanation }: Rule): Content {
  const { lines = text, pictures = [], terms: meanings = {} } = explanation ?? {};
  return [
    html`<ol class="steps">${lines.map((line) => html`<li>${illustrated(line, pictures)}</li>`)}</ol>`,
    pictureKey(pictures),
    Object.keys(meanings).length > 0 && terms(meanings),
  ];
}

/** The way from an input to its answer, if there is anything between them. */
export function rulePictures({ steps = [] }: Rule, input: Grid, answer: Grid): Content {
  const all: Step[] = [
    { label: "The test input", grid: input },
    ...steps,
    { label: "After the last step", grid: answer },
  ];
  const tellsMore = ({ grid, label, line, axes }: Step, i: number) =>
    i === 0 || !sameGrid(grid, all[i - 1].grid) || axes?.length || (label && line !== undefined);
  const shown = all.filter(tellsMore);
  const hasAxes = steps.some(({ axes }) => axes?.length);
  return (
    (shown.length > 2 || hasAxes) && [
      sideBySide(shown.map(stepFigure)),
      hasAxes && html`<p class="caption">A dashed line is a mirror axis.</p>`,
    ]
  );
}
