#include "feeder/capture/feed/change_cache.h"

#include <xxhash.h>

#include <utility>

#include "common/runtime/crypto.h"
#include "feeder/capture/source/value_hash.h"

namespace freshet::capture {
namespace {

/// A cache may have this many slots whatever the others have taken.
constexpr std::size_t kGrantedSlots = 1024;

}  // namespace

ChangeCache::ChangeCache(std::size_t fields, CacheBudget& budget)
    : fields_(fields), budget_(budget), seed_(random_u64()) {}

ChangeCache::~ChangeCache() {
  budget_.bytes += std::ssize(owners_) * slot_bytes();
}

bool ChangeCache::diff(Document& document, Evict evict, Update& update) {
  const KeyHash key = hash_of(document.key);
  const auto known = slots_.find(key);
  const bool is_patch = known != slots_.end();
  const std::optional<std::uint32_t> slot = is_patch ? *known : claim_slot(key, evict);
  update.kind = is_patch ? Update::Kind::patch : Update::Kind::put;
  update.key = std::move(document.key);
  update.values.clear();
  for (FieldIndex field = 0; field < fields_; ++field) {
    Value& value = document.values[field];
    bool send = !std::holds_alternative<std::monostate>(value);
    if (slot) {
      const std::uint64_t hash = hash_value(value, seed_);
      const std::uint64_t logged = std::exchange(hashes_[*slot * fields_ + field], hash);
      if (is_patch) send = hash != logged;
    }
    if (send) update.values.push_back({field, std::move(value)});
  }
  return !is_patch || !update.values.empty();
}

void ChangeCache::forget(const Key& key) {
  const auto known = slots_.find(hash_of(key));
  if (known == slots_.end()) return;
  free_slots_.push_back(*known);
  slots_.erase(known);
}

void ChangeCache::forget_if_changed(const Document& document, FieldIndex field) {
  const auto known = slots_.find(hash_of(document.key));
  if (known != slots_.end() && hashes_[*known * fields_ + field] != hash_value(document.values[field], seed_)) {
    forget(document.key);
  }
}

ChangeCache::KeyHash ChangeCache::hash_of(const Key& key) const {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), seed_);
  return {hash.low64, hash.high64};
}

std::optional<std::uint32_t> ChangeCache::claim_slot(const KeyHash& key, Evict evict) {
  std::uint32_t slot = owners_.size();
  if (!free_slots_.empty()) {
    slot = free_slots_.back();
    free_slots_.pop_back();
  } else if (budget_.bytes >= slot_bytes() || owners_.size() < kGrantedSlots) {
    budget_.bytes -= slot_bytes();
    owners_.emplace_back();
    hashes_.resize(hashes_.size() + fields_);
  } else if (evict == Evict::yes) {
    slot = next_victim_++ % owners_.size();
    slots_.erase(slot);
  } else {
    return std::nullopt;
  }
  owners_[slot] = key;
  slots_.insert(slot);
  return slot;
}

std::int64_t ChangeCache::slot_bytes() const {
  constexpr std::size_t kSetBytes = 12;  // an entry, in a table that is half full
  return static_cast<std::int64_t>(kSetBytes + sizeof(KeyHash) + fields_ * sizeof(std::uint64_t));
}

}  // namespace freshet::capture
