// Keeps a list, and the note that is open beside it, in step with the address and the server.

import { go, place, record } from "../shell/address.js";
import { dim, fill, make } from "../shell/dom.js";
import { latestOnly } from "../shell/server.js";
import { complain } from "../shell/status.js";
import { isDeciding, onDecided } from "./deciding.js";
import { makeFilters } from "./filters.js";
import { onKey } from "./keys.js";
import { makeReader } from "./reader.js";
import { makeRows } from "./rows.js";
import { countWaiting, showWaiting } from "./waiting.js";

const FIRST_ROWS = 50;
const MORE_ROWS = 200;

/** `source` is one of the lists in tabs.js. */
export function openView(main, source) {
  const askList = latestOnly();
  const apart = new Set(); // the notes whose groups are taken one by one
  const filters = source.isQueue ? null : makeFilters();
  const rows = makeRows({ showMore });
  const reader = makeReader({ step, splitGroup, showAgain });
  let list = null;
  let listedFilter = null;
  let isClosed = false;

  const filterNow = () => JSON.stringify(source.filterOf(place()));

  /** Says whether the list is now the latest that was asked for. */
  async function load({ note = place().note ?? "", more = 0 } = {}) {
    const filter = filterNow();
    let count = FIRST_ROWS;
    if (filter === listedFilter) count = Math.max(count, list.items.length) + more;
    else listedFilter = null;

    const query = { ...source.filterOf(place()), note, count, apart: [...apart].join(" ") };
    const found = await askList(source.view, query);
    if (!found || isClosed) return false;
    list = found;
    listedFilter = filter;
    filters?.showCounts(list.states);
    rows.draw(list);
    if (source.isQueue) showWaiting(list.waiting);
    return true;
  }

  /** Opens the note that the address names, or else the first. One that is open already is left alone. */
  async function select(options) {
    const id = place().note ?? list.items[0]?.id;
    rows.mark(id);
    if (!id) return reader.showInstead(dim("p", source.whyEmpty(list, place())));
    if (!place().note) record({ note: id });
    if (id !== reader.id()) await reader.open(id, rows.find(id), options);
  }

  async function show(here) {
    filters?.show(here);
    const isListed = filterNow() === listedFilter && (!here.note || rows.find(here.note));
    try {
      if (isListed || (await load())) await select();
    } catch (error) {
      if (isClosed) return;
      const stillOpen = reader.recover(here.note, error);
      if (stillOpen) record({ note: stillOpen });
      rows.mark(stillOpen);
      complain(error.message);
    }
  }

  async function refresh() {
    if (isDeciding() || !(await load())) return;
    await select({ isUnasked: true });
    await reader.checkForChanges();
  }

  async function showMore() {
    if (await load({ more: MORE_ROWS })) await select();
  }

  async function step(by) {
    if (!list) return;
    if (!rows.beside(by) && by > 0 && list.items.length < list.total) await showMore();
    const row = rows.beside(by);
    if (row && !isClosed) go({ note: row.id }, { replaces: true });
  }

  async function showAgain() {
    if (!(await load())) return;
    reader.forget();
    await select({ isUnasked: true });
  }

  function splitGroup(note) {
    for (const member of [note, ...note.group]) apart.add(member.id);
    return showAgain();
  }

  /** A row leaves the list only when the server says so. */
  async function followDecision({ id, action, isDone, from, cleared }) {
    const successors = rows.successors();
    const hasMovedOn = () => action !== "undo" && place().note !== from;
    const next = successors.find((other) => !cleared.includes(other));
    if (source.isQueue && cleared.includes(from) && !hasMovedOn() && rows.find(next)) return turnTo(next, cleared);

    await load({ note: hasMovedOn() ? place().note : id });
    if (isClosed || !list) return;

    const options = { isUnasked: action !== "edit" || !isDone };
    if (!hasMovedOn()) {
      reader.forget();
      if (isDone) record({ note: nextAfter(id, successors) });
      options.isUnasked ||= place().note !== from;
    }
    await select(options);
    // Not awaited, so that the next decision need not wait for it.
    if (!source.isQueue) countWaiting();
  }

  /** Ranking a large queue is slow, so that is done while the person reads the next note. */
  async function turnTo(next, cleared) {
    const items = list.items.filter((item) => !cleared.includes(item.id));
    list = { ...list, items, total: list.total - (list.items.length - items.length) };
    rows.draw(list);
    record({ note: next });
    await select({ isUnasked: true }).finally(() => {
      load(); // not awaited, so that the next decision need not wait for it
    });
  }

  function nextAfter(id, successors) {
    if (!source.isQueue) return id;
    return [id, ...successors].find(rows.find);
  }

  function pressed(event) {
    const steps = { j: 1, k: -1 };
    // Within the note, the arrows scroll.
    if (!reader.element.contains(event.target)) Object.assign(steps, { ArrowDown: 1, ArrowUp: -1 });
    if (event.key in steps) return () => step(steps[event.key]);
    return reader.actionFor(event);
  }

  const stops = [onKey(pressed), onDecided(followDecision)];

  function close() {
    isClosed = true;
    filters?.close();
    for (const stop of stops) stop();
  }

  fill(main, make("aside", {}, filters?.element, rows.element), reader.element);
  return { show, refresh, close };
}
