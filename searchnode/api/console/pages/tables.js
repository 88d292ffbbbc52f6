// Feeders, collections, consumers and jobs.

import { activeFeeder } from "./api.js";
import { badge, element, figure, fill, several, timeSpan } from "./view.js";

/** @import { Feed, Generation, Status } from "./api.js" */
/** @import { Tone } from "./view.js" */

/** @type {Record<string, Tone>} */
const TONES = {
  active: "good",
  succeeded: "good",
  running: "good",
  waiting: "warn",
  retrying: "warn",
  failed: "bad",
  down: "bad",
};

/** @param {string} state */
const stateBadge = (state) => badge(TONES[state] ?? "quiet", state);

/** @param {number} count Of something that should not exist. */
const unwanted = (count) => (count ? badge("bad", figure(count)) : "0");

/**
 * @param {string} id
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 * @param {string} ifEmpty
 */
function showTable(id, headings, rows, ifEmpty) {
  const head = element("tr", ...headings.map((heading) => element("th", heading)));
  const body = rows.map((cells) => element("tr", ...cells.map((cell) => element("td", cell))));
  fill(id, rows.length ? element("table", head, ...body) : element("p.empty", ifEmpty));
}

/**
 * @param {Generation} generation
 * @param {Feed | undefined} feed
 */
function feedBadge(generation, feed) {
  if (!feed) return badge("bad", "not fed");
  if (feed.scanning) return badge("warn", `scanned ${figure(feed.scanned_rows)}`);
  if (feed.stall) return badge("bad", "stalled");
  return generation.state === "current" ? badge("good", "current") : badge("warn", generation.state);
}

/** @param {Status} status */
function showFeeding(status) {
  const feeders = status.feeders.map(({ name, alive, status: own }) => [
    name,
    stateBadge(alive ? own.state : "down"),
    ...[own.updates, own.naks, own.repairs].map(figure),
  ]);
  showTable("feeders", ["Name", "State", "Updates", "NAKs", "Repairs"], feeders, "No feeder is running.");

  const feeds = activeFeeder(status)?.status.collections ?? [];
  const collections = status.generations.flatMap((generation) =>
    generation.collections.map(({ name }) => {
      const feed = feeds.find((own) => own.generation === generation.id && own.name === name);
      return [
        name,
        feedBadge(generation, feed),
        ...(feed ? [figure(feed.backlog), unwanted(feed.set_aside)] : ["–", "–"]),
      ];
    }),
  );
  showTable("collections", ["Name", "State", "Backlog", "Set aside"], collections, "Run freshetctl init.");
}

/** @param {Status} status */
function showWork(status) {
  const workers = status.workers.filter(({ alive }) => alive);
  // Each worker reports on all of them.
  const { consumers = [], jobs = [] } = workers[0]?.status ?? {};
  const ifEmpty = workers.length ? "There are none." : "No worker is running.";
  fill("workers", `on ${several(workers.length, "worker")}`);

  const queues = consumers.map(({ name, kind, queued, oldest_age_s, dead }) => [
    name,
    kind,
    figure(queued),
    timeSpan(oldest_age_s && 1000 * oldest_age_s),
    unwanted(dead),
  ]);
  showTable("consumers", ["Name", "Kind", "Queued", "Oldest", "Dead"], queues, ifEmpty);

  const runs = [...jobs]
    .sort((a, b) => Number(!a.state) - Number(!b.state))
    .map(({ name, schedule, state, last_success_at }) => [
      name,
      stateBadge(state ?? "never run"),
      schedule || "by hand",
      last_success_at ? `${timeSpan(Date.now() - Date.parse(last_success_at))} ago` : "–",
    ]);
  showTable("jobs", ["Name", "State", "Schedule", "Last success"], runs, ifEmpty);
}

/** @param {Status} status */
export function showTables(status) {
  showFeeding(status);
  showWork(status);
}
