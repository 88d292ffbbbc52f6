#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace freshet::analysis {

/// Immutable things by name, each made when it is first wanted. Thread-safe, and making one holds up no other.
template <typename T>
class MadeOnce {
 public:
  /// `make` returns a `std::unique_ptr<T>`. If it throws, the next call tries again.
  const T& get(std::string_view name, const auto& make) {
    std::unique_lock all(mutex_);
    Slot& slot = slots_[std::string(name)];
    all.unlock();
    const std::scoped_lock one(slot.mutex);
    if (!slot.made) slot.made = make();
    return *slot.made;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<const T> made;
  };

  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace freshet::analysis
