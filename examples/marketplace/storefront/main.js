import { follow, itemsUrl, nodeUrl, request } from "./api.js";
import { CardGrid, bidDelayMs, tickCountdowns } from "./cards.js";
import { PAGE_SIZE, categoryTrail, choices, choose, pageNumber, searchParameters, sortOrder } from "./choices.js";
import { byId, control, make } from "./dom.js";
import { showFacets } from "./facets.js";
import { counted } from "./format.js";
import { showItem } from "./item.js";
import { watchNotices } from "./notices.js";

/** @import { Result } from "./api.js" */

const grid = new CardGrid(byId("results"));
let following = { search: "", stop() {} };

/**
 * @param {Result} result
 * @param {boolean} pushed
 */
function showResult({ hits, total, facets, took_ms }, pushed) {
  const bidOn = grid.show(hits);
  showFacets(facets);

  const pulse = byId("pulse");
  if (pushed && bidOn.length) pulse.textContent = `Last bid arrived in ${Math.min(...bidOn.map(bidDelayMs))} ms`;
  else if (!pulse.classList.contains("live")) pulse.textContent = "Prices are live";
  pulse.classList.add("live");

  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  byId("summary").textContent = `${counted(total, "auction")}, found in ${took_ms.toFixed(1)} ms`;
  byId("page-number").textContent = `Page ${pageNumber()} of ${pages}`;
  control("previous").disabled = pageNumber() === 1;
  control("next").disabled = pageNumber() >= pages;
  byId("nothing").hidden = total > 0;
  byId("problem").hidden = true;
}

/** @param {string | null} refusal */
function showTrouble(refusal) {
  Object.assign(byId("problem"), { textContent: refusal, hidden: !refusal });
  byId("pulse").classList.remove("live");
  byId("pulse").textContent = refusal ? "Paused" : "Reconnecting";
}

/** @param {string} q */
async function showSuggestions(q) {
  /** @type {{suggestions: {text: string}[]}} */
  const { suggestions } = q ? await request(itemsUrl("suggest", { q, limit: "6" })) : { suggestions: [] };
  if (q !== (choices().get("q") ?? "")) return;
  const others = suggestions.filter(({ text }) => text !== q.trim().toLowerCase());
  const chips = others.map(({ text }) => make("button", { onclick: () => choose({ q: text }) }, text));
  byId("suggestions").replaceChildren(...chips);
}

function showChoices() {
  showItem(choices().get("item"));
  const search = searchParameters();
  if (String(search) === following.search) return;
  following.stop();
  following = { search: String(search), stop: follow(search, showResult, showTrouble) };

  const q = choices().get("q") ?? "";
  const category = categoryTrail().pop()?.split(" > ").pop();
  if (control("query").value !== q) control("query").value = q;
  control("sort").value = sortOrder();
  byId("heading").textContent = q ? `“${q.trim()}”${category ? ` in ${category}` : ""}` : (category ?? "All auctions");
  byId("welcome").hidden = Boolean(q || category) || pageNumber() > 1;
  showSuggestions(q).catch(() => byId("suggestions").replaceChildren());
}

/** @param {number} step */
function turnPage(step) {
  choose({ page: String(pageNumber() + step) });
  scrollTo(0, 0);
}

byId("query").oninput = () => choose({ q: control("query").value }, { replace: choices().has("q") });
byId("search").onsubmit = (event) => event.preventDefault();
byId("sort").onchange = () => choose({ sort: control("sort").value });
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
// Without `noopener`, the new window would inherit this one's bidder.
byId("second-window").onclick = () => open(location.href, "_blank", "noopener,width=900,height=800");
byId("console").setAttribute("href", nodeUrl());

const wide = matchMedia("(min-width: 801px)");
wide.onchange = () => byId("filters").toggleAttribute("open", wide.matches);
byId("filters").toggleAttribute("open", wide.matches);

addEventListener("popstate", showChoices);
setInterval(tickCountdowns, 1000);
showChoices();
watchNotices();
