/**
 * Observable Plot, drawn without a browser. It is loaded by the first plot, and not before.
 * No public type may come from this file: Plot's own types fail under a user's strictest settings.
 */
import type * as Observable from "@observablehq/plot";
import { heldIn, type Titled } from "./blocks.ts";
import { type Content, Html, html } from "./html.ts";

export type Library = typeof Observable;

/** Narrow enough that its text is still readable when a phone scales it down. */
const WIDTH = 420;

const COORDINATES = /^(d|transform|c?[xy][12]?|width|height)$/;

/** `require`, so that plots stay synchronous, and a run that writes no page never pays for them. */
function svgOf(options: (Plot: Library) => Observable.PlotOptions): Element {
  const Plot: Library = require("@observablehq/plot");
  const document: Document = require("@mixmark-io/domino").createDocument();
  const svg = Plot.plot({ document, width: WIDTH, ...options(Plot) });
  svg.querySelector("style")?.remove(); // The page has the styles.
  for (const element of Array.from(svg.querySelectorAll("*"))) {
    element.removeAttribute("aria-label"); // Plot's names for its layers are no use to a listener.
    // To a hundredth of a pixel: shorter, and free of the last bits, which may differ by machine.
    for (const { name, value } of Array.from(element.attributes)) {
      if (!COORDINATES.test(name)) continue;
      const round = (digits: string) => `${Math.round(100 * Number(digits)) / 100}`;
      element.setAttribute(name, value.replace(/\d+\.\d{3,}(e-\d+)?/g, round));
    }
  }
  return svg;
}

/** A plot between its title and its legend, caption and source. */
export function plotFigure(
  { title, caption, source }: Titled,
  options: (Plot: Library) => Observable.PlotOptions,
  legend?: Content,
): Html {
  const svg = svgOf(options);
  return html`<figure class="plot"><figcaption>${title}</figcaption>
<svg role="img" aria-label="${title}" viewBox="${svg.getAttribute("viewBox")}">${new Html(svg.innerHTML)}</svg>
${legend && html`<div class="legend">${legend}</div>`}${caption && html`<p class="caption">${caption}</p>`}${heldIn(source)}</figure>\n`;
}
