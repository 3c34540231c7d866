// One showing of a note: its heading, warnings, buttons or form, and body. Decisions are bound to this showing.

import { noteBody } from "../note/body.js";
import { button, dim, fill, make } from "../shell/dom.js";
import { decide } from "./deciding.js";
import { draftOf } from "./drafts.js";
import { FORMS } from "./forms.js";

// Longer than a double-click or a doubled key, and shorter than reading a note.
const UNSEEN_MILLISECONDS = 700;

const ACTIONS = {
  approve: { label: "Approve", key: "a" },
  release: { label: "Release…", key: "a" },
  renew: { label: "Renew", key: "n" },
  edit: { label: "Edit", key: "e" },
  reject: { label: "Reject", key: "r" },
  archive: { label: "Archive", key: "x" },
  restore: { label: "Restore", key: "u" },
  undo: { label: "Undo" },
};

export function makeSheet(note, { step, splitGroup, isUnasked }) {
  const heading = make("h2", { tabIndex: -1 }, note.title);
  const formPlace = make("div", { id: "form" });
  const offered = note.offer.actions.filter((action) => action in ACTIONS);
  const choices = offered.map(choiceFor);
  if (note.group.length > 0) choices.push({ label: "One by one", key: "g", act: () => splitGroup(note) });
  const buttons = choices.map(buttonFor);
  const moves = [button("Next", () => step(1), "j"), button("Previous", () => step(-1), "k")];
  const bar = make("div", { className: "actions", id: "decisions" }, buttons, moves);
  let isUnseen = isUnasked;
  let isHeld = false;

  const isReady = () => !isUnseen && !isHeld;

  function choiceFor(action) {
    const act = action in FORMS ? () => openForm(action).focus() : () => submit(action);
    const choice = { ...ACTIONS[action], act };
    if (action === "undo") choice.label = `Undo “${note.offer.undoable}”`;
    choice.isPrimary = action === offered[0] && note.offer.needs.length > 0;
    return choice;
  }

  function buttonFor({ label, key, act, isPrimary }) {
    function onclick(event) {
      const isSecondClick = event.detail > 1;
      if (isReady() && !isSecondClick) return act();
    }
    return button(label, onclick, key, isPrimary ? "primary" : "");
  }

  function showReadiness() {
    // Unlike `disabled`, this leaves the focus where it is.
    const submitters = formPlace.querySelectorAll("button:not([type=button])");
    for (const node of [...buttons, ...submitters]) node.ariaDisabled = String(!isReady());
  }

  async function submit(action, details, onDone) {
    if (!isReady()) return {};
    const { id, version, offer } = note;
    const decision = { id, version, action, code_version: offer.code_version, group: versionsOf(note.group) };
    return decide({ ...decision, ...details }, onDone);
  }

  function keep(winner, losers) {
    const details = { id: winner.id, version: winner.version, group: versionsOf(losers) };
    if (winner.id === note.id && offered.includes("release")) return openForm("release", details).focus();
    return submit("approve", details);
  }

  function openForm(action, shared) {
    const send = (details, onDone) => submit(action, { ...shared, ...details }, onDone);
    const form = FORMS[action](note, { send, close: closeForm });
    fill(formPlace, form);
    bar.hidden = true;
    return form.elements[0];
  }

  function closeForm() {
    fill(formPlace);
    bar.hidden = false;
    heading.focus();
  }

  function actionFor(event) {
    if (formPlace.firstChild) return event.key === "Escape" && closeForm;
    if (event.repeat || !isReady()) return null;
    return choices.find((choice) => choice.key === event.key)?.act;
  }

  function hold(value) {
    isHeld = value;
    showReadiness();
  }

  function focus() {
    (formPlace.firstChild?.elements[0] ?? heading).focus({ preventScroll: true });
  }

  setTimeout(() => {
    isUnseen = false;
    showReadiness();
  }, UNSEEN_MILLISECONDS);

  const drafted = offered.find((action) => draftOf(note.id, action));
  if (drafted) openForm(drafted);

  const element = make("article", {}, heading, facts(note), warnings(note), bar, formPlace, noteBody(note, { keep }));
  return { note, element, actionFor, hold, focus };
}

function versionsOf(notes) {
  return Object.fromEntries(notes.map((note) => [note.id, note.version]));
}

function facts(note) {
  return dim("div", [note.kind, note.scope.join(", "), note.priority, note.privacy, note.state, note.id].join(" · "));
}

function warnings(note) {
  const reasons = new Set([...note.offer.needs, ...note.merits]);
  reasons.delete(note.state);
  const lines = [...reasons, ...note.offer.obstacles];
  if (note.group.length > 0) {
    const titles = note.group.map((other) => `“${other.title}”`).join(", ");
    lines.push(`Approving, rejecting or archiving it archives its other wordings: ${titles}.`);
  }
  if (lines.length === 0) return null;
  return make("ul", { id: "warnings", className: "warn" }, lines.map((line) => make("li", {}, line)));
}
