#pragma once

#include "common/wire/seal.h"
#include "searchnode/replica/subscribe/receiver.h"
#include "tests/simulation/databases.h"

namespace freshet::simulation {

/// Does for a `Receiver` what a subscription's three threads do, and checks all that reaches its sink.
class Node : private replica::Sink {
 public:
  Node(World& world, Databases& databases, Column column, wire::Address address);

  void checkpoint() { checkpoint_ = index_; }
  void restart(bool from_checkpoint);
  /// It holds just what the log does, and can answer for the latest commit.
  bool is_current() const;

  wire::Address address() const { return address_; }
  const replica::SubscriptionStatus& counts() const { return receiver_->counts(); }

  TimePoint log_cut_until;
  TimePoint sink_busy_until;

 private:
  struct Index {
    Contents contents;
    std::optional<Epoch> epoch;
  };

  void begin_load() override { index_ = {}; }
  void load(const UpdateList& /*updates*/) override {}
  void load_tail(const Batch& batch) override { apply(batch); }
  void end_load(Sequence /*next*/) override { seen_.reset(); }
  void enter(Epoch epoch) override { index_.epoch = epoch; }
  void apply(const Batch& batch) override;
  void reach(const Watermark& watermark) override;

  void tick();
  void work();
  void send_naks();
  void read_log();
  void load_column();
  void deliver();
  /// Unless the node restarts first.
  void later(Duration delay, std::function<void()> event);
  bool reaches_log() const { return world_.now >= std::max(log_cut_until, databases_.down_until); }

  World& world_;
  Databases& databases_;
  Column column_;
  wire::Address address_;
  wire::Seal seal_{kSecret};
  std::optional<replica::Receiver> receiver_;
  int life_ = 0;
  bool reading_ = false;
  bool sinking_ = false;
  TimePoint nak_at_;
  Index index_;
  std::optional<Index> checkpoint_;
  std::optional<Snapshot> seen_;
};

}  // namespace freshet::simulation
