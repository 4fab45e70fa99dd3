// The plots above the table: phrase lengths, and the commonest forms.

import { button, byId, element } from "page/dom.js";
import { counted, primed } from "page/words.js";

const LONGEST_PLOTTED = 32;

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

export function plotLengths(rows) {
  const lengths = rows.flatMap(({ ends }) => ends.map((end, index) => end - (ends[index - 1] ?? -1)));
  const counts = tally(lengths.map((length) => Math.min(length, LONGEST_PLOTTED)));
  const commonest = [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one))[0];
  const columns = Array.from({ length: LONGEST_PLOTTED }, (_, index) => {
    const count = counts.get(index + 1) ?? 0;
    const length = index + 1 === LONGEST_PLOTTED ? `${LONGEST_PLOTTED}+` : index + 1;
    const title = `${counted(count, "phrase")} of ${length} notes`;
    const style = `height:${(100 * count) / (counts.get(commonest) ?? 1)}%`;
    const bar = element("div", { className: "plotted", style }, index + 1 === commonest && element("b", {}, count));
    return element("div", { title, role: "img" }, bar, element("span", {}, index % 4 === 3 && length));
  });
  byId("lengths").replaceChildren(...columns);
}

/** `listOnly` is given a form, or null for all. */
export function plotForms(rows, chosen, listOnly) {
  const forms = [...tally(rows.map((row) => row.form).filter(Boolean))].sort((one, other) => other[1] - one[1]);
  const bars = forms.slice(0, 7).flatMap(([form, count]) => [
    button(primed(form), () => listOnly(chosen === form ? null : form), {
      className: "plain",
      title: chosen === form ? "List all forms" : "List only this form",
      ariaPressed: String(chosen === form),
    }),
    element("span", {}, element("div", { className: "plotted", style: `width:${(80 * count) / forms[0][1]}%` }), count),
  ]);
  byId("forms").replaceChildren(...bars, chosen ? button("List all forms", () => listOnly(null)) : "");
}
