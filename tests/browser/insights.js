// The stock widgets and the stock insights client, set up as docs/analytics.md says.

const node = new URL(new URLSearchParams(location.search).get("node"));
const { instantsearch, aa } = window;
const searchClient = window["algoliasearch/lite"].liteClient("freshet", "any", {
  hosts: [{ url: node.host, protocol: "http", accept: "readWrite" }],
});

aa("init", { appId: "freshet", apiKey: "any", host: node.origin });
instantsearch({ indexName: "items", searchClient, insights: { insightsClient: aa } })
  .addWidgets([
    instantsearch.widgets.searchBox({ container: "#box" }),
    instantsearch.widgets.hits({ container: "#hits", templates: { item: (hit, { html }) => html`${hit.title}` } }),
  ])
  .start();
