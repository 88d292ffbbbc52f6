#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/wire/address.h"
#include "searchdb/log_reader.h"
#include "searchnode/replica/subscribe/gap_tracker.h"
#include "searchnode/replica/subscribe/reassembler.h"
#include "searchnode/replica/subscribe/subscription.h"
#include "searchnode/replica/subscribe/watermark_queue.h"

namespace freshet::replica {

/// What the sink is to be given next, in this order.
struct Delivery {
  std::optional<Epoch> epoch;
  std::optional<Batch> batch;
  std::optional<Watermark> watermark;

  void give_to(Sink& sink) const;
};

/// A node's side of the protocol. It holds no socket, connection or clock: datagrams, pages of the log and the time
/// come in; NAKs, reads of the log and deliveries go out. Not thread-safe.
///
/// Only one epoch's datagrams are used, and only once the log has confirmed that this epoch continues what the node
/// holds. It does not if the search DB has lost its latest appends, in a restore or a fail-over; the node then loads.
class Receiver {
 public:
  Receiver(const SubscriptionOptions& options, std::uint64_t seed, TimePoint now, std::size_t buffer_bytes = 32 << 20);

  // The network.
  /// Empty for one that could not be opened.
  void on_datagram(const std::optional<wire::Datagram>& datagram, wire::Address from, TimePoint now);
  /// To be sent to `feeder()`.
  std::vector<wire::Datagram> due_naks(TimePoint now);
  TimePoint next_nak() const;
  wire::Address feeder() const { return feeder_.value_or(wire::Address{}); }

  // The log. Each read is answered by one of the last two calls before the next begins.
  bool wants_read(TimePoint now) const;
  searchdb::LogPlace begin_read();
  void on_page(const searchdb::LogPage& page, TimePoint now);
  void on_read_failed(std::string why, TimePoint now);

  // The sink.
  bool wants_load() const { return loading_; }
  void on_loaded(const searchdb::LogPlace& place, TimePoint now);
  /// The sink's contents are of no use, or a load has failed.
  void start_over(std::string why);
  bool has_delivery() const;
  Delivery take_delivery();
  /// The sink has been given the last delivery.
  void on_delivered();

  SubscriptionStatus status(TimePoint now) const;
  /// Only the counts are filled in.
  const SubscriptionStatus& counts() const { return status_; }

 private:
  enum class Need { nothing, first_look, new_epoch, silence, gone, behind, unrepaired };

  void on_data(const wire::Data& data, TimePoint now);
  void on_heartbeat(const wire::Heartbeat& heartbeat, wire::Address from, TimePoint now);
  void enter(Epoch epoch, TimePoint now);
  void use_page(const searchdb::LogPage& page, TimePoint now);
  bool confirmed() const { return !loading_ && confirmed_epoch_ == epoch_; }
  bool may_nak() const;
  Need need(TimePoint now) const;
  std::string explain(Need need) const;

  wire::Channel channel_;
  bool unicast_;
  std::uint64_t seed_;
  Reassembler reassembler_;
  GapTracker gaps_;
  WatermarkQueue watermarks_;
  SubscriptionStatus status_;

  Epoch epoch_{};  ///< the highest that was heard of; what follows is about its feeder
  std::optional<wire::Address> feeder_;
  std::uint64_t heard_serial_ = 0;
  std::optional<TimePoint> heard_at_;  ///< when a heartbeat last told of a new append
  wire::BytePosition repairable_from_;
  TimePoint progress_at_;  ///< when nothing was missing, or the first gap last shrank
  TimePoint subscribe_at_;

  std::optional<Epoch> confirmed_epoch_;  ///< what the node holds is a prefix of the log as it was in this epoch
  std::optional<Sequence> reading_from_;  ///< reset if the read has become pointless
  TimePoint read_at_;
  Sequence log_head_{};
  Stamp log_stamp_;
  bool lease_held_ = false;
  std::string log_problem_;

  bool loading_;
  std::string load_reason_ = "it has no checkpoint";
  std::optional<Sequence> goal_;  ///< where the log ended at the first look: reaching that is being caught up
  std::optional<Epoch> delivered_epoch_;
  Sequence delivered_;
};

}  // namespace freshet::replica
