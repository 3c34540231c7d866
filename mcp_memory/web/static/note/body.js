// What a note says, beside all that a decision on it needs.

import { dim, make, part } from "../shell/dom.js";
import { citedCode } from "./code.js";
import { differences } from "./lines.js";
import { sideBySide } from "./rivals.js";
import { noteText } from "./text.js";

/**
 * `note` is the reply of the `note` view, with its row in the list.
 * `keep(winner, losers)` approves one note and archives others. Each has its `id` and `version`.
 */
export function noteBody(note, { keep }) {
  const text = noteText(note, "prose");
  const code = part("Cited code", citedCode(note));
  return [
    note.revisions.map(revision),
    note.contenders.length > 0 ? [sideBySide(note, text, keep), code] : beside(part("Note", [text]), code),
    part("From the journal", note.sources.map((source) => make("p", {}, source))),
    note.guard && part("A guard for this rule", guard(note)),
    part("History", [make("pre", {}, note.history.join("\n")), dim("p", note.path)]),
  ];
}

function guard(note) {
  const command = make("code", {}, `mcp-memory promote ${note.id}`);
  return [make("pre", {}, note.guard), dim("p", "To add it, run ", command, ".")];
}

function beside(...columns) {
  return make("div", { className: "beside" }, columns.filter(Boolean).map((column) => make("div", {}, column)));
}

function revision({ heading, differences: found, other }) {
  return make("div", { className: "revision" }, make("h4", {}, heading), differences(found), other && noteText(other));
}
