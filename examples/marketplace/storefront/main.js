import { watchActivity } from "./activity.js";
import { findNodes, follow, items } from "./api.js";
import { CardGrid, bidDelayMs, tickCountdowns } from "./cards.js";
import { categoryTrail, choices, choose, pageCount, pageNumber, searchQuery, sortOrder } from "./choices.js";
import { byId, control, make } from "./dom.js";
import { showFacets } from "./facets.js";
import { counted } from "./format.js";
import { showItem } from "./item.js";
import { offerToSave } from "./saving.js";
import "./selling.js";

/** @import { Result } from "./api.js" */

const grid = new CardGrid(byId("results"));
let following = { search: "", answered: false, stop() {} };

/**
 * It changes together with the cards, so it never stands over those of another search.
 * @param {string} [corrected] What was searched for, if that is not what was typed.
 */
function showHeading(corrected) {
  const typed = choices().get("q")?.trim();
  const q = corrected ?? typed;
  byId("correction").textContent = corrected ? `Nothing has “${typed}”, so these are for “${corrected}”.` : "";
  const category = categoryTrail().pop()?.split(" > ").pop();
  byId("heading").textContent = q ? `“${q}”${category ? ` in ${category}` : ""}` : (category ?? "All auctions");
  offerToSave(q ?? "");
}

/**
 * @param {Result} result
 * @param {boolean} pushed
 */
function showResult({ hits, total, facets, corrected_q, took_ms }, pushed) {
  const pages = pageCount(total);
  if (pageNumber() > pages) return choose({ page: String(pages) }, { replace: true });

  following.answered = true;
  showHeading(corrected_q);
  const bidOn = grid.show(hits);
  showFacets(facets);

  const pulse = byId("pulse");
  if (pushed && bidOn.length) pulse.textContent = `Last bid arrived in ${Math.min(...bidOn.map(bidDelayMs))} ms`;
  else if (!pulse.classList.contains("live")) pulse.textContent = "Prices are live";
  pulse.classList.add("live");

  byId("summary").textContent = `${counted(total, "auction")}, found in ${took_ms.toFixed(1)} ms`;
  byId("page-number").textContent = `Page ${pageNumber()} of ${pages}`;
  control("previous").disabled = pageNumber() === 1;
  control("next").disabled = pageNumber() >= pages;
  byId("nothing").hidden = total > 0;
  byId("pager").hidden = false;
  byId("problem").hidden = true;
  byId("results").classList.remove("stale");
}

/** @param {string | null} refusal Null while there is hope. */
function showTrouble(refusal) {
  const trouble = following.answered ? "These prices may be out of date." : "Search is not available right now.";
  showProblem(refusal ?? `${trouble} Trying again.`, refusal ? "Paused" : "Reconnecting");
  byId("results").classList.add("stale");
  if (following.answered) return;
  showHeading();
  grid.show([]);
  byId("summary").textContent = "";
  byId("nothing").hidden = byId("pager").hidden = true;
}

/**
 * @param {string} text
 * @param {string} state
 */
function showProblem(text, state) {
  if (byId("problem").textContent !== text) byId("problem").textContent = text; // or it would be read out again
  byId("problem").hidden = false;
  byId("pulse").classList.remove("live");
  byId("pulse").textContent = state;
}

/** @param {string} q */
async function showSuggestions(q) {
  const suggestions = q ? await items.suggest({ q, limit: 6 }) : [];
  if (q !== (choices().get("q") ?? "")) return;
  const others = suggestions.filter(({ text }) => text !== q.trim().toLowerCase());
  const chips = others.map(({ text }) => make("button", { onclick: () => choose({ q: text }) }, text));
  byId("suggestions").replaceChildren(...chips);
}

function showChoices() {
  showItem(choices().get("item"));
  const search = searchQuery();
  if (JSON.stringify(search) === following.search) return;
  following.stop();
  following = { search: JSON.stringify(search), answered: false, stop: follow(search, showResult, showTrouble) };

  const q = choices().get("q") ?? "";
  if (control("query").value !== q) control("query").value = q;
  control("sort").value = sortOrder();
  byId("welcome").hidden = Boolean(q || categoryTrail().length) || pageNumber() > 1;
  showSuggestions(q).catch(() => byId("suggestions").replaceChildren());
}

function goToResults() {
  byId("heading").focus({ preventScroll: true });
  byId("heading").scrollIntoView();
}

/** @param {number} step */
function turnPage(step) {
  choose({ page: String(pageNumber() + step) });
  goToResults();
}

byId("skip").onclick = (event) => {
  event.preventDefault();
  goToResults();
};
byId("query").oninput = () => choose({ q: control("query").value }, { replace: choices().has("q") });
byId("search").onsubmit = (event) => event.preventDefault();
byId("sort").onchange = () => choose({ sort: control("sort").value });
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
// Without `noopener`, the new window would inherit this one's bidder.
byId("second-window").onclick = () => open(location.href, "_blank", "noopener,width=900,height=800");

const wide = matchMedia("(min-width: 801px)");
wide.onchange = () => byId("filters").toggleAttribute("open", wide.matches);
byId("filters").toggleAttribute("open", wide.matches);

const [node] = await findNodes((reason) => showProblem(`${reason} Trying again.`, "Reconnecting"));
byId("console").setAttribute("href", node);
addEventListener("popstate", showChoices);
setInterval(tickCountdowns, 1000);
showChoices();
watchActivity();
