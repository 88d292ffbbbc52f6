// Searches as you type, and shows the same request for a shell.

import { get, hasKey } from "./api.js";
import { element, fill, part, several, timeSpan } from "./view.js";

/** @import { Collection } from "./api.js" */

const form = /** @type {HTMLFormElement} */ (part("query"));
const chooser = /** @type {HTMLSelectElement} */ (part("collection"));
/** @type {Collection[]} */
let collections = [];
let latest = 0;

function searchUrl() {
  const url = new URL(`v1/collections/${encodeURIComponent(chooser.value)}/search`, location.href);
  for (const [name, value] of new FormData(form)) if (value) url.searchParams.set(name, String(value));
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
 * @param {URL} url
 * @returns {Promise<[outcome: HTMLElement, answer: string]>}
 */
async function ask(url) {
  try {
    const response = await get(url);
    const text = await response.text();
    const { total, took_ms, lag_ms, detail } = JSON.parse(text);
    if (!response.ok) return [element("span.bad", detail), indented(text)];
    return [
      element("span", `${several(total, "hit")} in ${timeSpan(took_ms)}, lag ${timeSpan(lag_ms)}`),
      indented(text),
    ];
  } catch (error) {
    return [element("span.bad", `No answer: ${/** @type {Error} */ (error).message}`), ""];
  }
}

async function search() {
  const fields = collections.find(({ name }) => name === chooser.value)?.fields ?? [];
  fill("schema", ...fields.map(({ name, type }) => element("code", name, element("span.quiet", ` ${type}`))));
  const url = searchUrl();
  fill("curl", curlLine(url));
  const number = ++latest;
  const [outcome, answer] = await ask(url);
  if (number !== latest) return;
  fill("outcome", outcome);
  fill("answer", answer);
}

/** @param {Collection[]} current */
export function offerCollections(current) {
  if (JSON.stringify(current) === JSON.stringify(collections)) return;
  collections = current;
  chooser.replaceChildren(...current.map(({ name }) => new Option(name, name, false, name === chooser.value)));
  search();
}

form.oninput = search;
form.addEventListener("keydown", (event) => event.key === "Enter" && search());
