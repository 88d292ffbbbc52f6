#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "worker/import/read/import_options.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::importing {

struct Report {
  std::string table;  ///< empty if the user's SQL did the writing
  std::int64_t read = 0;
  std::int64_t inserted = 0;
  std::int64_t updated = 0;
  std::int64_t unchanged = 0;
  std::int64_t bad = 0;
  std::vector<std::string> notes;  ///< what was ignored or assumed

  /// The counts on one line, and a line for each note.
  std::string text() const;
  std::string json() const;
};

struct Hooks {
  worker::Heartbeat heartbeat = [] {};
  /// Often while the file is read, and with a share of 1 when that is done.
  std::function<void(std::int64_t rows, double share)> progress = [](std::int64_t, double) {};
  /// May write in the import's transaction.
  std::function<void(const Report&)> before_commit = [](const Report&) {};
};

/// Imports in one transaction, or throws and has changed nothing. The options are settled.
Report run(pg::Connection& primary, const Options& options, const Hooks& hooks);

}  // namespace freshet::importing
