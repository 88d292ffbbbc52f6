#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace freshet::index {

class Segment;

/// What searches have worked out from one segment and may use again, such as the documents that a key's filter passes.
/// All snapshots of the segment share it, so whoever takes an entry must bring it up to date with theirs. It goes with
/// the segment; until then, the entries that were used longest ago make room. Thread-safe.
class SegmentCache {
 public:
  /// The limit, for each document of the segment.
  static constexpr std::size_t kBytesPerDocument = 32;
  static constexpr std::size_t kMaxEntries = 1024;

  /// Immutable.
  struct Entry {
    virtual ~Entry() = default;
    /// What it holds that this snapshot does not.
    virtual std::size_t memory_bytes(const Segment& segment) const = 0;
  };

  /// Null if there is none. A key must stand for one type of entry.
  template <typename Kind>
  std::shared_ptr<const Kind> find(std::string_view key) const {
    return std::static_pointer_cast<const Kind>(find_entry(key));
  }
  void keep(std::string_view key, std::shared_ptr<const Entry> entry, const Segment& segment);
  /// Whether it was asked the same not long ago. What is wanted only once is not worth keeping.
  bool is_repeated(std::string_view key);

 private:
  struct Slot {
    std::shared_ptr<const Entry> entry;
    std::size_t bytes = 0;
    mutable std::uint64_t used_at = 0;
  };

  std::shared_ptr<const Entry> find_entry(std::string_view key) const;

  mutable std::mutex mutex_;
  std::map<std::string, Slot, std::less<>> slots_;
  mutable std::uint64_t clock_ = 0;
  std::uint64_t kept_ = 0;
  std::array<std::uint32_t, 256> recent_ = {};  ///< hashes of keys
};

}  // namespace freshet::index
