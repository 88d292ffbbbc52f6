#include "searchnode/replica/subscribe/receiver.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/runtime/error.h"

namespace freshet::replica {
namespace {

using namespace std::chrono_literals;
using Outcome = searchdb::LogPage::Outcome;

/// A working feeder appends several times as often, even when idle.
constexpr Duration kSilence = 1s;
/// How long NAKs may bring nothing before the log is asked.
constexpr Duration kRepairPatience = 500ms;
constexpr Duration kLogPollInterval = 25ms;
constexpr Duration kLogRetryInterval = 200ms;
constexpr Duration kSubscribeInterval = 500ms;
constexpr Duration kSubscribeRetry = 50ms;

}  // namespace

void Delivery::give_to(Sink& sink) const {
  if (epoch) {
    sink.enter(*epoch);
  }
  if (batch) {
    sink.apply(*batch);
  }
  if (watermark) {
    sink.reach(*watermark);
  }
}

Receiver::Receiver(const SubscriptionOptions& options, std::uint64_t seed, TimePoint now, std::size_t buffer_bytes)
    : channel_{options.generation, options.column},
      unicast_(options.cluster.transport == Transport::unicast),
      seed_(seed),
      reassembler_(options.column, options.resume_at.value_or(Sequence{}), buffer_bytes),
      gaps_(reassembler_.next(), seed),
      epoch_(options.resume_epoch.value_or(Epoch{})),
      progress_at_(now),
      confirmed_epoch_(options.resume_epoch),
      loading_(!options.resume_at),
      delivered_(reassembler_.next().sequence) {
  status_.next = delivered_;
}

void Receiver::on_datagram(const std::optional<wire::Datagram>& datagram, wire::Address from, TimePoint now) {
  if (!datagram || std::holds_alternative<wire::Nak>(datagram->body)) {
    ++status_.foreign;
    return;
  }
  // During a reindex two generations share a group; and a deposed feeder may not know it yet.
  if (datagram->channel != channel_ || datagram->epoch < epoch_) {
    return;
  }
  enter(datagram->epoch, now);
  feeder_ = feeder_.value_or(from);
  const bool was_whole = gaps_.empty();
  const wire::BytePosition before = reassembler_.next();
  if (const wire::Data* data = std::get_if<wire::Data>(&datagram->body)) {
    on_data(*data, now);
  } else {
    on_heartbeat(std::get<wire::Heartbeat>(datagram->body), from, now);
  }
  if (was_whole || reassembler_.next() != before) {
    progress_at_ = now;
  }
}

void Receiver::on_data(const wire::Data& data, TimePoint now) {
  ++status_.datagrams;
  switch (reassembler_.add(data, !confirmed())) {
    case Reassembler::Outcome::taken:
      status_.repairs += gaps_.on_received(data.range, now) ? 1 : 0;
      break;
    case Reassembler::Outcome::duplicate:
      ++status_.duplicates;
      break;
    case Reassembler::Outcome::no_room:
      gaps_.on_sent(data.range.end, now);
      break;
  }
}

void Receiver::on_heartbeat(const wire::Heartbeat& heartbeat, wire::Address from, TimePoint now) {
  // Only news counts as a sign of life: a feeder that is cut off from the search DB repeats itself, as does a replay.
  if (heartbeat.serial > heard_serial_) {
    heard_serial_ = heartbeat.serial;
    heard_at_ = now;
    feeder_ = from;
  }
  repairable_from_ = std::max(repairable_from_, heartbeat.repairable.begin);
  gaps_.on_sent(heartbeat.repairable.end, now);
  try {
    watermarks_.add(epoch_, heartbeat.watermark);
  } catch (const FormatError&) {
    ++status_.foreign;
  }
}

void Receiver::enter(Epoch epoch, TimePoint now) {
  if (epoch <= epoch_) {
    return;
  }
  epoch_ = epoch;
  reassembler_.drop_unfinished();
  gaps_ = GapTracker(reassembler_.next(), ++seed_);
  watermarks_.drop();
  feeder_.reset();
  heard_serial_ = 0;
  heard_at_.reset();
  repairable_from_ = {};
  subscribe_at_ = now;
}

bool Receiver::may_nak() const {
  return feeder_ && confirmed() && !reassembler_.is_full() && reassembler_.next() >= repairable_from_;
}

TimePoint Receiver::next_nak() const {
  return std::min(may_nak() ? gaps_.next_due() : TimePoint::max(),
                  unicast_ && feeder_ ? subscribe_at_ : TimePoint::max());
}

std::vector<wire::Datagram> Receiver::due_naks(TimePoint now) {
  std::vector<wire::Datagram> naks;
  for (const wire::Range& range : may_nak() ? gaps_.due(now) : std::vector<wire::Range>()) {
    if (naks.empty() || std::get<wire::Nak>(naks.back().body).ranges.size() == wire::kMaxNakRanges) {
      naks.push_back({channel_, epoch_, wire::Nak{}});
      ++status_.naks;
    }
    std::get<wire::Nak>(naks.back().body).ranges.push_back(range);
  }
  if (unicast_ && feeder_ && now >= subscribe_at_) {
    naks.push_back({channel_, epoch_, wire::Nak{}});
    subscribe_at_ = now + (heard_at_ && now < *heard_at_ + kSilence ? kSubscribeInterval : kSubscribeRetry);
  }
  return naks;
}

Receiver::Need Receiver::need(TimePoint now) const {
  if (!goal_) {
    return Need::first_look;
  }
  if (!heard_at_ || now >= *heard_at_ + kSilence) {
    return Need::silence;
  }
  if (!confirmed()) {
    return Need::new_epoch;
  }
  if (reassembler_.next() < repairable_from_) {
    return Need::gone;
  }
  if (reassembler_.next().sequence < log_head_) {
    return Need::behind;
  }
  return !gaps_.empty() && now >= progress_at_ + kRepairPatience ? Need::unrepaired : Need::nothing;
}

bool Receiver::wants_read(TimePoint now) const {
  return !loading_ && !reassembler_.is_full() && now >= read_at_ && need(now) != Need::nothing;
}

searchdb::LogPlace Receiver::begin_read() {
  reading_from_ = reassembler_.next().sequence;
  return {*reading_from_, confirmed_epoch_};
}

void Receiver::on_page(const searchdb::LogPage& page, TimePoint now) {
  if (page.outcome == Outcome::retired) {
    on_read_failed("its generation is retired, or unknown to the search DB", now);
    return;
  }
  const std::optional<Sequence> from = std::exchange(reading_from_, std::nullopt);
  if (!from) {
    return;
  }
  log_problem_.clear();
  lease_held_ = page.lease.held;
  log_stamp_ = page.stamp;
  enter(page.lease.epoch, now);
  if (!feeder_ && page.lease.epoch == epoch_) {
    feeder_ = wire::Address::parse(page.lease.repair_address);
  }
  // Datagrams that came during the read have not been checked against another epoch, and may have passed what was
  // trimmed.
  const bool moved = reassembler_.next().sequence != *from;
  if (page.outcome == Outcome::diverged) {
    start_over("the search DB no longer has updates that this node applied; it was restored, or failed over");
  } else if (page.outcome == Outcome::trimmed && !moved) {
    start_over("the log no longer reaches back to where this node was");
  } else if (page.outcome == Outcome::read && (!moved || page.lease.epoch == confirmed_epoch_)) {
    use_page(page, now);
  }
}

void Receiver::use_page(const searchdb::LogPage& page, TimePoint now) {
  confirmed_epoch_ = page.lease.epoch;
  log_head_ = page.head;
  goal_ = goal_.value_or(page.head);
  const Sequence before = reassembler_.next().sequence;
  for (const Batch& batch : page.batches) {
    reassembler_.add(batch);
  }
  status_.log_updates += reassembler_.next().sequence - before;
  if (confirmed()) {
    reassembler_.release();
  }
  gaps_.skip_to(reassembler_.next(), now);
  if (page.watermark) {
    watermarks_.add(page.stamp, *page.watermark);
  }
  progress_at_ = now;
  read_at_ = reassembler_.next().sequence < page.head ? now : now + kLogPollInterval;
}

void Receiver::on_read_failed(std::string why, TimePoint now) {
  if (std::exchange(reading_from_, std::nullopt)) {
    log_problem_ = std::move(why);
    goal_ = goal_.value_or(reassembler_.next().sequence);
    read_at_ = now + kLogRetryInterval;
  }
}

void Receiver::start_over(std::string why) {
  loading_ = true;
  load_reason_ = std::move(why);
  reading_from_.reset();
  goal_.reset();
  status_.caught_up = false;
  // Datagrams are kept from here on, to follow the load.
  reassembler_.drop_unfinished();
  reassembler_.restart_at({});
  gaps_ = GapTracker({}, ++seed_);
}

void Receiver::on_loaded(const searchdb::LogPlace& place, TimePoint now) {
  loading_ = false;
  ++status_.loads;
  enter(place.epoch.value_or(epoch_), now);
  confirmed_epoch_ = place.epoch;
  delivered_epoch_ = place.epoch;
  status_.next = delivered_ = log_head_ = place.next;
  reassembler_.restart_at(place.next);
  if (confirmed()) {
    reassembler_.release();
  }
  gaps_.skip_to(reassembler_.next(), now);
  watermarks_ = {};
  progress_at_ = read_at_ = now;
}

bool Receiver::has_delivery() const {
  return !loading_ && (reassembler_.has_batch() || delivered_epoch_ != confirmed_epoch_ ||
                       watermarks_.has(delivered_, confirmed_epoch_.value_or(Epoch{})) ||
                       (!status_.caught_up && goal_ && delivered_ >= *goal_));
}

Delivery Receiver::take_delivery() {
  Delivery delivery{.batch = reassembler_.take()};
  if (delivered_epoch_ != confirmed_epoch_) {
    delivery.epoch = delivered_epoch_ = confirmed_epoch_;
  }
  if (delivery.batch) {
    delivered_ = delivery.batch->next();
  }
  delivery.watermark = watermarks_.take(delivered_, confirmed_epoch_.value_or(Epoch{}));
  return delivery;
}

void Receiver::on_delivered() {
  status_.next = delivered_;
  status_.caught_up |=
      goal_ && delivered_ >= *goal_ && !watermarks_.has(delivered_, confirmed_epoch_.value_or(Epoch{}));
}

SubscriptionStatus Receiver::status(TimePoint now) const {
  using Source = SubscriptionStatus::Source;
  SubscriptionStatus status = status_;
  status.head = std::max({status.next, gaps_.head().sequence, log_head_});
  status.epoch = epoch_;
  if (loading_) {
    status.reason = load_reason_;
  } else if (const Need why = need(now); why == Need::nothing) {
    status.source = Source::datagrams;
  } else if (log_problem_.empty()) {
    status.source = Source::log;
    status.reason = explain(why);
  } else {
    status.source = Source::none;
    status.reason = fmt::format("{}, and it cannot read the log: {}",
                                why == Need::silence ? "it hears no feeder" : explain(why), log_problem_);
  }
  return status;
}

std::string Receiver::explain(Need need) const {
  if (need == Need::unrepaired) {
    return fmt::format("NAKs to {} bring no repairs: they are being lost, or this node is overloaded",
                       feeder().to_string());
  }
  if (need == Need::new_epoch) {
    return "another feeder has taken over";
  }
  if (need == Need::gone) {
    return "the feeder no longer holds the datagrams that this node lacks";
  }
  if (need != Need::silence) {
    return "it is catching up";
  }
  if (!lease_held_) {
    return "no feeder is running";
  }
  if (log_stamp_ <= Stamp{epoch_, heard_serial_}) {
    return "the feeder is logging nothing";
  }
  return fmt::format(
      "no datagrams arrive from the feeder at {}; check cluster.interface, firewalls{}", feeder().to_string(),
      unicast_ ? " and cluster.feeder_port" : " and IGMP snooping, or set cluster.transport = \"unicast\"");
}

}  // namespace freshet::replica
