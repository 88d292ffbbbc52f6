#include "searchnode/api/credential.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "common/http/url.h"

namespace freshet::api {
namespace {

constexpr std::string_view kBearer = "Bearer ";
constexpr std::string_view kAlgoliaKey = "x-algolia-api-key";

std::string parameter_of(std::string_view query, std::string_view wanted) {
  for (const auto& [name, value] : http::decode_query(query).value_or(http::Parameters{})) {
    if (boost::algorithm::iequals(name, wanted)) return value;
  }
  return {};
}

}  // namespace

std::string credential_of(const http::Request& request, const Route& route) {
  if (std::string_view header = request.header("Authorization"); boost::algorithm::istarts_with(header, kBearer)) {
    return std::string(header.substr(std::min(header.find_first_not_of(' ', kBearer.size()), header.size())));
  }
  if (route.is_instantsearch()) {
    const std::string_view header = request.header(kAlgoliaKey);
    return header.empty() ? parameter_of(request.query(), kAlgoliaKey) : std::string(header);
  }
  return route.id == RouteId::live ? parameter_of(request.query(), "key") : std::string();
}

std::string without_parameters(std::string_view query, std::initializer_list<std::string_view> names) {
  std::string rest;
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    if (std::ranges::count(names, pair.substr(0, pair.find('='))) == 0)
      rest.append(rest.empty() ? "" : "&").append(pair);
  }
  return rest;
}

}  // namespace freshet::api
