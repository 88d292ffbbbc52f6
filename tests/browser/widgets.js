// The page that instantsearch.js drives.

const { version, host, key } = Object.fromEntries(new URLSearchParams(location.search));
const { instantsearch } = window;
const { widgets } = instantsearch;

// The clients would otherwise keep each answer for ever.
const noCache = {
  get: (_, fetch) => fetch(),
  set: async (_, value) => value,
  delete: async () => {},
  clear: async () => {},
};
const connect = version === "4" ? window.algoliasearch : window["algoliasearch/lite"].liteClient;
const searchClient = connect("freshet", key, {
  hosts: [{ url: host, protocol: "http", ...(version === "4" ? {} : { accept: "readWrite" }) }],
  responsesCache: noCache,
  requestsCache: noCache,
  timeouts: { connect: version === "4" ? 60 : 60_000, read: version === "4" ? 60 : 60_000 },
});

const sorts = ["items", "items:price:asc", "items:ends_at:desc"].map((value) => ({ value, label: value }));
const item = (hit, { html, components }) =>
  html`<b>${hit.objectID}</b> ${components.Highlight({ hit, attribute: "title" })} <i>${hit.price}</i>`;

instantsearch({ indexName: "items", searchClient, future: { preserveSharedStateOnUnmount: true } })
  .addWidgets([
    widgets.configure({ hitsPerPage: 5 }),
    widgets.searchBox({ container: "#box" }),
    widgets.sortBy({ container: "#sort", items: sorts }),
    widgets.stats({ container: "#stats", templates: { text: ({ nbHits }) => String(nbHits) } }),
    widgets.hits({ container: "#hits", templates: { item } }),
    widgets.pagination({ container: "#pages" }),
    widgets.hierarchicalMenu({ container: "#category", attributes: ["category.lvl0", "category.lvl1"] }),
    widgets.refinementList({ container: "#condition", attribute: "condition" }),
    widgets.refinementList({ container: "#brand", attribute: "specifics.brand", searchable: true }),
    widgets.rangeInput({ container: "#price", attribute: "price" }),
  ])
  .start();
