#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <deque>
#include <optional>

#include "common/schema/update.h"
#include "feeder/capture/source/document.h"

namespace freshet::capture {

/// The memory that all change caches of a feeder may still take.
struct CacheBudget {
  std::int64_t bytes = 0;
};

/// Remembers a hash of each field of the documents that were last logged, so that a bid is sent as its price and not as
/// its listing. A document that it has forgotten is sent whole. It must not outlive the epoch, nor a failed append: the
/// log may then hold something else. The budget must outlive it. Not thread-safe.
class ChangeCache {
 public:
  ChangeCache(std::size_t fields, CacheBudget& budget);
  ~ChangeCache();
  ChangeCache(const ChangeCache&) = delete;
  ChangeCache& operator=(const ChangeCache&) = delete;

  /// Whether a document may take another's place once the budget is spent. One from a scan should not.
  enum class Evict { no, yes };

  /// Fills in the kind, key and values that bring the log up to `document`, whose contents it takes. False if the log
  /// is there already.
  bool diff(Document& document, Evict evict, Update& update);
  void forget(const Key& key);
  /// Forgets the document if it differs in this field, so that it is sent whole.
  void forget_if_changed(const Document& document, FieldIndex field);

 private:
  /// 128 bits under a random seed, so that nobody can make two keys collide.
  using KeyHash = std::pair<std::uint64_t, std::uint64_t>;
  /// Hashes and compares a slot as the key that owns it, so that keys are stored only once.
  struct ByOwner {
    using is_avalanching = void;
    using is_transparent = void;
    const std::deque<KeyHash>* owners;

    KeyHash key(std::uint32_t slot) const { return (*owners)[slot]; }
    static KeyHash key(const KeyHash& hash) { return hash; }
    std::size_t operator()(const auto& one) const { return key(one).first; }
    bool operator()(const auto& one, const auto& other) const { return key(one) == key(other); }
  };

  KeyHash hash_of(const Key& key) const;
  std::optional<std::uint32_t> claim_slot(const KeyHash& key, Evict evict);
  std::int64_t slot_bytes() const;

  std::size_t fields_;
  CacheBudget& budget_;
  std::uint64_t seed_;
  std::deque<KeyHash> owners_;        ///< by slot
  std::deque<std::uint64_t> hashes_;  ///< `fields_` for each slot
  boost::unordered_flat_set<std::uint32_t, ByOwner, ByOwner> slots_{0, ByOwner{&owners_}, ByOwner{&owners_}};
  std::vector<std::uint32_t> free_slots_;
  std::size_t next_victim_ = 0;
};

}  // namespace freshet::capture
