#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/settings.h"

namespace freshet::searchdb {

/// What `freshetctl apply` has stored beside the generations. It lies in the table of the cluster's secret, and so is
/// closed to the same roles.
struct Settings {
  std::uint64_t revision = 0;            ///< raised by every `apply`; 0 before the first
  std::string config;                    ///< `[http]` and `[keys]` as TOML, with their secrets
  std::vector<EarlierSettings> earlier;  ///< oldest first
  /// The generation that may copy from the current one the collections that both have.
  GenerationId copying{};
};

std::string encode_settings(const Settings& settings);
/// Throws `FormatError`.
Settings decode_settings(std::string_view bytes);

Settings read_settings(pg::Connection& connection);
/// The first call adds the table's column, for which the role must own it.
void write_settings(pg::Connection& connection, const Settings& settings);

}  // namespace freshet::searchdb
