// How to get a draft back once the server has stopped.

import { button, make } from "../shell/dom.js";
import { say } from "../shell/status.js";

export function rescue(draft) {
  async function copy() {
    await navigator.clipboard.writeText(draft);
    say("The draft is copied.");
  }
  // The browser gives what it has stored only to a page on the same port.
  const command = make("code", {}, `mcp-memory ui --port ${location.port}`);
  return make(
    "div",
    { className: "notice", id: "rescue" },
    make("p", {}, "Your draft is not saved yet. Run ", command, " and open this note there to find it again."),
    make("pre", {}, draft),
    make("div", { className: "actions" }, button("Copy the draft", copy)),
  );
}
