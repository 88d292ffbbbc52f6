// The page that variants.js drives.

const { host } = Object.fromEntries(new URLSearchParams(location.search));
const { instantsearch } = window;
const { widgets } = instantsearch;

const searchClient = window["algoliasearch/lite"].liteClient("freshet", "none", {
  hosts: [{ url: host, protocol: "http", accept: "readWrite" }],
  timeouts: { connect: 60_000, read: 60_000 },
});
const item = (hit, { html, components }) =>
  html`<b>${hit.handle}</b> <i>${components.Highlight({ hit, attribute: "price" })}</i>
    <u>${components.Highlight({ hit, attribute: "options.value" })}</u>
    <p>${components.Snippet({ hit, attribute: "body" })}</p>`;

instantsearch({ indexName: "variants:price:desc", searchClient, future: { preserveSharedStateOnUnmount: true } })
  .addWidgets([
    widgets.configure({ hitsPerPage: 15, facetingAfterDistinct: true, attributesToSnippet: ["body:4"] }),
    widgets.searchBox({ container: "#box" }),
    widgets.stats({ container: "#stats", templates: { text: ({ nbHits }) => String(nbHits) } }),
    widgets.hits({ container: "#hits", templates: { item } }),
    widgets.pagination({ container: "#pages" }),
    widgets.refinementList({ container: "#vendor", attribute: "vendor" }),
    widgets.refinementList({ container: "#option", attribute: "options.value" }),
  ])
  .start();
