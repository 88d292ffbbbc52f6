#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "searchnode/index/column_index.h"
#include "searchnode/replica/freshness.h"
#include "searchnode/replica/subscribe/sink.h"

namespace freshet::replica {

/// A view, and a watermark that it has reached.
struct ReplicaView {
  index::ReadView view;
  std::shared_ptr<const Watermark> watermark;
};

/// Where a subscription goes on from a checkpoint.
struct ResumePoint {
  Sequence next{};
  Epoch epoch{};
};

/// This node's copy of one column of one generation. A subscription fills it through `Sink`; all else is thread-safe.
/// An index that is being loaded stays out of sight, and the one before it goes on answering.
class Replica final : public Sink {
 public:
  /// Called with each watermark and the index that has reached it, before anybody else can know of that.
  using OnWatermark =
      std::function<void(const std::shared_ptr<const index::ColumnIndex>&, std::shared_ptr<const Watermark>)>;

  Replica(Generation generation, Column column, index::IndexOptions index_options = {}, OnWatermark on_watermark = {})
      : generation_(std::move(generation)),
        column_(column),
        index_options_(index_options),
        on_watermark_(std::move(on_watermark)) {}

  const Generation& generation() const { return generation_; }
  Column column() const { return column_; }
  const index::IndexOptions& index_options() const { return index_options_; }

  /// Takes a checkpoint, before any subscription starts.
  void restore(std::unique_ptr<index::ColumnIndex> index, const Watermark& watermark, Epoch epoch);
  /// Lets it answer. Until then it is taken to be catching up.
  void open();
  /// Frees the index on the calling thread, so that no event loop has to. The subscription must have ended.
  void close();

  /// Empty unless it is open, loaded and has a watermark.
  std::optional<ReplicaView> read() const;
  /// No update in a view that was read before this call is of a later epoch.
  Epoch epoch() const { return epoch_; }
  /// Whether it answers for every collection.
  bool is_ready() const;

  /// Calls `wake` once the need is met: at once, or later on the subscription's thread. After `until` it may be
  /// dropped.
  void notify(Need need, TimePoint until, std::function<void()> wake);
  /// The same, once it has applied the update `sequence`.
  void notify_applied(Sequence sequence, TimePoint until, std::function<void()> wake);
  /// Null if the replica does not answer.
  std::shared_ptr<const index::ColumnIndex> index() const;
  /// A retired replica gets no more updates, so this wakes all that wait for them.
  void set_retired(bool retired);
  bool is_retired() const { return retired_; }
  /// Drops the waiters whose time is up. Call it now and then.
  void sweep();

  void begin_load() override;
  void load(const UpdateList& updates) override;
  void load_tail(const Batch& batch) override;
  void enter(Epoch epoch) override;
  void end_load(Sequence next) override;
  void apply(const Batch& batch) override;
  void reach(const Watermark& watermark) override;

 private:
  struct Waiter {
    Need need;
    TimePoint until;
    std::function<void()> wake;
  };

  void install(std::shared_ptr<index::ColumnIndex> index);
  void wake_waiters();
  /// With `mutex_` held.
  const Watermark* vouching() const { return open_ && index_ ? watermark_.get() : nullptr; }

  const Generation generation_;
  const Column column_;
  const index::IndexOptions index_options_;
  const OnWatermark on_watermark_;
  // The next three are the subscription's alone.
  std::unique_ptr<index::ColumnIndex> loading_;
  bool base_is_loaded_ = false;
  Epoch loading_epoch_{};
  std::atomic<Epoch> epoch_{};
  std::atomic<bool> retired_ = false;

  mutable std::mutex mutex_;  ///< guards the rest; the subscription reads without it what only it writes
  std::shared_ptr<index::ColumnIndex> index_;
  std::shared_ptr<const Watermark> watermark_;
  std::vector<Waiter> waiters_;
  std::vector<Waiter> apply_waiters_;  ///< for the next batch; they have no need
  bool open_ = false;
};

}  // namespace freshet::replica
