// What a note says, beside all that a decision on it needs.

import { dim, make, part } from "../shell/dom.js";
import { citedCode } from "./code.js";
import { differences } from "./lines.js";
import { sideBySide } from "./rivals.js";
import { noteText } from "./text.js";

/**
 * `note` is the reply of the `note` view, with its row in the list.
 * `keep(winner, losers)` approves one note and archives others. Each is given as `{ id, version, title }`.
 */
export function noteBody(note, { keep }) {
  const text = noteText(note, "prose");
  const code = part("Cited code", citedCode(note));
  return [
    note.revisions.map(revision),
    hasRivals(note) ? [sideBySide(note, text, keep), code] : beside(part("Note", [text]), code),
    part("From the journal", (note.sources ?? []).map((source) => make("p", {}, source))),
    note.guard && part(`Guard: mcp-memory promote ${note.id}`, [make("pre", {}, note.guard)]),
    part("History", [make("pre", {}, note.history.join("\n")), dim("p", note.path)]),
  ];
}

function hasRivals(note) {
  return note.contenders.length > 0 || note.group?.length > 0;
}

function beside(...columns) {
  return make("div", { className: "beside" }, columns.map((column) => make("div", {}, column)));
}

function revision({ heading, differences: found, other }) {
  return make("div", { className: "revision" }, make("h4", {}, heading), differences(found), other && noteText(other));
}
