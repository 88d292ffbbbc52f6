#include "common/config/config.h"

#include "common/config/environment.h"
#include "common/runtime/error.h"

namespace freshet {
namespace {

std::optional<std::string> url_of(const ConfigValue& value, const char* variable) {
  if (std::optional<std::string> url = read_variable(variable); url && !url->empty()) return url;
  if (!value) return std::nullopt;
  return value.string();
}

}  // namespace

Config::Config(ConfigValue root) : root_(std::move(root)) {
  root_.allow_only({"primary", "searchdb", "cluster", "http", "keys", "collections", "events", "consumers", "alerts",
                    "jobs", "embedders", "analytics"});
  root_["primary"].allow_only({"url", "scan_url"});
  root_["searchdb"].allow_only({"url"});
}

std::string Config::primary_url() const {
  if (auto url = url_of(root_["primary"]["url"], "FRESHET_PRIMARY_URL")) return *url;
  root_["primary"]["url"].fail("is missing; set it, or FRESHET_PRIMARY_URL");
}

std::optional<std::string> Config::scan_url() const {
  return url_of(root_["primary"]["scan_url"], "FRESHET_SCAN_URL");
}

std::string Config::searchdb_url() const {
  if (auto url = url_of(root_["searchdb"]["url"], "FRESHET_SEARCHDB_URL")) return *url;
  return primary_url();
}

}  // namespace freshet
