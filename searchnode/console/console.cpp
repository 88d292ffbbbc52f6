#include "searchnode/console/console.h"

#include "searchnode/console/index.html.h"

namespace freshet::console {

std::optional<Page> find_page(std::string_view path) {
  if (path == "/") return Page{"text/html; charset=utf-8", embedded::searchnode_console_index_html};
  return std::nullopt;
}

}  // namespace freshet::console
