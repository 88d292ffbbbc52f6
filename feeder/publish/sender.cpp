#include "feeder/publish/sender.h"

#include <algorithm>

#include "common/runtime/secrets.h"

namespace freshet::publish {
namespace {

using namespace std::chrono_literals;

/// A heartbeat follows every append at once. It is repeated at doubling intervals, which start short after data.
constexpr Duration kHeartbeatAfterData = 2ms;
constexpr Duration kHeartbeatAfterIdleAppend = 20ms;
constexpr Duration kSlowestHeartbeat = 250ms;

/// With one datagram more, about what the kernel takes in one piece.
constexpr std::size_t kBurstBytes = 56'000;
/// A request that comes this soon after another for the same datagram has crossed its repair. Nodes retry later.
constexpr Duration kRepairHoldOff = 2ms;
constexpr std::size_t kRepairsPerNak = 256;
constexpr std::size_t kMaxQueuedRepairs = 4096;
/// A node that is further behind has turned to the log. So a burst is let go, but for these bytes in all.
constexpr Duration kRepairLife = 5s;
constexpr std::size_t kLastingRepairBytes = 4 << 20;

constexpr Duration kSubscriptionLife = 5s;
constexpr std::size_t kMaxSubscribers = 256;

}  // namespace

Sender::Sender(const ClusterConfig& cluster, std::string_view secret, Send send)
    : cluster_(cluster), seal_(secret, cluster.encrypt), send_(std::move(send)), pacer_(cluster.rate_mbps) {
  cluster_.datagram_bytes -= cluster.encrypt ? wire::kEncryptionOverhead : 0;
  status_.encrypt = cluster.encrypt;
  status_.secret_id = secret_id(secret);
}

void Sender::rekey(std::string_view secret) {
  seal_.rekey(secret);
  status_.secret_id = secret_id(secret);
}

void Sender::publish(const Logged& logged, TimePoint now) {
  const auto watermark =
      logged.watermark ? std::make_shared<const std::string>(encode_watermark(*logged.watermark)) : nullptr;
  for (const Batch& batch : logged.batches) {
    Stream& stream = stream_for({logged.generation, batch.column}, logged.stamp.epoch, batch.first);
    stream.ring.add(batch.updates, cluster_.datagram_bytes, seal_);
    stream.ring.trim((std::size_t{cluster_.repair_mb} << 20) / std::max(streams_.size(), logged.batches.size()));
    stream.serial = logged.stamp.serial;
    if (watermark) {
      stream.watermark = {logged.stamp.serial, batch.next(), static_cast<std::uint32_t>(watermark->size())};
      stream.watermark_bytes = watermark;
    }
    stream.heartbeat_at = now;
    stream.heartbeat_interval = std::min(stream.heartbeat_interval, kHeartbeatAfterIdleAppend);
    status_.updates += batch.updates.size();
  }
}

Sender::Stream& Sender::stream_for(wire::Channel channel, Epoch epoch, Sequence first) {
  const auto found = streams_.find(channel);
  if (found != streams_.end() && found->second.ring.epoch() == epoch && found->second.ring.next() == first) {
    return found->second;
  }
  Stream stream{.ring = Ring(channel, epoch, first), .heartbeat_interval = kHeartbeatAfterData};
  if (cluster_.transport == Transport::multicast) {
    stream.audience[group_of(cluster_, channel.column)] = TimePoint::max();
  }
  return streams_.insert_or_assign(channel, std::move(stream)).first->second;
}

void Sender::retire(GenerationId generation) {
  std::erase_if(streams_, [&](const auto& stream) { return stream.first.generation == generation; });
}

void Sender::on_datagram(std::string_view bytes, wire::Address from, TimePoint now) {
  const std::optional<wire::Datagram> datagram = seal_.open(bytes);
  const wire::Nak* nak = datagram ? std::get_if<wire::Nak>(&datagram->body) : nullptr;
  if (nak == nullptr) {
    ++status_.foreign;
    return;
  }
  const auto found = streams_.find(datagram->channel);
  if (found == streams_.end() || found->second.ring.epoch() != datagram->epoch) {
    return;
  }
  Stream& stream = found->second;
  const bool unicast = cluster_.transport == Transport::unicast;
  if ((unicast && !subscribe(stream, from, now)) || nak->ranges.empty()) {
    return;
  }
  ++status_.naks;
  if (nak->ranges[0].begin < stream.ring.repairable().begin) {
    // The heartbeat tells the node to read the log, which has the later ranges too.
    ++status_.gone;
    stream.heartbeat_at = now;
    return;
  }
  queue_repairs(found->first, stream, *nak, unicast ? from : stream.audience.begin()->first, now);
}

bool Sender::subscribe(Stream& stream, wire::Address node, TimePoint now) {
  if (!stream.audience.contains(node)) {
    if (stream.audience.size() == kMaxSubscribers) {
      return false;
    }
    stream.heartbeat_at = now;
  }
  stream.audience[node] = now + kSubscriptionLife;
  return true;
}

void Sender::queue_repairs(wire::Channel channel, Stream& stream, const wire::Nak& nak, wire::Address to,
                           TimePoint now) {
  // What exceeds the limits is asked for again.
  std::size_t allowed = std::min(kRepairsPerNak, kMaxQueuedRepairs - repairs_.size());
  for (const wire::Range& range : nak.ranges) {
    for (auto entry = stream.ring.find(range.begin);
         allowed > 0 && entry != stream.ring.sent_end() && entry->range.begin < range.end; ++entry, --allowed) {
      if (entry->repaired_for != to || now >= entry->repaired_until) {
        entry->repaired_for = to;
        entry->repaired_until = TimePoint::max();
        repairs_.push_back({channel, entry->range.begin, to});
      }
    }
  }
}

TimePoint Sender::poll(TimePoint now) {
  // Bursts of repairs and of new data take turns, so that neither can starve the other.
  for (bool busy = true; busy && pacer_.free_at() <= now;) {
    const bool repaired = send_repairs(now);
    busy = send_data(now) || repaired;
  }
  TimePoint next = TimePoint::max();
  status_.queued_bytes = 0;
  for (auto& [channel, stream] : streams_) {
    stream.ring.expire(now - kRepairLife, kLastingRepairBytes / streams_.size());
    if (stream.heartbeat_at <= now) {
      send_heartbeat(channel, stream, now);
    }
    next = std::min(next, stream.heartbeat_at);
    status_.queued_bytes += stream.ring.unsent_bytes();
  }
  return status_.queued_bytes > 0 || !repairs_.empty() ? std::min(next, pacer_.free_at()) : next;
}

bool Sender::send_repairs(TimePoint now) {
  if (repairs_.empty()) {
    return false;
  }
  const wire::Address to = repairs_.front().to;
  std::size_t bytes = 0;
  burst_.clear();
  for (; !repairs_.empty() && repairs_.front().to == to && bytes < kBurstBytes; repairs_.pop_front()) {
    const Repair& repair = repairs_.front();
    const auto stream = streams_.find(repair.channel);
    if (stream == streams_.end()) {
      continue;
    }
    Ring& ring = stream->second.ring;
    if (const auto entry = ring.find(repair.position);
        entry != ring.sent_end() && entry->range.begin == repair.position) {
      entry->repaired_until = now + kRepairHoldOff;
      burst_.push_back(entry->datagram);
      bytes += entry->datagram.size();
    }
  }
  send_(to, burst_);
  pacer_.spend(bytes, now);
  status_.repairs += burst_.size();
  return true;
}

bool Sender::send_data(TimePoint now) {
  const auto waits = [](const auto& stream) { return stream.second.ring.has_unsent(); };
  auto turn = std::find_if(streams_.upper_bound(last_served_), streams_.end(), waits);
  if (turn == streams_.end()) {
    turn = std::ranges::find_if(streams_, waits);
  }
  if (turn == streams_.end()) {
    return false;
  }
  last_served_ = turn->first;
  Stream& stream = turn->second;
  std::size_t bytes = 0;
  burst_.clear();
  while (stream.ring.has_unsent() && bytes < kBurstBytes) {
    bytes += burst_.emplace_back(stream.ring.take_unsent(now)).size();
  }
  for (const auto& [address, until] : stream.audience) {
    send_(address, burst_);
    pacer_.spend(bytes, now);
    status_.datagrams += burst_.size();
    status_.data_bytes += bytes;
  }
  stream.heartbeat_interval = kHeartbeatAfterData;
  stream.heartbeat_at = std::min(stream.heartbeat_at, now + kHeartbeatAfterData);
  return true;
}

void Sender::send_heartbeat(wire::Channel channel, Stream& stream, TimePoint now) {
  std::erase_if(stream.audience, [&](const auto& member) { return member.second < now; });
  const std::string_view watermark = stream.watermark_bytes ? *stream.watermark_bytes : std::string_view();
  wire::Heartbeat heartbeat{stream.serial, stream.ring.repairable(), stream.watermark};
  do {
    wire::WatermarkPart& part = heartbeat.watermark;
    part.bytes = watermark.substr(part.offset, cluster_.datagram_bytes - wire::kHeartbeatOverhead);
    const std::string datagram = seal_.close({channel, stream.ring.epoch(), heartbeat});
    burst_.assign(1, datagram);
    for (const auto& [address, until] : stream.audience) {
      send_(address, burst_);
      ++status_.heartbeats;
    }
    part.offset += part.bytes.size();
  } while (heartbeat.watermark.offset < watermark.size());
  stream.heartbeat_at = now + stream.heartbeat_interval;
  stream.heartbeat_interval = std::min(2 * stream.heartbeat_interval, kSlowestHeartbeat);
}

}  // namespace freshet::publish
