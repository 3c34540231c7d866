// The Stats tab: a chart for each kind of count, from the day that the address names.

import { go } from "../shell/address.js";
import { dim, fill, make } from "../shell/dom.js";
import { latestOnly } from "../shell/server.js";
import { chart } from "./chart.js";
import { dayFilter } from "./filter.js";

export const statsTab = { title: "Stats", open };

function open(main) {
  const ask = latestOnly();
  const filter = dayFilter((since) => go({ since }));
  const remarks = make("div", { className: "remarks" });
  const charts = make("div", { className: "charts" });
  const unfolded = new Set(); // the charts that show all their lines
  let since = "";
  let drawn = "";
  fill(main, make("section", {}, filter.element, remarks, charts));

  function draw(data) {
    // Drawing the same again would only take the focus away.
    if (JSON.stringify(data) === drawn) return;
    drawn = JSON.stringify(data);
    const focused = charts.contains(document.activeElement) && document.activeElement.id;
    fill(remarks, data.remarks.map((remark) => dim("p", remark)));
    fill(charts, data.charts.map((each) => chart(each, unfolded)));
    if (focused) document.getElementById(focused)?.focus();
  }

  function drawFault(error) {
    drawn = "";
    fill(remarks, make("p", { className: "warn", role: "alert" }, error.message));
    fill(charts);
  }

  async function show(place) {
    since = place.since ?? "";
    const data = await ask("stats", { since }).catch(drawFault);
    if (!data) return;
    filter.show(data.since, data.until);
    draw(data);
  }

  async function refresh() {
    if (!drawn) return show({ since });
    const data = await ask("stats", { since });
    if (data) draw(data);
  }

  return { show, refresh };
}
