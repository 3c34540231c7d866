// The address holds the place, as in `#notes?state=active&note=n-…`, so that reload and Back keep it.

const listeners = [];

/** The tab's name and the other parts of the address, all as text. */
export function place() {
  const [tab, ...rest] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(rest.join("?"))), tab: tab || "scopes" };
}

/** Empty parts are left out. */
export function linkTo({ tab, ...parts }) {
  const query = String(new URLSearchParams(Object.entries(parts).filter(([, value]) => value)));
  return query ? `#${tab}?${query}` : `#${tab}`;
}

/** Changes parts of the place and shows it. Back undoes that, unless it `replaces` the present one. */
export function go(changes, { replaces = false } = {}) {
  write(changes, replaces);
  announce(false);
}

/** Records what is already on display. */
export function record(changes) {
  write(changes, true);
  announce(true);
}

export function onMove(listener) {
  listeners.push(listener);
}

function write(changes, replaces) {
  const link = linkTo({ ...place(), ...changes });
  if (replaces || link === location.hash) history.replaceState(null, "", link);
  else history.pushState(null, "", link);
}

function announce(isQuiet) {
  for (const listener of listeners) listener({ isQuiet });
}

addEventListener("hashchange", () => announce(false));
