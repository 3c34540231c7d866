// The Scopes tab. Its address holds `path`, `query`, `pages` (the offsets of the pages after the first) and `open`.

import { go } from "../shell/address.js";
import { dim, fill, make } from "../shell/dom.js";
import { ask, latestOnly } from "../shell/server.js";
import { answer, offsetsOf } from "./answer.js";
import { folderTable, legend } from "./folders.js";
import { wholeText } from "./whole.js";

function lookupForm() {
  const path = make("input", { id: "path", ariaLabel: "Path", placeholder: "File or folder", spellcheck: false });
  const query = make("input", { id: "query", ariaLabel: "Query", placeholder: "Query (optional)" });
  const onsubmit = (event) => {
    event.preventDefault();
    go({ path: path.value, query: query.value, pages: "", open: "" });
  };
  const submit = make("button", { className: "primary" }, "Look up");
  return { element: make("form", { id: "lookup", onsubmit }, path, query, submit), path, query };
}

function open(main) {
  const form = lookupForm();
  const table = folderTable();
  const whole = wholeText();
  const result = make("div", { id: "answer" });
  const askLatest = latestOnly();
  let folders = [];
  let asked = null; // the place whose answer is on display, or on its way
  let drawn = "";

  async function loadFolders() {
    ({ folders } = await ask("folders"));
    table.draw(folders);
  }

  async function loadAnswer(foldersLoaded) {
    const here = asked;
    const query = { path: here.path ?? "", query: here.query ?? "", offset: offsetsOf(here).at(-1) ?? 0 };
    const [found] = await Promise.all([askLatest("lookup", query), foldersLoaded]);
    if (!found) return;
    const load = folders.find((folder) => folder.path === found.folder);
    // Drawing the same again would close what is open, and lose the focus.
    const content = JSON.stringify([query, found, load]);
    if (content === drawn) return;
    drawn = content;
    const focusedId = result.contains(document.activeElement) && document.activeElement.id;
    fill(result, answer(found, load, here));
    table.mark(found.folder);
    if (focusedId) (document.getElementById(focusedId) ?? result.querySelector(".actions a"))?.focus();
  }

  async function show(here) {
    const isNewQuestion = !asked || here.path !== asked.path || here.query !== asked.query;
    const foldersLoaded = asked ? null : loadFolders();
    asked = here;
    if (isNewQuestion) {
      form.path.value = here.path ?? "";
      form.query.value = here.query ?? "";
      drawn = "";
      fill(result, dim("p", "Loading…"));
    }
    await Promise.all([loadAnswer(foldersLoaded).catch(showFault), whole.show(here)]);
  }

  /** An answer that is on display stays there, and the status line gets the fault. */
  function showFault(error) {
    if (drawn) throw error;
    fill(result, make("p", { className: "warn", role: "alert" }, error.message));
  }

  function refresh() {
    return loadAnswer(loadFolders()).catch(showFault);
  }

  fill(main, make("aside", {}, legend(), table.element), make("section", {}, form.element, result), whole.element);
  return { show, refresh };
}

export const scopesTab = { title: "Scopes", open };
