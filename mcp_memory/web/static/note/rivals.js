// A note beside those that may conflict with it or say much the same.

import { linkTo } from "../shell/address.js";
import { button, dim, make, part } from "../shell/dom.js";
import { differences } from "./lines.js";
import { noteText } from "./text.js";

/** `text` is the note's own, already drawn. */
export function sideBySide(note, text, keep) {
  const [own, ...rivals] = note.contenders;
  const cards = [
    card(own, own.title, text, choice(own, note.contenders, keep)),
    rivals.map((rival) => card(rival, link(rival), noteText(rival), choice(rival, note.contenders, keep))),
  ];
  return part("Side by side", [make("div", { className: "contenders" }, cards), rivals.map(contrast)]);
}

function card(contender, title, ...content) {
  return make("article", { className: "contender", ariaLabel: contender.title },
    make("p", { className: contender.is_conflict ? "warn" : "dim" }, contender.relation),
    make("h4", {}, title),
    dim("p", contender.facts),
    content);
}

/** To its own code and history. */
function link(rival) {
  return make("a", { href: linkTo({ tab: "notes", note: rival.id }) }, rival.title);
}

/** Two notes that conflict may differ in a single word. */
function contrast(rival) {
  return rival.differences.length > 0 && make("details", { className: "contrast", open: rival.is_conflict },
    make("summary", {}, `This note (-) against “${rival.title}” (+)`),
    differences(rival.differences));
}

function choice(winner, everyone, keep) {
  if (!winner.can_be_kept) return null;
  const losers = everyone.filter((other) => winner.archives.includes(other.id));
  const onclick = (event) => {
    // The second click of a double-click would fall on a note that nobody has read.
    if (event.detail <= 1) keep(winner, losers);
  };
  return make("div", { className: "choice" }, dim("p", winner.outcome), button("Keep this one", onclick));
}
