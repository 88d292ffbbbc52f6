#include "common/http/url.h"

#include <boost/url/pct_string_view.hpp>

namespace freshet::http {
namespace {

// Only the escapes are checked: browsers and curl leave brackets, quotes and UTF-8 as they are.
std::optional<std::string> decode_escapes(std::string_view text, bool plus_is_space) {
  const auto escaped = boost::urls::make_pct_string_view(text);
  if (!escaped) {
    return std::nullopt;
  }
  boost::urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  return escaped->decode(options);
}

}  // namespace

std::optional<std::string> decode_segment(std::string_view segment) {
  return decode_escapes(segment, false);
}

std::optional<Parameters> decode_query(std::string_view query) {
  Parameters parameters;
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    if (pair.empty()) {
      continue;
    }
    const std::size_t equals = std::min(pair.find('='), pair.size());
    auto name = decode_escapes(pair.substr(0, equals), true);
    auto value = decode_escapes(pair.substr(std::min(equals + 1, pair.size())), true);
    if (!name || !value) {
      return std::nullopt;
    }
    parameters.emplace_back(std::move(*name), std::move(*value));
  }
  return parameters;
}

}  // namespace freshet::http
