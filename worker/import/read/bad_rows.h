#pragma once

#include <map>
#include <string>

#include "worker/import/read/import_options.h"
#include "worker/import/read/source.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::importing {

/// Takes off the `'` that keeps a spreadsheet from running a value in a file of bad rows.
std::string without_formula_guard(const std::string& text);

/// The lines that could not be imported. The options must outlive it.
class BadRows {
 public:
  /// Throws `UsageError` if their file would replace the input.
  explicit BadRows(const Options& options);

  /// Throws `LineError` unless the options set bad rows aside.
  void add(std::int64_t line, const std::string& problem);
  std::int64_t count() const { return std::ssize(problems_); }

  /// Replaces their file, taking the rows from a second reading of the input.
  void write(RecordSource& input, char delimiter, const worker::Heartbeat& heartbeat) const;

 private:
  const Options& options_;
  std::map<std::int64_t, std::string> problems_;  ///< by line
};

}  // namespace freshet::importing
