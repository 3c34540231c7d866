// Lines of code or of a note, with what has changed in them.

import { button, counted, dim, make } from "../shell/dom.js";

const SIDES = { "-": "old", "+": "new", " ": "same" };
const MARKS = { "-": "del", "+": "ins" };
const LONGEST_LINE = 1000;

export function highlighted(text, kind) {
  return kind ? make("span", { className: `code-${kind}` }, text) : text;
}

/** The fields in which two notes differ. */
export function differences(found) {
  return found.map(({ field, lines }) => [
    dim("p", field),
    make("div", { className: "lines difference" }, lines.map((each) => line(each))),
  ]);
}

/** A piece is a text, its kind, and whether it has changed. */
export function line({ sign, number, pieces }) {
  const drawn = pieces.map(([text, kind, isChanged]) => {
    const piece = highlighted(text, kind);
    return isChanged ? make(MARKS[sign], {}, piece) : piece;
  });
  const text = make("span", { className: "line-text" }, drawn);
  if (number && text.textContent.length > LONGEST_LINE) shorten(text);
  return make("div", { className: `line ${SIDES[sign]}` },
    number && make("span", { className: "line-number" }, String(number)),
    make("span", { className: "line-sign" }, sign),
    text);
}

/** For minified code, of which one line can fill many screens. */
function shorten(text) {
  const whole = [...text.childNodes];
  const showAll = () => {
    text.replaceChildren(...whole);
    moveFocusTo(text);
  };
  const label = `Show ${counted(text.textContent.length - LONGEST_LINE, "more character")}`;
  text.replaceChildren(text.textContent.slice(0, LONGEST_LINE), button(label, showAll, null, "small"));
}

/** For when the control that had the focus is gone. */
export function moveFocusTo(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
