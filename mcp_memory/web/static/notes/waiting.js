// The number beside the Review tab's title.

import { make, number } from "../shell/dom.js";
import { latestOnly } from "../shell/server.js";

const askQueue = latestOnly();

export const badge = make("span", { id: "waiting", className: "count" });

export async function countWaiting() {
  const queue = await askQueue("queue", { count: 0 });
  if (queue) showWaiting(queue.waiting);
}

export function showWaiting(count) {
  badge.textContent = count > 0 ? number(count) : "";
}
