#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/pg/connection.h"

namespace freshet::events {

/// A table whose writes may not raise an event as they should.
struct BrokenTrigger {
  std::string event;
  std::string table;  ///< as `[[events]]` has it; the cause may name one of its descendants
  std::string trigger_name;
  std::string cause;
  bool mendable = false;       ///< the table is there, and nobody is keeping its trigger disabled
  std::string new_descendant;  ///< the oid of one that has never had the trigger
};

std::vector<BrokenTrigger> broken_triggers(pg::Connection& primary);

/// SQL that reports the gap which mending them ends: as a dead letter for each event and subscriber.
std::string gap_report(std::span<const BrokenTrigger> broken, std::optional<WallTime> last_sound);

/// Keeps the triggers of `[[events]]` in place through the application's migrations. Not thread-safe.
class TriggerRepair {
 public:
  /// Mends what it can, and says what is still wrong, if anything.
  std::string run(pg::Connection& primary);

 private:
  /// False if it has to wait for somebody else.
  bool mend(pg::Connection& primary, const std::string& table) const;

  std::optional<WallTime> last_sound_;  ///< when all triggers were last seen in place
};

}  // namespace freshet::events
