// A note beside those that may conflict with it or say much the same.

import { button, dim, fill, make, part } from "../shell/dom.js";
import { ask } from "../shell/server.js";
import { differences } from "./lines.js";
import { noteText } from "./text.js";

/** `text` is the note's own, already drawn. */
export function sideBySide(note, text, keep) {
  const cards = make("div", { className: "contenders" });
  const contrasts = make("div", {});
  const draw = (contenders) => {
    if (contenders.length === 0) return fill(cards, text);
    // Its own card shows the text that came with `note`, so a decision is bound to that version.
    const everyone = [{ ...contenders[0], version: note.version }, ...contenders.slice(1)];
    fill(cards, everyone.map((each, n) => card(each, n === 0 ? text : noteText(each), everyone, keep)));
    fill(contrasts, everyone.map(contrast));
  };
  const group = (note.group ?? []).map((other) => other.id);
  if (group.length === 0) {
    draw(note.contenders);
  } else {
    // Only the queue knows a note's group. Until it has been read, there is no button whose meaning could change.
    fill(cards, text, dim("p", "Loading its other wordings…"));
    ask("contenders", { id: note.id, group: group.join(" ") }).then((found) => draw(found.contenders));
  }
  return part("Side by side", [cards, contrasts]);
}

function card(contender, text, everyone, keep) {
  return make("article", { className: "contender", ariaLabel: contender.title },
    make("p", { className: contender.is_conflict ? "warn" : "dim" }, contender.relation),
    make("h4", {}, contender.title),
    dim("p", contender.facts),
    text,
    contender.can_be_kept && choice(contender, everyone, keep));
}

/** Two notes that conflict may differ in a single word. */
function contrast(rival) {
  return rival.differences.length > 0 && make("details", { className: "contrast", open: rival.is_conflict },
    make("summary", {}, `This note (-) against "${rival.title}" (+)`),
    differences(rival.differences));
}

function choice(winner, everyone, keep) {
  const losers = everyone.filter((other) => winner.archives.includes(other.id));
  const onclick = (event) => {
    // The second click of a double-click would fall on a note that nobody has read.
    if (event.detail <= 1) keep(asShown(winner), losers.map(asShown));
  };
  return make("div", { className: "choice" }, dim("p", winner.outcome), button("Keep this one", onclick));
}

function asShown({ id, version, title }) {
  return { id, version, title };
}
