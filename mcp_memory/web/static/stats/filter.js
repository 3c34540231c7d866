// Choosing the first day that the charts cover.

import { button, make } from "../shell/dom.js";

const SPANS = { Today: 1, "7 days": 7, "30 days": 30, "90 days": 90 };

/** The first of so many days that end with `lastDay`. */
function firstDay(days, lastDay) {
  const date = new Date(lastDay);
  date.setUTCDate(date.getUTCDate() + 1 - days);
  return date.toISOString().slice(0, 10);
}

/** Calls `choose` with a day, or with nothing for the usual span. */
export function dayFilter(choose) {
  let today = new Date().toISOString().slice(0, 10); // until the server has said
  const input = make("input", { id: "since", type: "date" });
  const spans = Object.entries(SPANS).map(([label, days]) => ({
    days,
    element: button(label, () => choose(firstDay(days, today))),
  }));

  // Not on each change: a year that is half typed is a date too.
  function onsubmit(event) {
    event.preventDefault();
    choose(input.value);
  }

  function show(since, until) {
    today = until;
    input.value = since;
    input.max = until;
    for (const { days, element } of spans) element.ariaPressed = String(since === firstDay(days, until));
  }

  const ownDay = make("span", {}, make("label", {}, "Since", input), make("button", {}, "Show"));
  const element = make("form", { className: "actions", onsubmit }, spans.map((span) => span.element), ownDay);
  return { element, show };
}
