// Elements, and figures as text. Whatever comes from the cluster enters the page as a text node.

/** @typedef {"good" | "warn" | "bad" | "quiet"} Tone */

/**
 * @param {string} selector A tag and its classes, such as `span.badge.good`.
 * @param {...(Node | string)} children
 */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  made.append(...children);
  return made;
}

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Replaces those children that differ, so that a selection in the others survives the next poll.
 * @param {string} id
 * @param {...(Node | string)} children
 */
export function fill(id, ...children) {
  const target = part(id);
  const fresh = [...element("div", ...children).childNodes];
  if (fresh.length !== target.childNodes.length) return target.replaceChildren(...fresh);
  [...target.childNodes].forEach((old, index) => old.isEqualNode(fresh[index]) || old.replaceWith(fresh[index]));
}

/**
 * @param {Tone} tone
 * @param {string} text
 */
export const badge = (tone, text) => element(`span.badge.${tone}`, text);

/** @param {number} value */
export const figure = (value) => value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 1 : 0 });

/**
 * @param {number} count
 * @param {string} noun
 */
export const several = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number | null | undefined} ms */
export function timeSpan(ms) {
  if (ms === null || ms === undefined) return "–";
  /** @type {[number, string][]} */
  const units = [
    [86_400_000, "d"],
    [3_600_000, "h"],
    [60_000, "min"],
    [1000, "s"],
  ];
  const [size, unit] = units.find(([size]) => ms >= size) ?? [1, "ms"];
  return `${figure(Math.max(0, ms) / size)} ${unit}`;
}

/** @type {Record<string, Tone>} */
const TONES = {
  active: "good",
  ready: "good",
  running: "good",
  succeeded: "good",
  lagging: "warn",
  loading: "warn",
  retrying: "warn",
  waiting: "warn",
  down: "bad",
  failed: "bad",
};

/** @param {string} state Of a member or a job. */
export const stateBadge = (state) => badge(TONES[state] ?? "quiet", state);
