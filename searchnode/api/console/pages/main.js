import { get, hasKey, served, setKey } from "./api.js";
import { offerReports } from "./analytics.js";
import { showCharts } from "./charts.js";
import { showGrid } from "./grid.js";
import { offerCollections } from "./playground.js";
import { showTables } from "./tables.js";
import { badge, element, fill, part, several } from "./view.js";

/** @import { Problem, Status } from "./api.js" */

const POLL_MS = 1000;

/** @param {Problem[]} problems The worst first. */
function showHealth(problems) {
  const tone = (/** @type {Problem} */ { severity }) => (severity === "critical" ? "bad" : "warn");
  fill("alerts", ...problems.map((problem) => element(`li.${tone(problem)}`, problem.detail)));
  fill(
    "verdict",
    problems.length ? badge(tone(problems[0]), several(problems.length, "problem")) : badge("good", "Healthy"),
  );
}

/** @param {Status} status */
function show(status) {
  part("cluster").hidden = false;
  part("unlock").hidden = true;
  fill("about", `${status.version} · ${location.host}`);
  showHealth(status.health.problems);
  showCharts(status);
  showGrid(status);
  showTables(status);
  offerCollections(served(status)?.collections ?? []);
  offerReports(served(status)?.collections ?? []);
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
    const detail = `No status from this node (${/** @type {Error} */ (error).message}). What follows is out of date.`;
    showHealth([{ severity: "critical", detail }]);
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
