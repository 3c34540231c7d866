// Sending one decision at a time, telling its outcome, and offering to take it back.

import { place } from "../shell/address.js";
import { button, make, withCode } from "../shell/dom.js";
import { send } from "../shell/server.js";
import { complain, say } from "../shell/status.js";
import { onKey } from "./keys.js";
import { countWaiting } from "./waiting.js";

let underWay = null;
let follow = null;
let undoButton = null;
let lastWord = null; // what the server said of the last decision, beyond its outcome

export function isDeciding() {
  return underWay !== null;
}

/** The open view hears of each decision, whether it was made or refused. Returns a function that ends that. */
export function onDecided(listener) {
  follow = listener;
  return () => (follow = null);
}

/** The last decision's remarks or refusal, to be shown once. */
export function takeLastWord() {
  const word = lastWord;
  lastWord = null;
  return word;
}

/**
 * `decision` is as web/decisions.py reads it. `onDone` runs before anything is drawn again.
 * Gives `{ warning }` or `{ error }` if a form should stay as it is and say so.
 */
export async function decide(decision, onDone) {
  if (underWay) return {};
  underWay = carryOut(decision, onDone);
  try {
    return await underWay;
  } finally {
    underWay = null;
  }
}

async function carryOut(decision, onDone) {
  const { id, action } = decision;
  const from = place().note;
  let reply;
  try {
    reply = await send("decide", decision);
  } catch (error) {
    complain(error.message);
    if (!error.isRefusal) return { error };
    lastWord = make("div", { className: "notice refusal" }, withCode(error.message));
    await follow?.({ id, action, from, isDone: false, cleared: [] });
    return {};
  }
  if (reply.warning) return reply;

  onDone?.();
  tell(reply, action);
  if (follow) await follow({ id, action, from, isDone: true, cleared: reply.cleared });
  else await countWaiting();
  return {};
}

function tell(done, action) {
  let outcome = done.outcome[0].toUpperCase() + done.outcome.slice(1);
  if (action === "undo") outcome = "Took back the last decision on";
  const headline = `${outcome} “${done.title}”.`;
  // On a narrow page it can appear under the second click of a double-click.
  const onclick = (event) => event.detail <= 1 && undo(done);
  undoButton = action === "undo" ? null : button("Undo", onclick, "z");
  say(headline, " ", undoButton);

  const remarks = done.remarks.map((remark) => make("li", {}, withCode(remark)));
  lastWord = remarks.length > 0 && make("div", { className: "notice remarks" }, headline, make("ul", {}, remarks));
}

async function undo({ id, version }) {
  // The offer appears while the list is still being read again.
  const offer = undoButton;
  await underWay?.catch(() => {});
  if (offer.isConnected) await decide({ id, version, action: "undo" });
}

onKey((event) => {
  if (event.key === "z" && !event.repeat && undoButton?.isConnected) return () => undoButton.click();
});
