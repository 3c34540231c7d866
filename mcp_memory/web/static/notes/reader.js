// The pane that holds the open note. What it shows changes only when the person asks or decides.

import { button, dim, fill, make } from "../shell/dom.js";
import { latestOnly } from "../shell/server.js";
import { takeLastWord } from "./deciding.js";
import { draftAsText } from "./drafts.js";
import { rescue } from "./rescue.js";
import { makeSheet } from "./sheet.js";

/** `moves` holds what the view does for a note's buttons: `step`, `splitGroup` and `showAgain`. */
export function makeReader(moves) {
  const askNote = latestOnly();
  const element = make("section", { id: "detail" }, dim("p", "Loading…"));
  const news = make("div", { id: "news", role: "status" });
  let wantedId = null;
  let sheet = null;
  let isLoading = false;

  /** With `isUnasked`, the note takes no decision for a moment, since the person has not seen it yet. */
  async function open(id, row, { isUnasked = false } = {}) {
    const group = (row?.group ?? []).map((other) => other.id).join(" ");
    wantedId = id;
    setLoading(true);
    const found = await askNote("note", { id, group }).catch((error) => {
      wantedId = null;
      setLoading(false);
      throw error;
    });
    if (!found || id !== wantedId) return;

    const isSameNote = sheet?.note.id === id;
    sheet = makeSheet({ group: [], merits: [], sources: [], ...row, ...found }, { ...moves, isUnasked });
    const hadFocus = element.contains(document.activeElement);
    draw(news, sheet.element);
    // On the way through the list, a draft's form must not catch the next j or k.
    if (hadFocus) sheet.focus({ prefersForm: isSameNote });
    if (!isSameNote) element.scrollTop = 0;
  }

  function setLoading(value) {
    isLoading = value;
    element.ariaBusy = String(value);
    sheet?.hold(value);
  }

  function draw(...children) {
    const lastWord = takeLastWord();
    fill(news);
    fill(element, lastWord, children);
    setLoading(false);
    if (lastWord) element.scrollTop = 0;
  }

  function showInstead(message) {
    const isShowingIt = !sheet && element.lastChild.textContent === message.textContent;
    wantedId = null;
    sheet = null;
    if (!isShowingIt) draw(message);
  }

  /** After a failure to open `id`. Without a server, the note on display stays, and its id is returned. */
  function recover(id, error) {
    if (sheet && !error.isRefusal) {
      wantedId = sheet.note.id;
      return wantedId;
    }
    const draft = draftAsText(id);
    showInstead(make("div", {}, make("p", { className: "warn" }, error.message), draft && rescue(draft)));
    return null;
  }

  async function checkForChanges() {
    if (!sheet || isLoading) return;
    const { note } = sheet;
    const now = await askNote("freshness", { id: note.id }).catch((error) => {
      if (!error.isRefusal) throw error;
      fill(news, make("div", { className: "notice" }, error.message));
    });
    if (!now || note !== sheet?.note || news.firstChild || stateOf(now) === stateOf(note)) return;
    const text = "This note or its code has changed since it was shown. ";
    fill(news, make("div", { className: "notice" }, text, button("Show it as it is now", moves.showAgain)));
  }

  return {
    element,
    open,
    showInstead,
    recover,
    checkForChanges,
    id: () => wantedId,
    forget: () => (wantedId = null),
    actionFor: (event) => sheet?.actionFor(event),
  };
}

function stateOf(note) {
  return [note.version, note.state, note.code_version].join();
}
