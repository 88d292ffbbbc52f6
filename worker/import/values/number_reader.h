#pragma once

#include <optional>
#include <string>

#include "worker/import/read/import_options.h"

namespace freshet::importing {

/// Reads the numbers of one file, as people and spreadsheets write them. The options must outlive it.
class NumberReader {
 public:
  struct Target {
    std::size_t column = 0;
    bool floating = false;
    std::optional<int> scale = {};  ///< 0 for an integer
  };

  /// Semicolons between the cells suggest decimal commas.
  NumberReader(const Options& options, bool semicolons) : options_(options), commas_likely_(semicolons) {}

  /// The number as PostgreSQL reads it. Throws `BadValue` or `AmbiguousValue`. `text` has only ASCII spaces and dashes.
  std::string read(std::string_view text, const Target& target);
  /// The same for a number that JSON or SQL wrote.
  std::string read_exact(std::string_view text, const Target& target) const;

 private:
  void take_currency(std::string_view& text, std::size_t column);
  /// `.`, `,` or NUL.
  char decimal_mark(std::string_view mantissa, const Target& target);
  [[noreturn]] void fail_as_ambiguous(std::string_view problem) const;

  const Options& options_;
  bool commas_likely_;
  std::string doubtful_;                           ///< such as 1.234, if it was taken for a decimal
  std::map<std::size_t, std::string> currencies_;  ///< by column
};

}  // namespace freshet::importing
