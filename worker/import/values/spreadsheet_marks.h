#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "worker/import/read/import_options.h"

namespace freshet::importing {

/// The text inside `="0123"` or behind the apostrophe of `'0123`, which make a spreadsheet keep a number as text.
std::optional<std::string_view> unwrapped(std::string_view text);

/// Counts the values for text columns that a spreadsheet seems to have marked or damaged, such as barcodes. They may
/// also be meant, and so are stored as they are.
class SpreadsheetMarks {
 public:
  void look_at(std::string_view text, const std::string& table_column);
  /// One for each column and kind, with an example and the remedy.
  std::vector<std::string> notes(const Options& options) const;

 private:
  enum class Kind { exponent, wrapped };
  struct Tally {
    std::int64_t count = 0;
    std::string example;
  };

  std::map<std::pair<std::string, Kind>, Tally> tallies_;
};

}  // namespace freshet::importing
