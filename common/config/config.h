#pragma once

#include <optional>
#include <string>

#include "common/config/config_value.h"

namespace freshet {

/// The config file. Each program reads the sections that it needs, with the `read_…` function beside the section's
/// struct, so that a node needs none of the primary's secrets in its environment.
class Config {
 public:
  /// Refuses unknown sections.
  explicit Config(ConfigValue root);
  static Config load(const std::string& path) { return Config(ConfigValue::load(path)); }

  ConfigValue operator[](std::string_view section) const { return root_[section]; }

  /// `FRESHET_PRIMARY_URL`, else `primary.url`.
  std::string primary_url() const;
  /// `FRESHET_SEARCHDB_URL`, else `searchdb.url`, else the primary's.
  std::string searchdb_url() const;
  /// `FRESHET_SCAN_URL`, else `primary.scan_url`.
  std::optional<std::string> scan_url() const;

 private:
  ConfigValue root_;
};

}  // namespace freshet
