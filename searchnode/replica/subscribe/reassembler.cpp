#include "searchnode/replica/subscribe/reassembler.h"

#include "common/runtime/error.h"

namespace freshet::replica {
namespace {

/// A watermark waits for the batch that reaches it, so a backlog is applied in steps.
constexpr std::size_t kBatchBytes = 256 << 10;
constexpr std::size_t kMapNodeBytes = 96;

std::size_t memory_of(const UpdateList& updates) {
  return updates.byte_size() + updates.size() * sizeof(std::size_t);
}

}  // namespace

Reassembler::Outcome Reassembler::add(const wire::Data& data, bool hold) {
  if (data.range.end <= next_ || early_.contains(data.range.begin)) {
    return Outcome::duplicate;
  }
  if (!hold && data.range.begin <= next_) {
    if (is_full()) {
      return Outcome::no_room;
    }
    use(data.range.begin, data.pieces);
    release();
    return Outcome::taken;
  }
  if (early_bytes_ >= limit_) {
    return Outcome::no_room;
  }
  early_.emplace(data.range.begin, data.pieces);
  early_bytes_ += kMapNodeBytes + data.pieces.size();
  return Outcome::taken;
}

void Reassembler::add(const Batch& batch) {
  invariant(batch.first <= next_.sequence, "the log has no gap");
  while (next_.sequence < batch.next()) {
    finish(batch.updates[next_.sequence - batch.first]);
  }
}

void Reassembler::release() {
  while (!early_.empty() && early_.begin()->first <= next_) {
    const auto kept = early_.extract(early_.begin());
    early_bytes_ -= kMapNodeBytes + kept.mapped().size();
    use(kept.key(), kept.mapped());
  }
}

void Reassembler::drop_unfinished() {
  early_.clear();
  early_bytes_ = 0;
  partial_ = {};
  next_.offset = 0;
}

void Reassembler::restart_at(Sequence next) {
  batches_.clear();
  batch_bytes_ = 0;
  partial_ = {};
  next_ = {next};
}

std::optional<Batch> Reassembler::take() {
  if (batches_.empty()) {
    return std::nullopt;
  }
  Batch batch = std::move(batches_.front());
  batches_.pop_front();
  batch_bytes_ -= memory_of(batch.updates);
  return batch;
}

void Reassembler::use(wire::BytePosition at, std::string_view pieces) {
  while (const std::optional<wire::UpdatePiece> piece = wire::take_piece(pieces)) {
    // The log may have given the first pieces already.
    if (at == next_) {
      if (!piece->ends_update) {
        partial_.append(piece->bytes);
        next_ = piece->end(at);
      } else {
        finish(at.offset == 0 ? piece->bytes : partial_.append(piece->bytes));
      }
    }
    at = piece->end(at);
  }
}

void Reassembler::finish(std::string_view update) {
  if (batches_.empty() || memory_of(batches_.back().updates) >= kBatchBytes) {
    batches_.push_back({column_, next_.sequence});
  }
  batches_.back().updates.push_back(update);
  batch_bytes_ += update.size() + sizeof(std::size_t);
  partial_.clear();
  next_ = {next_.sequence + 1};
}

}  // namespace freshet::replica
