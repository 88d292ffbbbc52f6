#pragma once

#include "feeder/publish/sender.h"
#include "tests/simulation/databases.h"

namespace freshet::simulation {

/// Stands by; or polls, appends and publishes.
class Feeder {
 public:
  Feeder(World& world, Databases& databases, wire::Address address)
      : world_(world),
        databases_(databases),
        address_(address),
        sender_(world.cluster, kSecret, [this](wire::Address to, std::span<const std::string_view> datagrams) {
          for (const std::string_view datagram : datagrams) world_.send(address_, to, datagram);
        }) {
    world.listeners[address] = [this](std::string_view bytes, wire::Address from) {
      if (world_.now < frozen_until) return;
      sender_.on_datagram(bytes, from, world_.now);
      flush();
    };
    tick();
  }

  void restart() {
    epoch_.reset();
    sender_.clear();
  }

  wire::Address address() const { return address_; }
  const publish::PublisherStatus& status() const { return sender_.status(); }

  TimePoint frozen_until;
  TimePoint stalled_until;  ///< it does not reach the databases, and has yet to notice; its publisher runs on
  bool may_crash = true;

 private:
  void tick() {
    world_.after(1ms + world_.dice.up_to(40ms), [this] { tick(); });
    if (world_.now < std::max(frozen_until, stalled_until)) return;
    if (world_.now < databases_.down_until) {
      restart();
    } else if (epoch_) {
      feed();
    } else if (epoch_ = databases_.acquire_lease(address_); epoch_) {
      serial_ = 0;
      for (std::uint32_t column = 0; column < kColumns; ++column)
        next_[column] = databases_.contents(Column{column}).next;
    }
  }

  void feed() {
    databases_.renew_lease(*epoch_);
    Logged logged{kGeneration, {*epoch_, ++serial_}};
    if (world_.dice.percent(90)) logged.watermark = Watermark{databases_.snapshot()};
    std::vector<UpdateList> updates = databases_.poll(*epoch_);
    for (std::uint32_t column = 0; column < kColumns; ++column) {
      next_[column] =
          logged.batches.emplace_back(Batch{Column{column}, next_[column], std::move(updates[column])}).next();
    }
    if (!databases_.append(logged) || (may_crash && world_.dice.below(300) == 0)) {
      restart();
      return;
    }
    databases_.clear_outbox();
    sender_.publish(logged, world_.now);
    flush();
  }

  /// Polls the sender no more often than it asks for, as the real loop does.
  void flush() {
    due_ = world_.now < frozen_until ? frozen_until : sender_.poll(world_.now);
    if (due_ == TimePoint::max()) return;
    world_.after(due_ - world_.now, [this] {
      if (due_ == world_.now) flush();
    });
  }

  World& world_;
  Databases& databases_;
  wire::Address address_;
  publish::Sender sender_;
  std::optional<Epoch> epoch_;
  std::uint64_t serial_ = 0;
  std::array<Sequence, kColumns> next_{};
  TimePoint due_;
};

}  // namespace freshet::simulation
