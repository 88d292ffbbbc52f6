#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "feeder/capture/derive/derivation.h"

/// DDL changes documents without firing a trigger: a detached partition, a swapped table, `ALTER … USING`. Event
/// triggers would report it, but need a superuser, so the feeder watches the catalogue.
namespace freshet::capture {

/// Hashes of the catalogue entries of the relations that a collection reads, ascending.
using Fingerprint = std::vector<std::int64_t>;

struct Inspection {
  std::vector<std::string> relations;  ///< the names to put in a `DdlDetector`
  std::set<derive::Oid> functions;     ///< and the functions
  Fingerprint fingerprint;
  Fingerprint with_rows;            ///< those that bring rows with them when they are new
  std::string gap;                  ///< why triggers may miss writes; empty if they cannot
  bool is_disabled = false;         ///< somebody has turned a trigger off, and presumably means to turn it on again
  std::int64_t estimated_rows = 0;  ///< of the first table that has document keys

  /// Whether documents may have changed. A new column that is not read, enum label or empty partition changes none.
  bool differs_from(const Fingerprint& earlier) const;
};

/// Throws `UsageError` if a watched table is gone.
Inspection inspect(pg::Connection& primary, std::string_view query, const derive::Derivation& derivation);

/// A cheap query whose answer changes whenever an inspection might. Not thread-safe.
class DdlDetector {
 public:
  /// If that changes what it covers, the next answer counts as a change: something may have happened since the
  /// inspection.
  void cover(pg::Connection& primary, const std::set<std::string>& relations, const std::set<derive::Oid>& functions);
  pg::Query query() const;
  /// Whether the answer differs from the one before.
  bool has_changed(const pg::Result& answer);

 private:
  std::vector<std::string> arrays_ = {"{}", "{}", "{}", "{}", "{}"};
  std::optional<std::string> answer_;
};

}  // namespace freshet::capture
