// The Review and Notes tabs.

import { noteBody } from "../note/body.js";
import { place } from "../shell/address.js";
import { button, dim, fill as fillNode, make, number } from "../shell/dom.js";
import { ask, send } from "../shell/server.js";
import { complain, say } from "../shell/status.js";

const byId = (id) => document.getElementById(id);
const fill = (id, ...children) => fillNode(byId(id), children);
const waiting = make("span", { id: "waiting", className: "count" });
const list = { items: [], total: 0, index: 0, state: "", count: 50 };
let shown = null; // the note on display, with the version that a decision is bound to
let busy = false;

const isReviewing = () => place().tab === "review";

async function loadList(keepId, at = 0) {
  const view = location.hash;
  const found = isReviewing() ? await ask("queue")
    : await ask("notes", { words: byId("words").value, state: list.state, count: list.count });
  if (view !== location.hash) return;
  if (isReviewing()) foldGroups(found, keepId);
  const kept = found.items.findIndex((item) => item.id === keepId);
  Object.assign(list, found, { index: kept < 0 ? at : kept });
  const states = Object.entries(found.states ?? {}).sort();
  const all = ["", states.reduce((sum, [, count]) => sum + count, 0)];
  fill("states", [all, ...states].map(([state, count]) => Object.assign(button(`${state || "all"} ${number(count)}`, () => {
    list.state = state;
    return loadList();
  }), { ariaPressed: String(state === list.state) })));
  if (found.problems?.length) complain(found.problems.join("\n"));
  await choose(list.index);
}

// One row stands for each group: the note to keep in view, or else the group's first.
function foldGroups(found, keepId) {
  list.everyRow = found.items;
  const folded = new Set(found.items.find((item) => item.id === keepId)?.group.map((other) => other.id));
  found.items = found.items.filter((item) => {
    if (folded.has(item.id)) return false;
    for (const other of item.group) folded.add(other.id);
    return true;
  });
  found.total -= folded.size;
}

const rowOf = (id) => list.everyRow.find((item) => item.id === id);

function splitGroup() {
  const rows = [shown, ...shown.group].map((member) => rowOf(member.id)).filter(Boolean);
  list.items.splice(list.index, 1, ...rows.map((row) => ({ ...row, group: [] })));
  list.total += shown.group.length;
  return choose(list.index);
}

async function keep({ id, version }, losers) {
  await decide("approve", { id, version, group: Object.fromEntries(losers.map((other) => [other.id, other.version])) });
  await loadList(null, list.index);
}

async function choose(index) {
  shown = null;
  list.index = Math.max(0, Math.min(index, list.items.length - 1));
  if (isReviewing()) waiting.textContent = list.total ? number(list.total) : "";
  const rest = list.total - list.items.length;
  const more = () => {
    list.count += 200;
    return loadList(list.items[list.index].id);
  };
  fill("list", list.items.map((item, n) => make("li", { onclick: () => choose(n), ariaSelected: String(n === list.index) },
    make("div", {}, item.title), dim("div", [item.scope.join(", "), ...item.reasons].join(" · ")))),
  rest > 0 && make("li", { className: "dim", onclick: isReviewing() ? null : more }, `${number(rest)} more`));
  byId("list").children[list.index]?.scrollIntoView({ block: "nearest" });
  const item = list.items[list.index];
  if (!item) return fill("detail", dim("p", isReviewing() ? "Nothing waits for review." : "No notes match."));
  const note = await ask("note", { id: item.id }).catch((error) => {
    fill("detail");
    throw error;
  });
  if (item === list.items[list.index]) showNote((shown = { ...item, ...note }));
}

function actions() {
  const isRetired = ["archived", "rejected", "expired"].includes(shown.state);
  const rest = isRetired ? { u: ["Restore", () => decide("restore")] }
    : { r: ["Reject", askReason], n: ["Renew", () => decide("renew")], x: ["Archive", () => decide("archive")] };
  const group = shown.group?.length ? { g: ["One by one", splitGroup] } : {};
  return { a: ["Approve", () => decide("approve")], e: ["Edit", () => edit()], ...rest, ...group };
}

function showNote(note) {
  fill("detail",
    make("h2", {}, note.title),
    dim("div", [note.id, note.kind, note.scope.join(", "), note.priority, note.privacy, note.state].join(" · ")),
    isReviewing() && note.reasons.join() !== note.state && make("div", { className: "warn" }, note.reasons.join("; ")),
    make("div", { className: "actions", id: "decisions" },
      Object.entries(actions()).map(([key, [label, act]]) => button(label, act, key, key === "a" ? "primary" : "")),
      button("Next", () => choose(list.index + 1), "j"), button("Previous", () => choose(list.index - 1), "k")),
    make("div", { id: "form" }),
    noteBody(note, { keep }));
}

function closeForm() {
  fill("form");
  byId("decisions").hidden = false;
}

function openForm(fields, label, submit) {
  const onsubmit = (event) => {
    event.preventDefault();
    return submit(Object.fromEntries(new FormData(form)));
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const form = make("form", { onsubmit, onkeydown }, Object.entries(fields).map(([name, field]) => make("label", {}, name, field)),
    make("div", { className: "actions" }, make("button", { className: "primary" }, label, make("kbd", {}, "Ctrl+Enter")),
      button("Cancel", closeForm, "Esc")));
  fill("form", form);
  byId("decisions").hidden = true;
  form.elements[0].focus();
}

function askReason() {
  const reason = make("input", { name: "reason", placeholder: "An agent that proposes this again is told why" });
  openForm({ "Reason (optional)": reason }, "Reject", (values) => decide("reject", values));
}

function edit(draft = {}) {
  const { priority, privacy } = shown;
  const now = { ...shown.editable, scope: shown.scope.join("\n"), priority, privacy };
  const start = { ...now, scope: (shown.rescope ?? shown.scope).join("\n"), ...draft };
  const select = (name, choices) => make("select", { name }, choices.map((c) => make("option", { selected: c === start[name] }, c)));
  const save = async (values) => {
    const changes = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== now[name]));
    const scope = changes.scope?.split("\n").filter((line) => line.trim());
    if ((await decide("edit", { changes: { ...changes, scope } })) === false && shown) edit(changes);
  };
  openForm({
    Title: make("input", { name: "title", value: start.title }),
    Body: make("textarea", { name: "body", value: start.body, rows: 7 }),
    "Scope, one path to a line": make("textarea", { name: "scope", value: start.scope, rows: 2 }),
    Priority: select("priority", ["P0", "P1", "P2"]),
    Privacy: select("privacy", ["public", "team", "personal", "private", "sensitive"]),
  }, "Save", save);
}

export async function countWaiting() {
  const found = await ask("queue");
  foldGroups(found);
  waiting.textContent = found.total ? number(found.total) : "";
}

async function decide(action, extra = {}) {
  if (busy || !shown) return;
  busy = true;
  const { id, version } = shown;
  const group = Object.fromEntries((shown.group ?? []).map((other) => [other.id, other.version]));
  try {
    const done = await send("decide", { id, version, action, group, ...extra });
    say([`${done.outcome[0].toUpperCase()}${done.outcome.slice(1)} ${done.id}: ${done.path}`, ...done.remarks].join(" "));
    if (!isReviewing() || action === "edit") {
      await loadList(id, list.index);
      return void (isReviewing() || countWaiting());
    }
    if (done.settled.length < Object.keys(group).length) return void (await loadList(null, list.index));
    list.items = list.items.filter((item) => item.id !== id);
    list.total -= 1;
    await (list.items.length ? choose(list.index) : loadList());
  } catch (error) {
    complain(error.message);
    await choose(list.index); // show the note as it is now
    return false;
  } finally {
    busy = false;
  }
}

addEventListener("keydown", (event) => {
  if (byId("form")?.firstChild) return event.key === "Escape" && closeForm();
  if (!byId("list") || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("form, input")) return;
  const step = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[event.key];
  // A key that is held down must not decide about notes that nobody has read.
  const act = step ? () => choose(list.index + step) : shown && !event.repeat && actions()[event.key]?.[1];
  if (act) {
    event.preventDefault();
    act();
  }
});

function open(main) {
  let typing;
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(loadList, 200);
  };
  const words = make("input", { id: "words", type: "search", ariaLabel: "Filter", placeholder: "Filter by text, scope or id", oninput });
  const filters = make("div", { id: "filters", hidden: isReviewing() }, words, make("div", { id: "states" }));
  fillNode(main, make("aside", {}, filters, make("ol", { id: "list" })), make("section", { id: "detail" }, dim("p", "Loading…")));
  shown = null;
  return { show: () => loadList(), refresh() {} };
}

export const reviewTab = { title: "Review", badge: waiting, open };
export const notesTab = { title: "Notes", open };
