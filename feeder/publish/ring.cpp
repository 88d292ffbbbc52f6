#include "feeder/publish/ring.h"

#include <algorithm>

namespace freshet::publish {

void Ring::add(const UpdateList& updates, std::size_t datagram_bytes, wire::Seal& seal) {
  const std::size_t capacity = datagram_bytes - wire::kDataOverhead;
  std::string pieces;
  for (std::size_t i = 0; i < updates.size();) {
    const wire::BytePosition begin = end_;
    pieces.clear();
    while (i < updates.size() && pieces.size() + wire::kPieceOverhead < capacity) {
      const std::string_view rest = updates[i].substr(end_.offset);
      const std::size_t room = capacity - pieces.size() - wire::kPieceOverhead;
      const wire::UpdatePiece piece{rest.substr(0, room), rest.size() <= room};
      wire::append_piece(pieces, piece);
      end_ = piece.end(end_);
      i += piece.ends_update ? 1 : 0;
    }
    const wire::Range range{begin, end_};
    entries_.push_back({range, seal.close({channel_, epoch_, wire::Data{range, pieces}})});
    bytes_ += sizeof(Entry) + entries_.back().datagram.size();
    unsent_bytes_ += entries_.back().datagram.size();
  }
}

void Ring::trim(std::size_t bytes) {
  while (bytes_ > bytes) {
    if (sent_ == 0) {
      take_unsent({});
    }
    drop_oldest();
  }
}

void Ring::expire(TimePoint time, std::size_t bytes) {
  while (bytes_ > bytes && sent_ != 0 && entries_.front().sent_at < time) {
    drop_oldest();
  }
}

void Ring::drop_oldest() {
  bytes_ -= sizeof(Entry) + entries_.front().datagram.size();
  entries_.pop_front();
  --sent_;
}

const std::string& Ring::take_unsent(TimePoint now) {
  entries_[sent_].sent_at = now;
  const std::string& datagram = entries_[sent_++].datagram;
  unsent_bytes_ -= datagram.size();
  return datagram;
}

Ring::Iterator Ring::find(wire::BytePosition position) {
  return std::partition_point(entries_.begin(), sent_end(),
                              [&](const Entry& entry) { return entry.range.end <= position; });
}

}  // namespace freshet::publish
