#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/ids.h"
#include "worker/alerts/findings.h"

namespace freshet::alerts {

/// How far an alert has read the log.
struct AlertPosition {
  std::optional<GenerationId> generation;  ///< empty until it has begun
  std::vector<Sequence> next;              ///< by column
  std::uint64_t floor = 0;                 ///< updates of this poll or an earlier one raise nothing
  std::uint64_t poll = 0;                  ///< the latest that it has met
};

/// What is saved beside a position, for the status.
struct AlertReport {
  bool is_caught_up = false;
  std::optional<WallTime> as_of;
  std::string waits_for;
  std::optional<std::size_t> searches;
  bool is_reloaded = false;  ///< the findings begin the list of set-aside searches anew
  std::string gap;           ///< why events may have been missed
};

/// An alert's rows in the primary, which one worker at a time may change. The connection must outlive it. Not
/// thread-safe.
class AlertStore {
 public:
  AlertStore(pg::Connection& primary, std::string name);

  struct Acquired {
    AlertPosition position;
    bool is_overdue = false;  ///< the log is no longer kept for it
  };
  /// Empty while another worker has the alert.
  std::optional<Acquired> acquire();

  struct Saved {
    std::int64_t raised = 0;
    std::int64_t held_back = 0;
  };
  /// Does all that in one transaction, and renews the lease. Throws if another worker has taken the alert.
  Saved save(const AlertPosition& position, const AlertReport& report, const Findings& findings);

  enum class Side { search, document };
  /// The ids on one side of the remembered pairs.
  void for_each_remembered(Side side, const std::function<void(const std::string&)>& visit);

 private:
  pg::Connection& primary_;
  std::string name_;
  std::int64_t token_;
};

}  // namespace freshet::alerts
