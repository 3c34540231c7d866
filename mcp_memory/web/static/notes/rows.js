// The list. Tab stops once in it, at the open note's row, and the arrows move from there.

import { linkTo, place } from "../shell/address.js";
import { button, counted, dim, fill, make, number } from "../shell/dom.js";

function groupSize(others = []) {
  if (others.length === 0) return null;
  if (others.some((other) => other.may_correct)) return `${others.length + 1} that may conflict`;
  return counted(others.length + 1, "wording");
}

/** A decision can lower the rank of a note that still waits. While it is open it stays put, to keep one's place. */
function withoutSinking(id, before, now) {
  const positionIn = (items, wanted) => items.findIndex((item) => item.id === wanted);
  if (positionIn(before, id) < 0) return now;
  const followers = before.slice(positionIn(before, id) + 1).map((item) => positionIn(now, item.id));
  const wasAt = followers.find((position) => position >= 0);
  const sunkTo = positionIn(now, id);
  if (wasAt === undefined || sunkTo < wasAt) return now;
  return now.toSpliced(sunkTo, 1).toSpliced(wasAt, 0, now[sunkTo]);
}

export function makeRows({ showMore }) {
  const rows = make("ol", { id: "list", ariaLabel: "Notes" });
  const more = button("", showMore);
  const problems = make("div", { id: "problems" });
  let items = [];
  let links = new Map();
  let drawn = null;
  let markedId = null;
  let markedAt = 0; // where the marked row is, or was before it left

  Object.assign(more, { id: "more", hidden: true });

  function link(item) {
    const facts = [groupSize(item.group), ...item.reasons, item.scope.join(", ")].filter(Boolean);
    const href = linkTo({ ...place(), note: item.id });
    return make("a", { href, tabIndex: -1 }, make("div", {}, item.title), dim("div", facts.join(" · ")));
  }

  function draw(list) {
    const drawing = JSON.stringify([list, linkTo({ ...place(), note: "" })]);
    if (drawing === drawn) return;
    drawn = drawing;

    const hadFocus = rows.contains(document.activeElement);
    const firstNew = list.items[items.length];
    items = withoutSinking(markedId, items, list.items);
    links = new Map(items.map((item) => [item.id, link(item)]));
    fill(rows, [...links.values()].map((node) => make("li", {}, node)));
    fill(problems, list.problems?.map((problem) => make("p", { className: "warn" }, problem)));
    mark(markedId);
    if (hadFocus) rows.querySelector("[tabindex='0']")?.focus({ preventScroll: true });

    const rest = list.total - items.length;
    if (rest === 0 && more === document.activeElement) links.get(firstNew?.id)?.focus();
    more.hidden = rest === 0;
    more.textContent = `${number(rest)} more`;
  }

  function mark(id) {
    const hasMoved = id !== markedId;
    markedId = id;
    if (links.has(id)) markedAt = items.indexOf(find(id));
    else if (hasMoved) markedAt = 0;

    const tabStop = links.get(id) ?? links.get(items[0]?.id);
    for (const [rowId, node] of links) {
      node.ariaCurrent = rowId === id ? "true" : null;
      node.tabIndex = node === tabStop ? 0 : -1;
    }
    if (!hasMoved) return;
    if (rows.contains(document.activeElement)) tabStop.focus();
    links.get(id)?.scrollIntoView({ block: "nearest" });
  }

  function find(id) {
    return items.find((item) => item.id === id);
  }

  /** The row after the marked one, for 1, or before it, for -1. */
  function beside(by) {
    const nextHasTakenItsPlace = by > 0 && !links.has(markedId);
    return items[nextHasTakenItsPlace ? markedAt : markedAt + by];
  }

  /** The ids to turn to once the marked note has left: its group, the rows below, then those above. */
  function successors() {
    const group = find(markedId)?.group ?? [];
    const above = items.slice(0, markedAt).reverse();
    return [...group, ...items.slice(markedAt), ...above].map((item) => item.id);
  }

  const element = make("div", {}, problems, rows, more);
  return { element, draw, mark, find, beside, successors };
}
