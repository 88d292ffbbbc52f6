#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "common/schema/batch.h"
#include "common/wire/datagram.h"

namespace freshet::replica {

/// Makes gapless batches of datagrams and log rows that come in any order, any number of times. Not thread-safe.
class Reassembler {
 public:
  /// Each of the two queues, of early datagrams and of finished batches, takes about `limit` bytes at most.
  Reassembler(Column column, Sequence next, std::size_t limit) : column_(column), next_{next}, limit_(limit) {}

  enum class Outcome { taken, duplicate, no_room };

  /// With `hold`, even the datagram that comes next is only kept, until `release`.
  Outcome add(const wire::Data& data, bool hold);
  /// From the log. It must not begin after `next()`.
  void add(const Batch& batch);
  /// Uses the kept datagrams that follow without a gap.
  void release();
  /// Forgets the kept datagrams, and the update that is only partly here.
  void drop_unfinished();
  /// Forgets the finished batches, and goes on from elsewhere.
  void restart_at(Sequence next);

  /// The oldest finished batch.
  std::optional<Batch> take();

  /// The first byte that is missing.
  wire::BytePosition next() const { return next_; }
  bool has_batch() const { return !batches_.empty(); }
  /// The finished batches are not being taken fast enough.
  bool is_full() const { return batch_bytes_ >= limit_; }

 private:
  void use(wire::BytePosition at, std::string_view pieces);
  void finish(std::string_view update);

  Column column_;
  wire::BytePosition next_;
  std::size_t limit_;
  std::string partial_;                              ///< the bytes of update `next_.sequence` before `next_.offset`
  std::map<wire::BytePosition, std::string> early_;  ///< pieces, by where they begin
  std::size_t early_bytes_ = 0;
  std::deque<Batch> batches_;
  std::size_t batch_bytes_ = 0;
};

}  // namespace freshet::replica
