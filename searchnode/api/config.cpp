#include "searchnode/api/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

namespace freshet::api {
namespace {

/// Writes an origin the way a browser does, so that `https://Shop.example:443/` matches too.
std::string normal_origin(const std::string& text, const ConfigValue& where) {
  if (text == "*") return text;
  const auto parsed = boost::urls::parse_absolute_uri(text);
  if (!parsed || parsed->host().empty() || parsed->host().find('*') != std::string::npos ||
      parsed->encoded_path().size() > 1 || parsed->has_query() || parsed->has_userinfo()) {
    where.fail(fmt::format(R"(has "{}"; write a scheme and a host, such as "https://shop.example", or "*")", text));
  }
  boost::urls::url url(*parsed);
  url.normalize();
  if (url.port() == (url.scheme() == "https" ? "443" : "80")) url.remove_port();
  return std::string(url.encoded_origin());
}

std::optional<std::vector<std::string>> optional_names(const ConfigValue& value) {
  return value ? std::optional(value.strings()) : std::nullopt;
}

KeyConfig read_key(const ConfigValue& table) {
  table.allow_only({"secret", "collections", "filter", "fields", "admin", "audience"});
  KeyConfig key{.name = table.key(), .secret = table["secret"].string(), .admin = table["admin"].boolean(false)};
  if (key.secret.empty()) table["secret"].fail("is empty");
  if (std::ranges::any_of(key.secret, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    table["secret"].fail("must be printable ASCII with no spaces or line breaks, since it is sent in a header");
  }
  key.audience = table["audience"].string("");
  if (table["audience"] && key.audience.empty()) table["audience"].fail("is empty");
  key.scope.collections = optional_names(table["collections"]);
  key.scope.fields = optional_names(table["fields"]);
  if (table["filter"]) {
    key.scope.filters = {table["filter"].string()};
    if (key.scope.filters[0].find_first_not_of(" \t\r\n") == std::string::npos) table["filter"].fail("is empty");
  }
  if (key.admin && key.scope != parse::Scope{}) {
    table["admin"].fail("shows the status of everything, so it cannot go with collections, filter or fields");
  }
  return key;
}

}  // namespace

HttpConfig read_http(const Config& config, HttpConfig http) {
  const ConfigValue table = config["http"];
  table.allow_only({"cors_origins", "max_connections", "max_pending", "max_live", "max_queue_time", "max_waiting",
                    "max_answer_mb", "max_memory_mb", "tls_cert", "tls_key"});
  if (table["cors_origins"]) http.cors_origins.clear();
  for (const std::string& origin : table["cors_origins"].strings()) {
    http.cors_origins.push_back(normal_origin(origin, table["cors_origins"]));
  }
  http.max_connections = table["max_connections"].integer(1, 1'000'000, http.max_connections);
  http.max_pending = table["max_pending"].integer(1, 1'000'000, http.max_pending);
  http.max_live = table["max_live"].integer(0, 20'000, http.max_live);
  http.max_queue_time = table["max_queue_time"].duration(http.max_queue_time);
  if (table["max_pending"]) http.limits.waiting = http.max_pending;
  http.limits.waiting = table["max_waiting"].integer(0, 1'000'000, http.limits.waiting);
  http.limits.answer_bytes = table["max_answer_mb"].integer(1, 1024, http.limits.answer_bytes >> 20) << 20;
  http.limits.memory_bytes = table["max_memory_mb"].integer(8, 1'000'000, http.limits.memory_bytes >> 20) << 20;
  if (table["tls_cert"] || table["tls_key"]) {
    http.tls_cert = table["tls_cert"].string();
    http.tls_key = table["tls_key"].string();
    if (http.tls_cert.empty() != http.tls_key.empty()) table.fail("needs both tls_cert and tls_key, or neither");
  }
  return http;
}

std::vector<KeyConfig> read_keys(const Config& config) {
  std::vector<KeyConfig> keys;
  for (const ConfigValue& table : config["keys"].members()) {
    KeyConfig key = read_key(table);
    if (const auto twin = std::ranges::find(keys, key.secret, &KeyConfig::secret); twin != keys.end()) {
      table["secret"].fail(fmt::format("is the same as that of keys.{}", twin->name));
    }
    keys.push_back(std::move(key));
  }
  return keys;
}

}  // namespace freshet::api
