#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "common/config/cluster_config.h"
#include "feeder/publish/pacer.h"
#include "feeder/publish/publisher.h"
#include "feeder/publish/ring.h"

namespace freshet::publish {

/// The feeder's side of the protocol. It holds no socket and no clock: appends, NAKs and the time come in, and
/// datagrams go out. Not thread-safe.
class Sender {
 public:
  using Send = std::function<void(wire::Address, std::span<const std::string_view>)>;

  Sender(const ClusterConfig& cluster, std::string_view secret, Send send);

  void publish(const Logged& logged, TimePoint now);
  void on_datagram(std::string_view bytes, wire::Address from, TimePoint now);
  /// Sends what is due and the pace allows, and says when to call again. Call it after the two above as well.
  TimePoint poll(TimePoint now);

  void rekey(std::string_view secret);
  void retire(GenerationId generation);
  void clear() { streams_.clear(); }

  const PublisherStatus& status() const { return status_; }

 private:
  struct Stream {
    Ring ring;
    std::map<wire::Address, TimePoint> audience;  ///< the group, or the nodes that subscribed; and until when
    std::uint64_t serial = 0;
    wire::WatermarkPart watermark;  ///< without its bytes, which all columns share
    std::shared_ptr<const std::string> watermark_bytes;
    TimePoint heartbeat_at;
    Duration heartbeat_interval{};
  };
  struct Repair {
    wire::Channel channel;
    wire::BytePosition position;
    wire::Address to;
  };

  Stream& stream_for(wire::Channel channel, Epoch epoch, Sequence first);
  bool subscribe(Stream& stream, wire::Address node, TimePoint now);
  void queue_repairs(wire::Channel channel, Stream& stream, const wire::Nak& nak, wire::Address to, TimePoint now);
  bool send_repairs(TimePoint now);
  bool send_data(TimePoint now);
  void send_heartbeat(wire::Channel channel, Stream& stream, TimePoint now);

  ClusterConfig cluster_;
  wire::Seal seal_;
  Send send_;
  Pacer pacer_;
  std::map<wire::Channel, Stream> streams_;
  wire::Channel last_served_;
  std::deque<Repair> repairs_;
  std::vector<std::string_view> burst_;
  PublisherStatus status_;
};

}  // namespace freshet::publish
