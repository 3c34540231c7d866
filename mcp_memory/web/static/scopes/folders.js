// The table of folders, with a bar for the rule text that an agent gets in each.

import { linkTo } from "../shell/address.js";
import { dim, fill, make, number } from "../shell/dom.js";

export const EXTENTS = { inherited: "inherited", own: "own", partial: "some files" };
const INDENT_PIXELS = 14;

export function legend() {
  const keys = Object.entries(EXTENTS).map(([extent, name]) => [make("i", { className: extent }), name]);
  return make("p", { className: "legend dim" }, "Rule text:", keys);
}

function charsOf(shares) {
  return shares.reduce((sum, share) => sum + share.chars, 0);
}

function bar(folder, most) {
  const parts = Object.entries(EXTENTS).map(([extent, name]) => {
    const chars = charsOf(folder.rules.filter((share) => share.extent === extent));
    const part = make("span", { className: extent, title: `${name}: ${number(chars)}` });
    part.style.width = `${(100 * chars) / most}%`;
    return part;
  });
  return make("div", { className: "bar" }, parts);
}

function row(folder, most) {
  const steps = folder.path === "." ? [] : folder.path.split("/");
  const href = linkTo({ tab: "scopes", path: folder.path });
  const link = make("a", { href, title: folder.path }, steps.at(-1) ?? "(root)");
  link.style.marginLeft = `${INDENT_PIXELS * steps.length}px`;
  return make("tr", {},
    make("td", {}, link),
    make("td", {}, bar(folder, most)),
    make("td", { className: "number" }, number(charsOf(folder.rules))),
    make("td", { className: "number" }, number(folder.notes)));
}

export function folderTable() {
  const body = make("tbody", { id: "map" }, make("tr", {}, dim("td", "Loading…")));
  const headings = make("tr", {},
    make("th", {}, "Folder"),
    make("th", { colSpan: 2, className: "number" }, "Characters of rules"),
    make("th", { className: "number" }, "Notes"));
  const linkOf = (path) => [...body.querySelectorAll("a")].find((link) => link.title === path);
  let drawn = "";
  let marked = null;

  function mark(path) {
    linkOf(marked)?.removeAttribute("aria-current");
    linkOf(path)?.setAttribute("aria-current", "true");
    marked = path;
  }

  function draw(folders) {
    const content = JSON.stringify(folders);
    if (content === drawn) return;
    drawn = content;
    const focusedPath = body.contains(document.activeElement) && document.activeElement.title;
    const most = Math.max(1, ...folders.map((folder) => charsOf(folder.rules)));
    fill(body, folders.map((folder) => row(folder, most)));
    mark(marked);
    linkOf(focusedPath)?.focus();
  }

  return { element: make("table", {}, make("thead", {}, headings), body), draw, mark };
}
