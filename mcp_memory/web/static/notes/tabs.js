// The Review and Notes tabs: one view, over two lists.

import { go } from "../shell/address.js";
import { button, counted } from "../shell/dom.js";
import { allStatesCount } from "./filters.js";
import { openView } from "./view.js";
import { badge } from "./waiting.js";

export { countWaiting } from "./waiting.js";

const queue = {
  view: "queue",
  isQueue: true,
  filterOf: () => ({}),
  whyEmpty: () => "Nothing waits for review.",
};

const everyNote = {
  view: "notes",
  isQueue: false,
  filterOf: ({ words = "", state = "" }) => ({ words, state }),
  whyEmpty(list, { words, state }) {
    const hidden = allStatesCount(list.states);
    if (hidden > 0) {
      const showAll = button("Show all states", () => go({ state: "" }));
      return [`The “${state}” filter hides ${counted(hidden, "note")}. `, showAll];
    }
    if (words) return `No notes match “${words}”.`;
    return "There are no notes yet. Those that agents propose will appear here.";
  },
};

export const reviewTab = { title: "Review", badge, open: (main) => openView(main, queue) };
export const notesTab = { title: "Notes", open: (main) => openView(main, everyNote) };
