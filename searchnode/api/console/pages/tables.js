// Feeders, collections, consumers and jobs, and the rows and events that went wrong.

import { activeFeeder, isHeard, served } from "./api.js";
import { badge, element, figure, fill, part, several, stateBadge, timeSpan } from "./view.js";

/** @import { Feed, Status } from "./api.js" */

/** @param {number} count Of something that should not exist. */
const unwanted = (count) => (count ? badge("bad", figure(count)) : "0");

/**
 * @param {string} id
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 * @param {string} ifEmpty
 */
export function showTable(id, headings, rows, ifEmpty) {
  const head = element("tr", ...headings.map((heading) => element("th", heading)));
  const body = rows.map((cells) => element("tr", ...cells.map((cell) => element("td", cell))));
  fill(id, rows.length ? element("table", head, ...body) : element("p.empty", ifEmpty));
}

/** @param {Feed | undefined} feed */
function feedBadge(feed) {
  if (!feed) return badge("bad", "not fed");
  if (feed.scanning) return badge("warn", `scanned ${figure(feed.scanned_rows)}`);
  return feed.stall ? badge("bad", "stalled") : badge("good", "current");
}

/** @param {Status} status */
function showFeeders(status) {
  const feeders = status.feeders
    .filter(({ state }) => state !== "replaced")
    .map(({ name, state, status: own }) => [
      name,
      stateBadge(state),
      ...[own.updates, own.naks, own.repairs].map(figure),
    ]);
  showTable("feeders", ["Name", "State", "Updates", "NAKs", "Repairs"], feeders, "No feeder is known.");
}

/**
 * A row for each name, whichever generations have it.
 * @param {Status} status
 */
function showCollections(status) {
  const { collections: feeds = [], audit } = activeFeeder(status)?.status ?? {};
  const current = served(status);
  const building = status.generations.find((generation) => generation !== current && generation.state === "building");
  const names = new Set(
    [current, building].flatMap((generation) => generation?.collections.map(({ name }) => name) ?? []),
  );
  const rows = [...names].map((name) => {
    const [feed, next] = [current, building].map((generation) =>
      feeds.find((own) => own.generation === generation?.id && own.name === name),
    );
    const state = element("span", feed || !next ? feedBadge(feed) : "");
    if (next) state.append(" ", badge("quiet", `rebuilding: ${figure(next.scanned_rows)}`));
    const audited = audit?.collections?.find((own) => own.name === name);
    return [
      name,
      state,
      ...(feed ? [figure(feed.backlog), unwanted(feed.set_aside)] : ["–", "–"]),
      ...(audited ? [figure(audited.checked), unwanted(audited.drifted)] : ["–", "–"]),
    ];
  });
  showTable(
    "collections",
    ["Name", "State", "Backlog", "Set aside", "Audited", "Drift"],
    rows,
    "No collection is known.",
  );
}

/**
 * Each worker reports on all consumers and jobs. One that is dead shows how things stood.
 * @param {Status} status
 */
const workReport = ({ workers }) => [...workers].sort((a, b) => a.age_ms - b.age_ms)[0]?.status ?? {};

/**
 * Rows and events that need attention, in a section that is there only while it has some.
 * @param {string} id
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
function showCases(id, headings, rows) {
  showTable(id, headings, rows, "");
  /** @type {HTMLElement} */ (part(id).parentElement).hidden = !rows.length;
}

/** @param {Status} status */
function showAllCases(status) {
  const { set_aside = [], collections = [] } = activeFeeder(status)?.status.audit ?? {};
  const setAside = set_aside.map(({ collection, id, problem }) => [collection, id, problem]);
  showCases("set-aside", ["Collection", "Id", "Why"], setAside);
  const drift = collections.flatMap(({ name, examples }) => examples.map(({ id, what }) => [name, id, what]));
  showCases("drift", ["Collection", "Id", "What the audit found"], drift);
  const { dead_letters = [] } = workReport(status);
  const letters = dead_letters.map(({ consumer, name, key, error }) => [consumer, `${name} ${key ?? ""}`, error ?? ""]);
  showCases("dead-letters", ["Consumer", "Event", "Why"], letters);
}

/** @param {Status} status */
function showWork(status) {
  const running = status.workers.filter(isHeard).length;
  const { consumers = [], jobs = [] } = workReport(status);
  const ifEmpty = running ? "There are none." : "No worker is running.";
  fill("workers", running || !status.workers.length ? `on ${several(running, "worker")}` : "as a worker last saw them");

  const queues = consumers.map(({ name, kind, queued, retrying, oldest_age_s, dead }) => [
    name,
    kind,
    figure(queued),
    retrying ? badge("warn", figure(retrying)) : "0",
    timeSpan(oldest_age_s && 1000 * oldest_age_s),
    unwanted(dead),
  ]);
  showTable("consumers", ["Name", "Kind", "Queued", "Retrying", "Oldest", "Dead"], queues, ifEmpty);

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
function showAlerts(status) {
  const rows = (workReport(status).alerts ?? []).map((alert) => [
    alert.name,
    figure(alert.searches),
    unwanted(alert.set_aside),
    figure(alert.raised),
    alert.held_back ? badge("warn", figure(alert.held_back)) : "0",
    timeSpan(1000 * alert.lag_s) + (alert.waits_for ? `, waiting for ${alert.waits_for}` : ""),
  ]);
  showCases("saved-searches", ["Name", "Searches", "Set aside", "Events", "Held back", "Lag"], rows);
}

/** @param {Status} status */
export function showTables(status) {
  showFeeders(status);
  showCollections(status);
  showWork(status);
  showAlerts(status);
  showAllCases(status);
}
