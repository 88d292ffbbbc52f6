#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "searchnode/query/scalar_view.h"

namespace freshet::execute {

/// Names a bucket or a group. Its strings lie in the view or the query.
struct Label {
  ScalarView value = {};
  std::string_view member = {};
};

/// Numbers distinct labels from 0, as they come.
class LabelTable {
 public:
  LabelTable();
  LabelTable(LabelTable&&) noexcept;
  ~LabelTable();

  std::uint32_t size() const { return labels_.size(); }
  const Label& operator[](std::uint32_t id) const { return labels_[id]; }
  /// About: the hash table has a node with a copy of each label.
  std::size_t memory_bytes() const { return labels_.size() * (ids_ ? 3 : 1) * sizeof(Label); }
  void reserve(std::size_t size) { labels_.reserve(size); }

  std::uint32_t id_of(const Label& label);
  /// For a label that is known to be new. Nothing is hashed unless `id_of` is called later.
  std::uint32_t add(const Label& label) {
    labels_.push_back(label);
    return size() - 1;
  }

 private:
  struct Ids;

  std::vector<Label> labels_;
  std::unique_ptr<Ids> ids_;
};

}  // namespace freshet::execute
