#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/ids.h"

namespace freshet {

/// Encoded updates in one buffer. The log and the transport carry them without looking inside.
class UpdateList {
 public:
  void push_back(std::string_view update) {
    bytes_.append(update);
    ends_.push_back(bytes_.size());
  }
  void clear() {
    bytes_.clear();
    ends_.clear();
  }
  std::string_view operator[](std::size_t i) const {
    const std::size_t begin = i == 0 ? 0 : ends_[i - 1];
    return {bytes_.data() + begin, ends_[i] - begin};
  }
  std::size_t size() const { return ends_.size(); }
  bool empty() const { return ends_.empty(); }
  std::size_t byte_size() const { return bytes_.size(); }

  bool operator==(const UpdateList&) const = default;

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_;
};

/// Consecutive updates of one column.
struct Batch {
  Column column{};
  Sequence first{};
  UpdateList updates;

  Sequence next() const { return first + updates.size(); }
};

}  // namespace freshet
