// The last two minutes, as this page has seen them.

import { isHeard, servedReplica } from "./api.js";
import { element, figure, fill, timeSpan } from "./view.js";

/** @import { Member, Status } from "./api.js" */
/** @typedef {{at: number, value: number}} Point */

const HISTORY_MS = 120_000;
// Members report about once a second, out of step with our polls: a shorter window would flicker.
const RATE_WINDOW_MS = 3500;

/** Turns the members' cumulative counters into one rate for the cluster. */
class Rate {
  /** @type {Map<string, Point[]>} */
  #readings = new Map();

  /**
   * @template Own
   * @param {Member<Own>[]} members
   * @param {(status: Own) => number} counter
   * @param {number} now
   * @returns {number | undefined} Undefined until some member has been read twice.
   */
  perSecond(members, counter, now) {
    const before = this.#readings;
    this.#readings = new Map();
    let total = members.some(({ alive }) => alive) ? undefined : 0;
    for (const { name, age_ms, status } of members.filter(isHeard)) {
      const last = { at: now - age_ms, value: counter(status) };
      // A counter that has fallen belongs to a restarted process.
      const kept = (before.get(name) ?? []).filter(
        ({ at, value }) => at > last.at - RATE_WINDOW_MS && value <= last.value,
      );
      this.#readings.set(name, [...kept, last]);
      if (kept.length && last.at - kept[0].at > 500) {
        total = (total ?? 0) + (1000 * (last.value - kept[0].value)) / (last.at - kept[0].at);
      }
    }
    return total;
  }
}

class Chart {
  /** @type {Point[]} */
  #points = [];

  /**
   * @param {string} title
   * @param {(value: number) => string} format
   */
  constructor(title, format = (value) => `${figure(value)}/s`) {
    this.title = title;
    this.format = format;
  }

  /**
   * Adds a point, and draws them all.
   * @param {number} now
   * @param {number | undefined} value
   */
  draw(now, value) {
    this.#points = this.#points.filter(({ at }) => at > now - HISTORY_MS);
    if (value !== undefined) this.#points.push({ at: now, value });
    const peak = Math.max(0, ...this.#points.map((point) => point.value));
    const span = now - (this.#points[0]?.at ?? now);
    return element(
      "figure.panel",
      element("figcaption.quiet", this.title),
      element("strong", value === undefined ? "–" : this.format(value)),
      this.#plot(now, Math.max(span, 1), Math.max(peak, 1)),
      element("small.quiet", span < 1000 ? "\u00a0" : `peak ${this.format(peak)} in ${timeSpan(span)}`),
    );
  }

  /**
   * @param {number} now
   * @param {number} span
   * @param {number} top
   */
  #plot(now, span, top) {
    const line = this.#points.map(({ at, value }) => `${100 - (100 * (now - at)) / span},${97 - (90 * value) / top}`);
    const plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
    plot.append(
      svg("polygon", { points: `0,100 ${line.join(" ")} 100,100` }),
      svg("polyline", { points: line.join(" ") }),
    );
    return plot;
  }
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svg(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const charts = {
  lag: new Chart("Lag of the slowest node", timeSpan),
  updates: new Chart("Updates"),
  requests: new Chart("Requests"),
  naks: new Chart("NAKs"),
  repairs: new Chart("Repairs"),
};
const rates = { updates: new Rate(), requests: new Rate(), naks: new Rate(), repairs: new Rate() };

/** @param {Status} status */
export function showCharts(status) {
  const now = performance.now();
  const { nodes, feeders } = status;
  const lags = nodes.filter(isHeard).flatMap((node) => servedReplica(status, node)?.lag_ms ?? []);
  const fromNodes = (/** @type {"naks" | "repairs"} */ counter) =>
    rates[counter].perSecond(nodes, ({ replicas }) => replicas.reduce((sum, own) => sum + own[counter], 0), now);
  fill(
    "charts",
    charts.lag.draw(now, lags.length ? Math.max(...lags) : undefined),
    charts.updates.draw(
      now,
      rates.updates.perSecond(feeders, (own) => own.updates, now),
    ),
    charts.requests.draw(
      now,
      rates.requests.perSecond(nodes, (own) => own.requests, now),
    ),
    charts.naks.draw(now, fromNodes("naks")),
    charts.repairs.draw(now, fromNodes("repairs")),
  );
}
