// The whole text of a rule's section or a note, in a dialog over the reply that names it.

import { go, place } from "../shell/address.js";
import { button, fill, make } from "../shell/dom.js";
import { latestOnly } from "../shell/server.js";

export function wholeText() {
  const text = make("pre", { tabIndex: 0 });
  const close = button("Close", () => element.close(), "Esc");
  const onclose = () => place().open && go({ open: "" }, { replaces: true });
  const actions = make("div", { className: "actions" }, close);
  const element = make("dialog", { id: "whole", ariaLabel: "The whole text", onclose }, text, actions);
  const askLatest = latestOnly();

  async function show(here) {
    if (!here.open) return element.close();
    fill(text, "Loading…");
    element.showModal();
    const query = { id: here.open, path: here.path ?? "" };
    const found = await askLatest("whole", query).catch((error) => ({ text: error.message }));
    if (found) fill(text, found.text);
  }

  return { element, show };
}
