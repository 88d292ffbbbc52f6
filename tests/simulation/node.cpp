#include "tests/simulation/node.h"

namespace freshet::simulation {

Node::Node(World& world, Databases& databases, Column column, wire::Address address)
    : world_(world), databases_(databases), column_(column), address_(address) {
  world.groups.emplace(group_of(world.cluster, column), address);
  world.listeners[address] = [this](std::string_view bytes, wire::Address from) {
    receiver_->on_datagram(seal_.open(bytes), from, world_.now);
    work();
  };
  restart(false);
  tick();
}

void Node::restart(bool from_checkpoint) {
  replica::SubscriptionOptions options{.cluster = world_.cluster, .generation = kGeneration, .column = column_};
  index_ = {};
  if (from_checkpoint && checkpoint_ && checkpoint_->epoch) {
    index_ = *checkpoint_;
    options.resume_at = index_.contents.next;
    options.resume_epoch = index_.epoch;
  }
  const std::size_t buffer_bytes = std::size_t{4000} << world_.dice.below(9);
  receiver_.emplace(options, world_.dice.below(1 << 30), world_.now, buffer_bytes);
  ++life_;
  reading_ = sinking_ = false;
  nak_at_ = {};
  seen_.reset();
}

bool Node::is_current() const {
  return index_.contents == databases_.contents(column_) && index_.epoch == databases_.epoch() && seen_ &&
         seen_->sees(databases_.last_xid()) && counts().caught_up;
}

void Node::apply(const Batch& batch) {
  require(batch.first == index_.contents.next, "a batch left a gap or overlapped");
  for (std::size_t i = 0; i < batch.updates.size(); ++i) index_.contents.add(batch.updates[i]);
  require(databases_.once_held(index_.contents), "a node holds what the log never did");
}

void Node::reach(const Watermark& watermark) {
  require(watermark.next <= index_.contents.next, "a watermark came before its updates");
  require(index_.contents.last_xid >= databases_.last_seen(column_, watermark.snapshot),
          "a watermark vouched for a commit that the node lacks");
  require(!seen_ || seen_->xmax <= watermark.snapshot.xmax, "watermarks went backwards");
  seen_ = watermark.snapshot;
}

void Node::tick() {
  world_.after(25ms, [this] { tick(); });
  work();
}

void Node::work() {
  send_naks();
  if (!reading_ && receiver_->wants_read(world_.now)) read_log();
  if (sinking_ || world_.now < sink_busy_until) return;
  if (receiver_->wants_load()) {
    load_column();
  } else if (receiver_->has_delivery()) {
    deliver();
  }
}

void Node::send_naks() {
  if (receiver_->next_nak() <= world_.now) {
    for (const wire::Datagram& nak : receiver_->due_naks(world_.now)) {
      world_.send(address_, receiver_->feeder(), seal_.close(nak));
    }
  }
  if (const TimePoint due = receiver_->next_nak(); due != TimePoint::max() && due != nak_at_) {
    require(due > world_.now, "a node would spin on its NAK timer");
    later((nak_at_ = due) - world_.now, [] {});
  }
}

void Node::read_log() {
  reading_ = true;
  later(world_.dice.up_to(10ms), [this, place = receiver_->begin_read()] {
    const auto page = reaches_log() ? std::optional(databases_.read(column_, place)) : std::nullopt;
    later(world_.dice.up_to(world_.dice.percent(10) ? 200ms : 5ms), [this, page] {
      reading_ = false;
      page ? receiver_->on_page(*page, world_.now) : receiver_->on_read_failed("no connection", world_.now);
    });
  });
}

void Node::load_column() {
  if (!reaches_log()) return;
  sinking_ = true;
  later(world_.dice.up_to(200ms), [this, all = databases_.load(column_), epoch = databases_.epoch()] {
    begin_load();
    load_tail(all);
    enter(epoch);
    end_load(all.next());
    receiver_->on_loaded({all.next(), epoch}, world_.now);
    sinking_ = false;
  });
}

void Node::deliver() {
  sinking_ = true;
  later(world_.dice.up_to(500us), [this, delivery = receiver_->take_delivery()] {
    delivery.give_to(*this);
    receiver_->on_delivered();
    sinking_ = false;
  });
}

void Node::later(Duration delay, std::function<void()> event) {
  world_.after(delay, [this, life = life_, event = std::move(event)] {
    if (life != life_) return;
    event();
    work();
  });
}

}  // namespace freshet::simulation
