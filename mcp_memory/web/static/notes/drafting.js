// A form that keeps what is typed into it until that is saved or discarded.

import { button, fill, make } from "../shell/dom.js";
import { draftAsText, draftOf, dropDraft, keepDraft } from "./drafts.js";
import { rescue } from "./rescue.js";

/**
 * `fields` gives each label its control, which starts with the value that `saved` has under the control's name.
 * `suggested` values stand in for those. `details(changed)` makes the decision's part from what differs from `saved`.
 */
export function draftedForm({ note, name, label, fields, saved, suggested, details }, { send, close }) {
  const draft = draftOf(note.id, name);
  const messages = make("div", { role: "alert" });
  const controls = Object.values(fields);
  const start = { ...saved, ...suggested, ...draft?.values };
  for (const control of controls) control.value = start[control.name];
  if (draft && draft.version !== note.version) {
    fill(messages, notice("The note has changed since you began this draft. It is below, as it is now."));
  }

  function changed() {
    const edited = controls.filter((control) => control.value !== saved[control.name]);
    return Object.fromEntries(edited.map((control) => [control.name, control.value]));
  }

  function oninput() {
    keepDraft(note.id, name, { values: changed(), version: note.version });
    fill(messages);
  }

  async function save(despite) {
    // An earlier question goes, since its button could do nothing until this is answered.
    fill(messages);
    const { warning, error } = await send({ ...details(changed()), despite }, () => dropDraft(note.id, name));
    if (warning) fill(messages, notice(warning, " ", button("Save anyway", () => save(warning))));
    if (error) fill(messages, notice(error.message), rescueFrom(error));
    messages.scrollIntoView({ block: "nearest" });
  }

  function rescueFrom(error) {
    const text = draftAsText(note.id);
    return text && !error.isBadInput && rescue(text);
  }

  function onsubmit(event) {
    event.preventDefault();
    return save();
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }

  function discard() {
    dropDraft(note.id, name);
    close();
  }

  const submit = make("button", { className: "primary" }, label, make("kbd", {}, "Ctrl+Enter"));
  const form = make(
    "form",
    { onsubmit, oninput, onkeydown },
    Object.entries(fields).map(([caption, control]) => make("label", {}, caption, control)),
    make("div", { className: "actions" }, submit, button("Close", close, "Esc"), button("Discard", discard)),
    messages,
  );
  return form;
}

function notice(...children) {
  return make("div", { className: "notice" }, children);
}
