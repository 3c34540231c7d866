// One showing of a note: its heading, warnings, buttons or form, and body. Decisions are bound to this showing.

import { noteBody } from "../note/body.js";
import { button, fill, make } from "../shell/dom.js";
import { ACTIONS, undoLabel } from "./actions.js";
import { decide } from "./deciding.js";
import { draftOf } from "./drafts.js";
import { FORMS } from "./forms.js";
import { summary } from "./summary.js";

// Longer than a double-click or a doubled key, and shorter than reading a note.
const UNSEEN_MILLISECONDS = 700;

export function makeSheet(note, { step, splitGroup, isUnasked }) {
  const heading = make("h2", { tabIndex: -1 }, note.title);
  const formPlace = make("div", { id: "form" });
  const offered = note.offer.actions.filter((action) => action in ACTIONS);
  const choices = offered.map(choiceFor);
  if (note.group.length > 0) choices.push({ ...ACTIONS.split, act: () => splitGroup(note) });
  const buttons = choices.map(buttonFor);
  const steps = [button("Previous", () => step(-1), "k"), button("Next", () => step(1), "j")];
  const moves = make("div", { id: "moves" }, steps);
  const bar = make("div", { className: "actions", id: "decisions" }, buttons, moves);
  let isUnseen = isUnasked;
  let isHeld = false;

  const isReady = () => !isUnseen && !isHeld;

  function choiceFor(action) {
    const act = action in FORMS ? () => openForm(action).focus() : () => submit(action);
    const choice = { ...ACTIONS[action], act };
    if (action === "undo") choice.label = undoLabel(note.offer.undoable);
    choice.isPrimary = action === offered[0] && note.offer.needs.length > 0;
    return choice;
  }

  function buttonFor({ label, key, hint, act, isPrimary }) {
    function onclick(event) {
      const isSecondClick = event.detail > 1;
      if (isReady() && !isSecondClick) return act();
    }
    const node = button(label, onclick, key, isPrimary ? "primary" : "");
    node.title = hint;
    return node;
  }

  function showReadiness() {
    // Unlike `disabled`, this leaves the focus where it is.
    const submitters = formPlace.querySelectorAll("button:not([type=button])");
    for (const node of [...buttons, ...submitters]) node.ariaDisabled = String(!isReady());
  }

  async function submit(action, details, onDone) {
    if (!isReady()) return {};
    const { id, version, code_version } = note;
    const decision = { id, version, action, code_version, group: versionsOf(note.group) };
    return decide({ ...decision, ...details }, onDone);
  }

  function keep(winner, losers) {
    return submit("approve", { id: winner.id, version: winner.version, group: versionsOf(losers) });
  }

  function openForm(action) {
    const send = (details, onDone) => submit(action, details, onDone);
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

  function focus({ prefersForm }) {
    const firstField = prefersForm && formPlace.firstChild?.elements[0];
    (firstField || heading).focus({ preventScroll: true });
  }

  setTimeout(() => {
    isUnseen = false;
    showReadiness();
  }, UNSEEN_MILLISECONDS);

  const drafted = offered.find((action) => draftOf(note.id, action));
  if (drafted) openForm(drafted);

  const element = make("article", {}, heading, summary(note), bar, formPlace, noteBody(note, { keep }));
  return { note, element, actionFor, hold, focus };
}

function versionsOf(notes) {
  return Object.fromEntries(notes.map((note) => [note.id, note.version]));
}
