#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "feeder/capture/audit/node_reader.h"
#include "feeder/capture/source/source.h"

/// Finds documents in which a node differs from the primary: a page at a time in the feeder, all at once for `verify`.
namespace freshet::audit {

struct Drift {
  Key key;
  std::string what;  ///< such as "is missing" or "differs in price"
};

/// Compares documents of one collection on the primary and a node, while both change. A single look suspects whatever
/// was written meanwhile. A suspect has drifted only if, round after round, the primary holds the same value before and
/// after a node that has caught up shows another. The arguments of its constructor must outlive it. Not thread-safe.
class Comparison {
 public:
  Comparison(pg::Connection& primary, const Collection& collection, const CollectionSource& source)
      : primary_(primary), collection_(collection), defined_(source), source_(primary, collection, source) {}

  capture::Source& source() { return source_; }
  /// A transaction that ends after all that has been read so far.
  Xid commit_barrier();

  /// Those of `suspects` that have drifted.
  std::vector<Drift> confirm(NodeReader& node, std::span<const Key> suspects);
  /// Has the feeder send the documents again, through the outbox, so that the repair takes its place in the column's
  /// one order. Returns those that still differ then.
  std::vector<Drift> repair(NodeReader& node, std::span<const Drift> drift);
  /// How many rows both have read from the primary.
  std::size_t rows_read() const { return rows_read_; }

 private:
  struct Suspect;

  std::vector<Drift> confirm_batch(NodeReader& node, std::span<const Key> keys, int rounds);
  bool is_excused(FieldIndex field, const Value& primary, const Value& node, bool embedding_is_due);
  bool leaves_order_open();
  std::string describe(const Suspect& suspect) const;

  pg::Connection& primary_;
  const Collection& collection_;
  const CollectionSource& defined_;
  capture::Source source_;
  std::optional<bool> leaves_order_open_;
  std::size_t rows_read_ = 0;
};

}  // namespace freshet::audit
