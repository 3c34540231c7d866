// What stands between a note's title and its buttons: its facts, its warnings, and what speaks for it.

import { dim, make, quoted, withCode } from "../shell/dom.js";

export function summary(note) {
  return [facts(note), warnings(note), merits(note)];
}

function facts(note) {
  return dim("div", [note.kind, note.scope.join(", "), note.priority, note.privacy, note.state, note.id].join(" · "));
}

function warnings(note) {
  const needs = note.offer.needs.filter((need) => need !== note.state && need !== note.review);
  const lines = [...needs, conflicts(note), ...note.offer.obstacles, ...effectsOnGroup(note.group)].filter(Boolean);
  if (lines.length === 0) return null;
  return make("ul", { id: "warnings", className: "warn" }, lines.map((line) => make("li", {}, withCode(line))));
}

function conflicts(note) {
  const rivals = note.contenders.filter((contender) => contender.is_conflict);
  return rivals.length > 0 && `It may conflict with ${quoted(rivals)}.`;
}

/** As review/groups.py settles it. */
function effectsOnGroup(group) {
  const wordings = group.filter((other) => !other.may_correct);
  const corrections = group.filter((other) => other.may_correct);
  return [
    wordings.length > 0 && `Approving, rejecting or archiving it archives its other wordings: ${quoted(wordings)}.`,
    corrections.length > 0 && `Approving it archives ${quoted(corrections)}. Rejecting or archiving it does not.`,
  ];
}

function merits(note) {
  const isSideBySide = (merit) => note.contenders.some((contender) => merit.includes(quoted([contender])));
  const news = note.merits.filter((merit) => !isSideBySide(merit));
  return news.length > 0 && make("p", { id: "merits", className: "dim" }, news.join(" · "));
}
