// What an agent gets for a path, and why.

import { linkTo } from "../shell/address.js";
import { counted, dim, make, number, part } from "../shell/dom.js";
import { EXTENTS } from "./folders.js";

export function offsetsOf(here) {
  return here.pages?.split(",") ?? [];
}

function replyText(pieces, here) {
  const nodes = pieces.map(({ text, is_id: isId }) => {
    if (!isId) return text;
    return make("a", { href: linkTo({ ...here, open: text }), title: "Show the whole text" }, text);
  });
  return make("pre", { id: "reply" }, nodes);
}

/** The links go by `here`, which is what is shown, and not by what has been typed since. */
function paging(nextOffset, here) {
  const offsets = offsetsOf(here);
  const link = (id, label, pages) => make("a", { id, href: linkTo({ ...here, open: "", pages: pages.join() }) }, label);
  if (!offsets.length && !nextOffset) return null;
  return make("div", { className: "actions paging" },
    offsets.length > 0 && link("previous-page", "Previous page", offsets.slice(0, -1)),
    dim("span", `Page ${offsets.length + 1}`),
    nextOffset && link("next-page", "Next page", [...offsets, nextOffset]));
}

function table(className, rows) {
  return make("table", { className }, rows.map((cells) => make("tr", {}, cells)));
}

function shareCells(share) {
  const example = share.example && make("a", { href: linkTo({ tab: "scopes", path: share.example }) }, share.example);
  return [
    make("td", {}, share.file),
    dim("td", EXTENTS[share.extent], example && [", such as ", example], !share.chars && "; a copy of others"),
    make("td", { className: "number" }, number(share.chars)),
  ];
}

function reasonCells(item) {
  const name = item.notes ? `${counted(item.notes, "note")} on ${item.name}` : item.name;
  return [make("td", {}, name), dim("td", item.reason)];
}

function reasons(why) {
  const applying = why.filter((item) => item.applies);
  const others = why.filter((item) => !item.applies);
  const summary = make("summary", {}, `${number(others.length)} that do not apply`);
  return [
    applying.length ? table("why", applying.map(reasonCells)) : dim("p", "Nothing applies here."),
    others.length > 0 && make("details", {}, summary, table("why", others.map(reasonCells))),
  ];
}

/** `load` is the path's row in the table of folders, if it has one. */
export function answer(found, load, here) {
  return [
    part("What an agent gets", [replyText(found.reply, here), paging(found.next_offset, here)]),
    load?.rules.length > 0 && part("Characters of rules in this folder", [table("shares", load.rules.map(shareCells))]),
    part("Why", reasons(found.why)),
    found.problems.map((problem) => make("p", { className: "warn" }, problem)),
  ];
}
