// One side of the playground: hits with their explanations, and what keeps a document out.

import { badge, element } from "./view.js";

/**
 * @typedef {object} Explanation
 * @property {string} type
 * @property {number} [score]
 * @property {string} [words]
 * @property {number} [idf]
 * @property {number} [weight]
 * @property {string} [field]
 * @property {number} [field_weight]
 * @property {string} [term]
 * @property {string} [via]
 * @property {string} [expression]
 * @property {number} [similarity]
 * @property {string} [rule]
 * @property {string} [effect]
 * @property {Explanation[]} [details]
 *
 * @typedef {{id: string, score: number, doc: Record<string, unknown>, explain: Explanation}} Hit
 * @typedef {{type: string, words?: string, condition?: string, rule?: string, effect?: string}} Reason
 * @typedef {{rule: string, query?: string, context?: string, effects: string[]}} FiredRule
 *
 * @typedef {object} Answer
 * @property {Hit[]} hits
 * @property {number} total
 * @property {string} [corrected_q]
 * @property {string[]} [dropped]
 * @property {FiredRule[]} [rules]
 * @property {{used: boolean, reason?: string}} [semantic]
 * @property {{id: string, reasons: Reason[], explain?: Explanation}} [why_not]
 */

/** @param {number} value */
const short = (value) => String(Number(value.toPrecision(3)));

/** @param {Explanation} node */
function labelOf({ type, words, field, term, via, expression = "", rule, effect }) {
  if (type === "word") return `“${words}”`;
  if (type === "closeness") return `closeness of “${words}”`;
  if (type === "match") return `${field}: ${term}${via ? ` (${via.replace("_", " ")})` : ""}`;
  if (type === "rule") return effect === "pin" ? `by rule ${rule}` : `× boost ${expression} of rule ${rule}`;
  return type === "boost" ? `× boost ${expression}` : type;
}

/**
 * A pin's score only keeps its place, and means nothing to a reader.
 * @param {Explanation} node
 */
function scoreOf({ score, effect, details }) {
  if (effect === "pin" || details?.[0]?.effect === "pin") return element("b", "pinned");
  return element("b", score === undefined ? "" : short(score));
}

/**
 * @param {Explanation} node
 * @returns {HTMLElement}
 */
function treeOf({ details = [] }) {
  const items = details.map((node) => {
    const { idf, weight, field_weight, similarity } = node;
    const factors = Object.entries({ idf, weight, "field weight": field_weight, similarity });
    const known = factors.flatMap(([name, value]) => (value === undefined ? [] : `${name} ${short(value)}`));
    const item = element("li", scoreOf(node), " ", labelOf(node), " ", element("span.quiet", known.join(", ")));
    if (node.details?.length) item.append(treeOf(node));
    return item;
  });
  return element("ul", ...items);
}

/** @param {Reason} reason */
function sentenceOf({ type, words, condition, rule, effect }) {
  /** @type {Record<string, string>} */
  const sentences = {
    missing_word: `It lacks “${words}”.`,
    excluded_word: `It has “${words}”, which is excluded.`,
    too_far: "It is not among the nearest by meaning.",
    rule: effect === "hide" ? `Rule ${rule} hides it.` : `It fails ${condition ?? "the filter"} of rule ${rule}.`,
    expired: "It has expired.",
    unknown_document: "There is no such document.",
  };
  return sentences[type] ?? (condition ? `It fails ${condition}.` : type);
}

/**
 * @param {string} id
 * @param {Explanation} explanation
 * @param {...(Node | string)} summary
 */
function explained(id, explanation, ...summary) {
  const line = element("summary", element("code", id), ...summary, scoreOf(explanation));
  return element("details.hit", line, treeOf(explanation));
}

/**
 * How far a hit stands from its place on the other side.
 * @param {number} place
 * @param {number} other Or -1.
 */
function movement(place, other) {
  if (other < 0) return badge("warn", "new");
  return other === place
    ? ""
    : badge(other > place ? "good" : "bad", `${other > place ? "↑" : "↓"}${Math.abs(other - place)}`);
}

/** @param {FiredRule} fired */
function ruleLine({ rule, query, context, effects }) {
  const condition = (query === undefined ? "" : ` for “${query}”`) + (context ? ` in ${context}` : "");
  return element("p.rule", `Rule ${rule} fired${condition}: ${effects.join(", ") || "no effect"}.`);
}

/** @param {Answer} answer */
function* remarksOn({ corrected_q, dropped, why_not, rules = [], semantic }) {
  if (semantic?.reason) yield element("p.warn", `By words alone: ${semantic.reason}.`);
  yield* rules.map(ruleLine);
  if (corrected_q) yield element("p.warn", `Corrected to “${corrected_q}”.`);
  if (dropped) yield element("p.warn", `Dropped ${dropped.map((word) => `“${word}”`).join(", ")}.`);
  if (why_not?.explain) yield explained(why_not.id, why_not.explain, element("span.title.why-not", "matches"));
  else if (why_not)
    yield element("p.bad.why-not", `${why_not.id} is no hit. ${why_not.reasons.map(sentenceOf).join(" ")}`);
}

/**
 * @param {Answer} answer
 * @param {string[]} textFields The first that a hit has is shown as its title.
 * @param {Answer} [other] With which to compare it.
 */
export function rankingOf(answer, textFields, other) {
  const hits = answer.hits.map(({ id, doc, explain }, place) => {
    const title = element("span.title", String(textFields.map((name) => doc[name]).find(Boolean) ?? ""));
    const moved = other
      ? movement(
          place,
          other.hits.findIndex((hit) => hit.id === id),
        )
      : "";
    return explained(id, explain, title, moved);
  });
  return [...remarksOn(answer), ...(hits.length ? hits : [element("p.empty", "No hits.")])];
}
