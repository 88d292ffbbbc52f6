import { activeFeeder, get, hasKey, served, servedReplica, setKey } from "./api.js";
import { showCharts } from "./charts.js";
import { nodeState, showGrid } from "./grid.js";
import { offerCollections } from "./playground.js";
import { showTables } from "./tables.js";
import { badge, element, fill, part, several, timeSpan } from "./view.js";

/** @import { Status } from "./api.js" */

const POLL_MS = 1000;
const STALE_MEMBERS_MS = 5000;

/**
 * What an operator should know, the worst first.
 * @param {Status} status
 */
function* problems(status) {
  if ((status.members_age_ms ?? Infinity) > STALE_MEMBERS_MS) {
    yield `This node cannot read the search DB. What it knows of the others is ${timeSpan(status.members_age_ms)} old.`;
  }
  const serving = status.nodes.filter((node) => node.alive && servedReplica(status, node)?.ready);
  for (let column = 0; column < (served(status)?.columns ?? 0); column++) {
    if (!serving.some((node) => node.status.column === column))
      yield `Column ${column} has no ready node: searches fail.`;
  }
  if (!activeFeeder(status)) yield "No feeder is active: search is getting stale.";
  for (const { name, status: own } of status.feeders.filter(({ alive }) => alive)) {
    if (own.problem) yield `Feeder ${name}: ${own.problem}`;
    for (const feed of own.collections ?? []) {
      if (feed.stall) yield `${feed.name}: ${feed.stall}`;
      if (feed.set_aside) yield `${feed.name}: ${several(feed.set_aside, "row")} set aside. See freshetctl status.`;
    }
  }
  for (const node of status.nodes) {
    const [, state] = nodeState(status, node);
    if (state === "down" || state === "lagging") yield `Node ${node.address} is ${state}.`;
  }
  const { consumers = [], jobs = [] } = status.workers.find(({ alive }) => alive)?.status ?? {};
  for (const { name, dead } of consumers) if (dead) yield `Consumer ${name} has ${several(dead, "dead letter")}.`;
  for (const { name, state } of jobs) if (state === "failed") yield `Job ${name} failed. See freshetctl jobs history.`;
}

/** @param {string[]} alerts */
function showAlerts(alerts) {
  fill("alerts", ...alerts.map((alert) => element("li", alert)));
  fill("verdict", alerts.length ? badge("bad", several(alerts.length, "problem")) : badge("good", "Healthy"));
}

/** @param {Status} status */
function show(status) {
  part("cluster").hidden = false;
  part("unlock").hidden = true;
  fill("about", `${status.version} · ${location.host}`);
  showAlerts([...problems(status)]);
  showCharts(status);
  showGrid(status);
  showTables(status);
  offerCollections(served(status)?.collections ?? []);
}

/** @param {string} refusal */
function askForKey(refusal) {
  fill("refusal", hasKey() ? refusal : "");
  fill("verdict");
  setKey();
  part("cluster").hidden = true;
  part("unlock").hidden = false;
  part("key").focus();
}

async function poll() {
  try {
    const response = await get("v1/status");
    const body = await response.json();
    if (response.status === 401 || response.status === 403) return askForKey(body.detail);
    if (!response.ok) throw new Error(body.detail);
    show(body);
  } catch (error) {
    part("cluster").hidden = false;
    showAlerts([`No status from this node (${/** @type {Error} */ (error).message}). What follows is out of date.`]);
  }
  setTimeout(poll, POLL_MS);
}

part("unlock").onsubmit = (event) => {
  event.preventDefault();
  // A header carries bytes, which fetch() takes as one character each.
  const secret = /** @type {HTMLInputElement} */ (part("key")).value.trim();
  setKey(String.fromCharCode(...new TextEncoder().encode(secret)));
  part("unlock").hidden = true;
  poll();
};

poll();
