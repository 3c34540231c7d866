// The line below the header, which screen readers announce.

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
