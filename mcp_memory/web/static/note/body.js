// What a note says, beside all that a decision on it needs.

import { button, dim, make, part } from "../shell/dom.js";

/** `note` is the reply of the `note` view, with its row in the list. */
export function noteBody(note, { canChoose, chooseWording }) {
  const prose = (text) => make("p", { className: "prose" }, text);
  const code = note.code.flatMap((cited) => [
    make("p", { className: `place ${cited.state.startsWith("evidence") ? "warn" : "dim"}` }, `${cited.place} · ${cited.state}`),
    cited.lines.length > 0 && make("pre", { className: "code" },
      cited.lines.map((line, n) => make("div", {}, `${String(cited.first_line + n).padStart(4)}  ${line}`))),
  ]);
  return [
    make("div", { className: "beside" },
      make("div", {}, part("Note", [prose(note.content)]), part("Symptom", note.symptom ? [make("pre", {}, note.symptom)] : []),
        part("In its group: a decision on this note archives these", (note.group ?? []).flatMap((other) => [
          prose(`${other.id} of ${other.day}\n${other.text}`),
          canChoose(other.id) && button("Choose this wording", () => chooseWording(other.id))])),
        part("Replaces or conflicts with", note.related.map((other) => prose(`${other.id} of ${other.day}\n${other.text}`))),
        part("From the journal", (note.sources ?? []).map(prose))),
      make("div", {}, part("Cited code", code.length ? code : [dim("p", "This note cites none.")]),
        part(`Guard: mcp-memory promote ${note.id}`, note.guard ? [make("pre", {}, note.guard)] : []))),
    part("History", [make("pre", {}, note.history.join("\n")), dim("p", note.path)])];
}
