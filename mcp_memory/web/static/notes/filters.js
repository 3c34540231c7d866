// The words and the state that narrow the list of notes. Both live in the address.

import { go, place } from "../shell/address.js";
import { button, fill, make, number } from "../shell/dom.js";

const TYPING_MILLISECONDS = 200;

export function allStatesCount(states) {
  return Object.values(states).reduce((sum, count) => sum + count, 0);
}

export function makeFilters() {
  const placeholder = "Filter by text, scope or id";
  const words = make("input", { id: "words", type: "search", ariaLabel: "Filter", placeholder, oninput });
  const states = make("div", { id: "states", role: "group", ariaLabel: "State" });
  let typing = null;
  let drawn = null;

  function oninput() {
    clearTimeout(typing);
    // Back then undoes the whole filter, not each letter of it.
    const apply = () => go({ words: words.value, note: "" }, { replaces: Boolean(place().words) });
    typing = setTimeout(apply, TYPING_MILLISECONDS);
  }

  function show(here) {
    clearTimeout(typing);
    if (words.value !== (here.words ?? "")) words.value = here.words ?? "";
  }

  function stateButton(state, count) {
    const choose = () => go({ state, words: words.value, note: "" });
    const node = button(`${state || "all"} ${number(count)}`, choose);
    node.value = state;
    node.ariaPressed = String(state === (place().state ?? ""));
    return node;
  }

  function showCounts(counts) {
    const listed = new Map(Object.entries(counts));
    // The chosen state keeps its button even with no notes, or it would filter unseen.
    const chosen = place().state;
    if (chosen && !listed.has(chosen)) listed.set(chosen, 0);

    const focused = states.querySelector(":focus")?.value;
    const entries = [["", allStatesCount(counts)], ...[...listed].sort()];
    const drawing = JSON.stringify([entries, chosen]);
    if (drawing === drawn) return;
    drawn = drawing;
    const buttons = entries.map(([state, count]) => stateButton(state, count));
    fill(states, buttons);
    buttons.find((node) => node.value === focused)?.focus();
  }

  const element = make("div", { id: "filters" }, words, states);
  return { element, show, showCounts, close: () => clearTimeout(typing) };
}
