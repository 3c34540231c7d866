// One chart: a bar for each line, with its link and the action that it suggests.

import { linkTo } from "../shell/address.js";
import { button, counted, dim, fill, make, number, withCode } from "../shell/dom.js";

const LINES_SHOWN = 6;

/** `unfolded` holds the keys of the charts that show all their lines. */
export function chart({ key, title, unit, total, bars }, unfolded) {
  const longest = bars.reduce((most, bar) => Math.max(most, bar.value), 1);
  const list = make("ol", {});
  const toggle = button("", onToggle);
  toggle.id = `${key}-toggle`;

  function draw() {
    const isUnfolded = unfolded.has(key);
    const shown = isUnfolded ? bars : bars.slice(0, LINES_SHOWN);
    fill(list, shown.map((bar, position) => line(bar, `${key}-${position}`, unit, longest)));
    toggle.textContent = isUnfolded ? "Show fewer" : `Show all ${number(bars.length)}`;
    toggle.ariaExpanded = String(isUnfolded);
  }

  function onToggle() {
    if (!unfolded.delete(key)) unfolded.add(key);
    draw();
  }

  draw();
  const heading = make("h2", {}, title, " ", dim("span", total));
  return make("article", { id: key }, heading, list, bars.length > LINES_SHOWN && toggle);
}

function line(bar, id, unit, longest) {
  const filled = make("div", {});
  filled.style.width = `${(100 * bar.value) / longest}%`;
  const link = make("a", { id, href: linkOf(bar) }, bar.label);
  return make(
    "li",
    { className: bar.is_pressing ? "pressing" : "" },
    make("div", { className: "label" }, link, make("span", { className: "number" }, counted(bar.value, unit))),
    make("div", { className: "track", ariaHidden: "true" }, filled),
    dim("p", withCode(bar.detail)),
    make("p", { className: "advice" }, withCode(bar.action)),
  );
}

function linkOf({ note, path }) {
  if (note) return linkTo({ tab: "notes", note });
  return linkTo({ tab: "scopes", path });
}
