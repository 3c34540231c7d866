// The code that a note cites. Whatever is folded has a button that shows it.

import { button, dim, make } from "../shell/dom.js";
import { ask } from "../shell/server.js";
import { complain } from "../shell/status.js";
import { line, moveFocusTo } from "./lines.js";

export function citedCode(note) {
  return note.code.map((cited) => listing(note.id, cited));
}

function listing(id, { caption, remark, has_changed: hasChanged, digest, parts }) {
  return make("div", { className: "listing" },
    make("p", { className: `place ${hasChanged ? "warn" : "dim"}` }, caption),
    remark && dim("p", remark),
    parts.length > 0 && make("pre", { className: "lines code" }, drawn(parts, { id, digest })));
}

/** `citation` tells the server which lines are meant. */
function drawn(parts, citation) {
  return parts.map((part) => (part.fold ? foldButton(part, citation) : line(part)));
}

function foldButton({ fold, label }, citation) {
  const unfold = async () => {
    try {
      const { parts } = await ask("code", { ...citation, ...fold });
      if (!control.isConnected) return;
      const lines = drawn(parts, citation);
      control.replaceWith(...lines);
      moveFocusTo(lines[0]);
    } catch (error) {
      complain(error.message);
    }
  };
  const control = button(label, unfold, null, "fold");
  return control;
}
