// The decisions that take more than a key. Each makes a form from a note and `{ send, close }`.

import { button, make } from "../shell/dom.js";
import { draftedForm } from "./drafting.js";

export const FORMS = { edit, reject, release };

function edit(note, sheet) {
  const { priority, privacy, offer } = note;
  const fields = {
    Title: make("input", { name: "title" }),
    Body: make("textarea", { name: "body", rows: 7 }),
    "Symptom: the error that recalls this note": make("textarea", { name: "symptom", rows: 1 }),
    "Scope: paths from the root, on separate lines or with commas": make("textarea", { name: "scope", rows: 2 }),
    Priority: select("priority", ["P0", "P1", "P2"]),
    Privacy: select("privacy", ["public", "team", "personal", "private", "sensitive"]),
  };
  const saved = { ...note.editable, scope: note.scope.join("\n"), priority, privacy };
  const suggested = offer.rescope && { scope: offer.rescope.join("\n") };
  const details = (changes) => ({ changes });
  return draftedForm({ note, name: "edit", label: "Save", fields, saved, suggested, details }, sheet);
}

function select(name, choices) {
  return make("select", { name }, choices.map((choice) => make("option", {}, choice)));
}

function reject(note, sheet) {
  const placeholder = "An agent that proposes this again is told why";
  const fields = { "Reason (optional)": make("input", { name: "reason", placeholder }) };
  const details = ({ reason }) => ({ reason });
  return draftedForm({ note, name: "reject", label: "Reject", fields, saved: { reason: "" }, details }, sheet);
}

function release(note, { send, close }) {
  const agreement = make("input", { type: "checkbox", name: "agreed", required: true });
  function onsubmit(event) {
    event.preventDefault();
    return send();
  }
  return make(
    "form",
    { onsubmit, className: "notice refusal" },
    make("p", {}, `No agent gets this note, because it is quarantined: ${note.reason ?? "no reason is recorded"}.`),
    make("label", { className: "agreement" }, agreement, "I have read the whole note, and agents may follow it"),
    make("div", { className: "actions" }, make("button", {}, "Release and approve"), button("Cancel", close, "Esc")),
  );
}
