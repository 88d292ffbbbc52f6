// Searches as you type, explains the hits under one or two settings, and shows the same request for a shell.

import { get, hasKey } from "./api.js";
import { rankingOf } from "./ranking.js";
import { element, fill, part, several, timeSpan } from "./view.js";

/** @import { Collection } from "./api.js" */
/** @import { Answer } from "./ranking.js" */

const form = /** @type {HTMLFormElement} */ (part("query"));
const chooser = /** @type {HTMLSelectElement} */ (part("collection"));
const compare = /** @type {HTMLInputElement} */ (part("compare"));
/** @type {Collection[]} */
let collections = [];
let latest = 0;

/** @param {"a" | "b"} side */
function searchUrl(side) {
  const url = new URL(`v1/collections/${encodeURIComponent(chooser.value)}/search`, location.href);
  const settings = new FormData(/** @type {HTMLFormElement} */ (part(`settings-${side}`)));
  for (const [name, value] of [...new FormData(form), ...settings])
    if (value) url.searchParams.set(name, String(value));
  return url;
}

/** @param {URL} url */
function curlLine(url) {
  const quoted = (/** @type {string} */ word) => `'${word.replaceAll("'", "'\\''")}'`;
  const options = [...url.searchParams].map(([name, value]) => `--data-urlencode ${quoted(`${name}=${value}`)}`);
  // The key stays off the screen. Without the variable, the shell stops and prints what follows the `?`.
  if (hasKey()) options.unshift('-H "Authorization: Bearer ${FRESHET_KEY:?set FRESHET_KEY to the secret of a key}"');
  return [`curl -G ${quoted(url.origin + url.pathname)}`, ...options].join(" \\\n  ");
}

/**
 * Indents JSON without parsing it, which would round large integers and drop the last zeros of decimals.
 * @param {string} json
 */
function indented(json) {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  return json.replace(/"(?:[^"\\]|\\.)*"|\{\}|\[\]|[{}[\],:]/g, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token.length > 1) return token;
    if (token === ":") return ": ";
    return "]}".includes(token) ? newLine() + token : token + newLine();
  });
}

/**
 * An operator's trials are left out of the analytics.
 * @param {URL} url
 * @param {boolean} explain
 * @returns {Promise<{outcome: HTMLElement, text: string, answer?: Answer}>}
 */
async function ask(url, explain) {
  try {
    const sent = new URL(url);
    sent.searchParams.set("analytics", "false");
    if (explain) sent.searchParams.set("explain", "true");
    const response = await get(sent);
    const text = await response.text();
    const answer = JSON.parse(text);
    if (!response.ok) return { outcome: element("span.bad", answer.detail), text };
    const summary = `${several(answer.total, "hit")} in ${timeSpan(answer.took_ms)}, lag ${timeSpan(answer.lag_ms)}`;
    return { outcome: element("span", summary), text, answer };
  } catch (error) {
    return { outcome: element("span.bad", `No answer: ${/** @type {Error} */ (error).message}`), text: "" };
  }
}

/** @param {Collection["fields"]} fields */
function textFieldsOf(fields) {
  const names = fields.filter(({ type }) => type === "text").map(({ name }) => name);
  return [...names.filter((name) => /title|name/i.test(name)), ...names];
}

async function search() {
  const fields = collections.find(({ name }) => name === chooser.value)?.fields ?? [];
  fill("schema", ...fields.map(({ name, type }) => element("code", name, element("span.quiet", ` ${type}`))));
  part("settings-b").hidden = part("ranking-b").hidden = !compare.checked;
  const url = searchUrl("a");
  fill("curl", curlLine(url));
  const number = ++latest;
  const [plain, a, b] = await Promise.all([
    ask(url, false),
    ask(url, true),
    compare.checked ? ask(searchUrl("b"), true) : null,
  ]);
  if (number !== latest) return;
  fill("outcome", plain.outcome);
  fill("answer", indented(plain.text));
  const titles = textFieldsOf(fields);
  fill("ranking-a", ...(a.answer ? rankingOf(a.answer, titles) : [a.outcome]));
  if (b) fill("ranking-b", ...(b.answer ? rankingOf(b.answer, titles, a.answer) : [b.outcome]));
}

/** @param {Collection[]} current */
export function offerCollections(current) {
  if (JSON.stringify(current) === JSON.stringify(collections)) return;
  collections = current;
  chooser.replaceChildren(...current.map(({ name }) => new Option(name, name, false, name === chooser.value)));
  search();
}

for (const id of ["settings-a", "settings-b"]) {
  part(id).append(/** @type {HTMLTemplateElement} */ (part("settings")).content.cloneNode(true));
}
for (const controls of [form, part("settings-a"), part("settings-b"), compare]) {
  controls.oninput = search;
  controls.addEventListener("keydown", (event) => /** @type {KeyboardEvent} */ (event).key === "Enter" && search());
}
