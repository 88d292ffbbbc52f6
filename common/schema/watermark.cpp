#include "common/schema/watermark.h"

#include <algorithm>
#include <charconv>

#include "common/proto/watermark.pb.h"
#include "common/runtime/error.h"

namespace freshet {
namespace {

using StoredSyncs = google::protobuf::RepeatedPtrField<pb::Sync>;

void store_syncs(const std::vector<Sync>& syncs, StoredSyncs& stored) {
  for (const Sync& sync : syncs) {
    pb::Sync& one = *stored.Add();
    one.set_node(sync.node);
    one.set_number(sync.number);
  }
}

std::vector<Sync> load_syncs(const StoredSyncs& stored) {
  std::vector<Sync> syncs;
  for (const pb::Sync& one : stored) syncs.push_back({one.node(), one.number()});
  return syncs;
}

}  // namespace

Snapshot Snapshot::parse(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto xid_before = [&](char separator) {
    std::uint64_t xid = 0;
    const auto [next, error] = std::from_chars(at, end, xid);
    if (error != std::errc{} || (next == end ? separator == ':' : *next != separator)) {
      throw FormatError("not a snapshot: " + std::string(text));
    }
    at = next == end ? end : next + 1;
    return Xid{xid};
  };
  Snapshot snapshot{xid_before(':'), xid_before(':')};
  while (at != end) snapshot.in_progress.push_back(xid_before(','));
  return snapshot;
}

std::string Snapshot::to_string() const {
  std::string text = std::to_string(raw(xmin)) + ':' + std::to_string(raw(xmax)) + ':';
  for (const Xid xid : in_progress) {
    if (text.back() != ':') text += ',';
    text += std::to_string(raw(xid));
  }
  return text;
}

bool Snapshot::sees(Xid xid) const {
  return xid < xmax && !std::ranges::binary_search(in_progress, xid);
}

bool XidBitmap::contains(Xid xid) const {
  const std::uint64_t bit = raw(xid) - raw(first);
  return xid >= first && bit / 8 < bits.size() && ((static_cast<unsigned char>(bits[bit / 8]) >> (bit % 8)) & 1U) != 0;
}

bool Sync::is_answered_by(const std::vector<Sync>& syncs) const {
  return std::ranges::any_of(syncs, [&](const Sync& heard) { return heard.node == node && heard.number >= number; });
}

const Stall* Watermark::stall_of(CollectionIndex collection) const {
  const auto found = std::ranges::find(stalls, collection, &Stall::collection);
  return found == stalls.end() ? nullptr : &*found;
}

bool Watermark::reflects(CollectionIndex collection, Xid xid) const {
  const Stall* stall = stall_of(collection);
  return snapshot.sees(xid) && (stall == nullptr || stall->snapshot.sees(xid) || stall->reflected.contains(xid));
}

bool Watermark::reflects(CollectionIndex collection, Sync sync) const {
  const Stall* stall = stall_of(collection);
  return syncs && sync.is_answered_by(stall != nullptr ? stall->syncs : *syncs);
}

std::string encode_watermark(const Watermark& watermark) {
  pb::Watermark out;
  out.set_xmin(raw(watermark.snapshot.xmin));
  out.set_xmax(raw(watermark.snapshot.xmax));
  Xid previous = watermark.snapshot.xmin;
  for (const Xid xid : watermark.snapshot.in_progress) {
    out.add_in_progress(raw(xid) - raw(previous));
    previous = xid;
  }
  out.set_as_of(watermark.as_of.time_since_epoch().count());
  out.set_next(raw(watermark.next));
  for (const Stall& stall : watermark.stalls) {
    pb::Stall& stored = *out.add_stalls();
    stored.set_collection(stall.collection);
    stored.set_as_of(stall.as_of.time_since_epoch().count());
    stored.set_reason(stall.reason);
    if (stall.snapshot != Snapshot()) stored.set_snapshot(stall.snapshot.to_string());
    store_syncs(stall.syncs, *stored.mutable_syncs());
    stored.set_first_reflected(raw(stall.reflected.first));
    stored.set_reflected(stall.reflected.bits);
  }
  out.set_listens(watermark.syncs.has_value());
  if (watermark.syncs) store_syncs(*watermark.syncs, *out.mutable_syncs());
  return out.SerializeAsString();
}

Watermark decode_watermark(std::string_view bytes) {
  pb::Watermark in;
  if (!in.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) throw FormatError("a watermark is damaged");
  Watermark watermark{{Xid{in.xmin()}, Xid{in.xmax()}}, WallTime(WallTime::duration(in.as_of())), Sequence{in.next()}};
  std::uint64_t xid = in.xmin();
  for (const std::uint64_t step : in.in_progress()) watermark.snapshot.in_progress.push_back(Xid{xid += step});
  for (const pb::Stall& stall : in.stalls()) {
    watermark.stalls.push_back({stall.collection(),
                                WallTime(WallTime::duration(stall.as_of())),
                                stall.reason(),
                                stall.snapshot().empty() ? Snapshot() : Snapshot::parse(stall.snapshot()),
                                load_syncs(stall.syncs()),
                                {Xid{stall.first_reflected()}, stall.reflected()}});
  }
  if (in.listens()) watermark.syncs = load_syncs(in.syncs());
  return watermark;
}

}  // namespace freshet
