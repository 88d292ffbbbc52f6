// The page of analytics: a chart for each figure by day, and the lists of queries.

import { get } from "./api.js";
import { showTable } from "./tables.js";
import { element, figure, fill, part } from "./view.js";

/** @import { Collection } from "./api.js" */

/**
 * @typedef {{day: string, searches: number, no_results: number, clicked: number, p95_ms: number | null}} Day
 * @typedef {{query: string, searches: number, no_results: number, click_through: number,
 *   mean_position: number | null}} Query
 * @typedef {{from: string, until: string, days: Day[], top_queries: Query[], queries_without_results: Query[]}} Report
 */

const DAY_MS = 86_400_000;
const REFRESH_MS = 30_000;

const form = /** @type {HTMLFormElement} */ (part("period"));
const chooser = /** @type {HTMLSelectElement} */ (form.elements.namedItem("collection"));
let latest = 0;

/** @param {number} share */
const percent = (share) => `${figure(100 * share)}%`;
/** @param {number} ms */
const latency = (ms) => `${Number(ms.toPrecision(2))} ms`;

/**
 * @param {Day[]} days
 * @param {"searches" | "no_results" | "clicked"} name
 */
const sum = (days, name) => days.reduce((total, day) => total + day[name], 0);

/** @type {[title: string, valueOf: (days: Day[]) => number, format: (value: number) => string][]} */
const FIGURES = [
  ["Searches", (days) => sum(days, "searches"), figure],
  ["Without a result", (days) => sum(days, "no_results") / sum(days, "searches") || 0, percent],
  ["Click-through", (days) => sum(days, "clicked") / sum(days, "searches") || 0, percent],
  ["Latency, p95 of the slowest day", (days) => Math.max(0, ...days.map((day) => day.p95_ms ?? 0)), latency],
];

/** @param {Report} report */
function showDays({ from, until, days }) {
  /** @type {string[]} */
  const dates = [];
  for (let at = Date.parse(from); at <= Date.parse(until); at += DAY_MS)
    dates.push(new Date(at).toISOString().slice(0, 10));
  const charts = FIGURES.map(([title, valueOf, format]) => {
    const values = dates.map((date) => valueOf(days.filter(({ day }) => day === date)));
    const peak = Math.max(...values);
    const bars = values.map((value, index) => {
      const bar = element("span");
      bar.style.height = `${value ? Math.max(2, (100 * value) / peak) : 0}%`;
      bar.title = `${dates[index]}: ${format(value)}`;
      return bar;
    });
    return element(
      "figure.panel",
      element("figcaption.quiet", title),
      element("strong", format(valueOf(days))),
      element("div.bars", ...bars),
      element("small.quiet", `${from} to ${until}, peak ${format(peak)}`),
    );
  });
  fill("report-charts", ...charts);
}

/** @param {Report} report */
function showQueries({ top_queries, queries_without_results }) {
  const top = top_queries.map(({ query, searches, no_results, click_through, mean_position }) => [
    query,
    figure(searches),
    figure(no_results),
    percent(click_through),
    mean_position === null ? "–" : figure(mean_position),
  ]);
  showTable("top-queries", ["Query", "Searches", "No result", "Clicked", "Position"], top, "No searches yet.");
  const empty = queries_without_results.map(({ query, no_results }) => [query, figure(no_results)]);
  showTable("no-results", ["Query", "Searches"], empty, "There are none.");
}

async function refresh() {
  if (part("report").hidden || part("cluster").hidden || !chooser.value) return;
  const url = new URL("v1/analytics", location.href);
  for (const [name, value] of new FormData(form)) url.searchParams.set(name, String(value));
  const number = ++latest;
  let problem = "";
  try {
    const response = await get(url, REFRESH_MS);
    const body = await response.json();
    if (!response.ok) throw new Error(body.detail);
    if (number !== latest) return;
    showDays(body);
    showQueries(body);
  } catch (error) {
    if (number !== latest) return;
    problem = `No report: ${/** @type {Error} */ (error).message}`;
    for (const id of ["report-charts", "top-queries", "no-results"]) fill(id);
  }
  fill("report-note", problem);
  part("report-note").hidden = !problem;
}

function showPage() {
  part("report").hidden = location.hash !== "#analytics";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = (link.getAttribute("href") === "#") === part("report").hidden ? "page" : null;
  }
  refresh();
}

/** @param {Collection[]} collections */
export function offerReports(collections) {
  const names = collections.map(({ name }) => name);
  if (String(names) === String([...chooser.options].map(({ value }) => value))) return;
  chooser.replaceChildren(...names.map((name) => new Option(name, name, false, name === chooser.value)));
  refresh();
}

form.oninput = refresh;
addEventListener("hashchange", showPage);
setInterval(() => document.hidden || refresh(), REFRESH_MS);
showPage();
