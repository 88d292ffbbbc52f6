#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/config/config_value.h"
#include "common/runtime/command_line.h"

namespace freshet::importing {

/// What to import and how, as the user wrote it; docs/import.md explains each. Empty means not given.
struct Options {
  std::string from;
  std::string table;
  std::string format;
  std::string encoding;
  std::string delimiter;
  std::string quote;
  std::string list_separator;
  std::string decimal;
  std::string date_order;
  std::string timezone;
  std::string duplicates;
  std::string bad_rows;
  std::string sql;
  std::string sql_file;
  std::vector<std::string> key;
  std::vector<std::string> columns;
  std::vector<std::string> null;
  std::map<std::string, std::string> map;
  std::int64_t skip = -1;
  bool round = false;
  bool ragged = false;
  bool verbatim = false;
  bool unwrap = false;
  bool append = false;
  bool on_command_line = false;

  /// An option as this user would write it: `--date-order dmy`, or `date_order = "dmy"`.
  std::string spelled(std::string_view name, std::string_view value = {}) const;
  /// Checks the options, fills in `format`, and reads `sql_file` into `sql`. Throws `UsageError`.
  void settle();
  bool is_delimited() const { return format == "csv" || format == "tsv"; }
};

/// Adds all but `map` and the file. `options` must outlive the command.
void add_options(Command& command, Options& options);

/// Refuses unknown and missing keys in a job's `import`, and reads no value.
void check_keys(const ConfigValue& table);
/// A job's `import`, settled. Its paths start at `folder`.
Options read_options(const ConfigValue& table, const std::filesystem::path& folder);

}  // namespace freshet::importing
