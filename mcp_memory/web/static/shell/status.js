// The line at the foot of the page, which screen readers announce.

import { fill } from "./dom.js";

const status = document.getElementById("status");

/** Takes text and elements. With none, it clears the line. */
export function say(...children) {
  status.className = "";
  fill(status, children);
}

export function complain(text) {
  say(text);
  status.className = "error";
}

/** For when the person has moved on. A message that offers something, such as Undo, stays. */
export function clearOldNews() {
  if (!status.querySelector("button")) say();
}
