#include "searchnode/api/console/console.h"

#include <utility>

#include "searchnode/api/console/pages/analytics.js.h"
#include "searchnode/api/console/pages/api.js.h"
#include "searchnode/api/console/pages/charts.js.h"
#include "searchnode/api/console/pages/console.css.h"
#include "searchnode/api/console/pages/grid.js.h"
#include "searchnode/api/console/pages/index.html.h"
#include "searchnode/api/console/pages/logo.svg.h"
#include "searchnode/api/console/pages/main.js.h"
#include "searchnode/api/console/pages/playground.js.h"
#include "searchnode/api/console/pages/ranking.js.h"
#include "searchnode/api/console/pages/tables.js.h"
#include "searchnode/api/console/pages/view.js.h"

namespace freshet::api::console {
namespace {

constexpr std::string_view script = "text/javascript; charset=utf-8";

constexpr std::pair<std::string_view, ConsolePage> pages[] = {
    {"/", {"text/html; charset=utf-8", embedded::searchnode_api_console_pages_index_html}},
    {"/console/console.css", {"text/css; charset=utf-8", embedded::searchnode_api_console_pages_console_css}},
    {"/console/logo.svg", {"image/svg+xml", embedded::searchnode_api_console_pages_logo_svg}},
    {"/console/analytics.js", {script, embedded::searchnode_api_console_pages_analytics_js}},
    {"/console/api.js", {script, embedded::searchnode_api_console_pages_api_js}},
    {"/console/charts.js", {script, embedded::searchnode_api_console_pages_charts_js}},
    {"/console/grid.js", {script, embedded::searchnode_api_console_pages_grid_js}},
    {"/console/main.js", {script, embedded::searchnode_api_console_pages_main_js}},
    {"/console/playground.js", {script, embedded::searchnode_api_console_pages_playground_js}},
    {"/console/ranking.js", {script, embedded::searchnode_api_console_pages_ranking_js}},
    {"/console/tables.js", {script, embedded::searchnode_api_console_pages_tables_js}},
    {"/console/view.js", {script, embedded::searchnode_api_console_pages_view_js}},
};

}  // namespace

std::optional<ConsolePage> find_page(std::string_view path) {
  for (const auto& [served_at, page] : pages) {
    if (served_at == path) return page;
  }
  return std::nullopt;
}

}  // namespace freshet::api::console
