#include "worker/import/values/spreadsheet_marks.h"

#include <fmt/core.h>

namespace freshet::importing {
namespace {

bool is_digit_run(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// As in `4.00638E+12`, `4,00638E+12` or `4E+12`.
bool has_exponent(std::string_view text) {
  const std::size_t at = text.substr(0, 20).find_first_of("eE");
  if (at == std::string_view::npos || !is_digit_run(text.substr(0, 1)) || !text.substr(at + 1).starts_with('+')) {
    return false;
  }
  const std::string_view fraction = text.substr(1, at - 1);
  return is_digit_run(text.substr(at + 2)) &&
         (fraction.empty() || ((fraction[0] == '.' || fraction[0] == ',') && is_digit_run(fraction.substr(1))));
}

}  // namespace

std::optional<std::string_view> unwrapped(std::string_view text) {
  if (text.starts_with("=\"") && text.find('"', 2) == text.size() - 1) {
    return text.substr(2, text.size() - 3);
  }
  // '69 is more likely a year.
  if (text.starts_with('\'') && is_digit_run(text.substr(1)) && (text.size() > 3 || text[1] == '0')) {
    return text.substr(1);
  }
  return std::nullopt;
}

void SpreadsheetMarks::look_at(std::string_view text, const std::string& table_column) {
  if (const bool wrapped = unwrapped(text).has_value(); wrapped || has_exponent(text)) {
    Tally& tally = tallies_[{table_column, wrapped ? Kind::wrapped : Kind::exponent}];
    if (++tally.count == 1) {
      tally.example = fmt::format("{:.60}", text);
    }
  }
}

std::vector<std::string> SpreadsheetMarks::notes(const Options& options) const {
  std::vector<std::string> notes;
  for (const auto& [what, tally] : tallies_) {
    const std::string remedy =
        what.second == Kind::wrapped
            ? "with the marks that keep a number as text in a spreadsheet; to take them off, use " +
                  options.spelled("unwrap")
            : "but may have lost digits in a spreadsheet; format the column as text, enter them again, and save";
    notes.push_back(fmt::format(R"(column "{}": {} value{} like {} stored as written, {})", what.first, tally.count,
                                tally.count == 1 ? "" : "s", tally.example, remedy));
  }
  return notes;
}

}  // namespace freshet::importing
