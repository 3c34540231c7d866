// Shows the tab that the address names.
//
// A tab has a `title`, and `open(main)`, which fills the page and returns a view with:
//   show(place)  draws what the address holds; called at once, and whenever the address changes
//   refresh()    reads again what others may have changed, without disturbing the person
//   close()      optional
// A tab with a `badge` shows that element beside its title, and its view keeps that up to date while it is open.

import { notesTab, reviewTab, countWaiting } from "./notes/tabs.js";
import { scopesTab } from "./scopes/tab.js";
import { linkTo, onMove, place } from "./shell/address.js";
import { make } from "./shell/dom.js";
import { clearOldNews, complain } from "./shell/status.js";
import { statsTab } from "./stats/tab.js";

const TABS = { scopes: scopesTab, review: reviewTab, notes: notesTab, stats: statsTab };
const REFRESH_MILLISECONDS = 15_000;

const lastPlaces = {}; // so that a tab opens where it was left
let open = null;
let isRefreshing = false;

function drawNavigation() {
  for (const link of document.querySelectorAll("nav a")) {
    const name = link.dataset.tab;
    link.href = linkTo(lastPlaces[name] ?? { tab: name });
    link.ariaCurrent = name === open.name ? "page" : null;
  }
}

function showPlace() {
  const here = place();
  const name = Object.hasOwn(TABS, here.tab) ? here.tab : "scopes";
  if (open?.name !== name) {
    open?.view.close?.();
    const main = make("main", { className: name });
    document.querySelector("main").replaceWith(main);
    open = { name, view: TABS[name].open(main) };
  }
  drawNavigation();
  return open.view.show(here);
}

function rememberPlace() {
  lastPlaces[open.name] = { ...place(), tab: open.name };
  drawNavigation();
}

async function updateBadge() {
  if (!TABS[open.name].badge) await countWaiting();
}

/** A return to the window fires two events, and a large store may take longer than the interval. */
async function refresh() {
  if (document.hidden || isRefreshing) return;
  isRefreshing = true;
  try {
    await open.view.refresh();
    await updateBadge();
  } finally {
    isRefreshing = false;
  }
}

for (const [name, tab] of Object.entries(TABS)) {
  const link = make("a", {}, tab.title, tab.badge);
  link.dataset.tab = name;
  document.querySelector("nav").append(link);
}
onMove(({ isQuiet }) => {
  if (!isQuiet) {
    clearOldNews();
    showPlace();
  }
  rememberPlace();
});
addEventListener("unhandledrejection", (event) => complain(event.reason.message));
addEventListener("focus", refresh);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_MILLISECONDS);

// The server does one thing at a time, so the open tab goes first.
showPlace().finally(updateBadge);
rememberPlace();
