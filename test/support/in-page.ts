/** Checks that run inside a page. Each is sent there as text, so it may use nothing from outside. */

export function links() {
  return [...new Set([...document.querySelectorAll("a[href]")].map((link) => link.href))];
}

/** What is cut off by its own frame, or sticks out of the cell, figure or card that holds it. */
export function clipped() {
  const name = (element) => `${element.tagName} "${element.textContent.trim().slice(0, 40)}"`;
  const all = [...document.querySelectorAll("body *:not(svg, svg *)")];
  const cut = all.filter((one) => one.clientWidth > 0 && one.scrollWidth > one.clientWidth + 1);
  const strays = [...document.querySelectorAll(".plot > svg text")].filter((text) => {
    const [inner, outer] = [text, text.closest("svg")].map((one) => one.getBoundingClientRect());
    return inner.left < outer.left - 2 || inner.right > outer.right + 2;
  });
  return [...cut, ...strays].map((element) => `clipped: ${name(element)}`);
}

export async function seriousFaults(rules) {
  const options = { resultTypes: ["violations"], ...(rules && { runOnly: rules }) };
  // A drawing is one picture with one label, and its thousands of marks would take minutes.
  for (const drawing of document.querySelectorAll("svg[role=img]")) {
    drawing.marks = [...drawing.querySelectorAll(":scope > :not(title)")];
    for (const mark of drawing.marks) mark.remove();
  }
  const { violations } = await axe.run(document, options);
  for (const drawing of document.querySelectorAll("svg[role=img]"))
    drawing.append(...drawing.marks);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)}`);
}
