// The input is a series of unsealed datagrams, each after a byte of length. They go to the parser and then, as if their
// tags were right, to a node's protocol logic.

#include "common/runtime/error.h"
#include "common/wire/bytes.h"
#include "common/wire/seal.h"
#include "searchnode/replica/subscribe/receiver.h"

using namespace freshet;

namespace {

/// Confirms whichever epoch the node has heard of.
void answer_reads(replica::Receiver& receiver, TimePoint now) {
  if (receiver.wants_read(now)) {
    const searchdb::LogPlace place = receiver.begin_read();
    receiver.on_page({.head = place.next, .lease = {receiver.status(now).epoch}}, now);
  }
}

void check_deliveries(replica::Receiver& receiver, Sequence& next) {
  while (receiver.has_delivery()) {
    const replica::Delivery delivery = receiver.take_delivery();
    if (delivery.batch) {
      invariant(delivery.batch->first == next, "batches follow each other");
      next = delivery.batch->next();
    }
    invariant(!delivery.watermark || delivery.watermark->next <= next, "a watermark follows its updates");
    receiver.on_delivered();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  static wire::Seal seal("secret");
  invariant(!seal.open(input), "a tag cannot be guessed");

  TimePoint now;
  Sequence next{};
  replica::Receiver receiver({.resume_at = next}, 1, now, 1000);
  for (wire::ByteReader reader(input); !reader.rest().empty();) {
    const std::string_view bytes = reader.bytes(reader.read<std::uint8_t>());
    std::optional<wire::Datagram> datagram = wire::parse(bytes);
    if (datagram) {
      invariant(wire::encode(*datagram) == bytes, "a datagram has one encoding");
      datagram->channel = {};
    }
    now += std::chrono::milliseconds(30);
    receiver.on_datagram(datagram, {}, now);
    answer_reads(receiver, now);
    for (const wire::Datagram& nak : receiver.due_naks(now)) {
      invariant(wire::parse(wire::encode(nak)) == nak, "a node's NAKs are well formed");
    }
    check_deliveries(receiver, next);
  }
  return 0;
}
