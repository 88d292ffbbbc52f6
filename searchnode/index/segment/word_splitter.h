#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/index/segment/text_index.h"

namespace freshet::index {

/// Finds how one word may stand cut in two, in one field of segment after segment. The word must outlive it.
class WordSplitter {
 public:
  explicit WordSplitter(std::string_view word) : word_(word) {}

  /// At least those that some document has, deleted or not. Valid until the next call.
  std::span<const Split> splits_in(const TextIndex& text);

 private:
  struct Cut {
    std::string_view left;
    std::uint64_t left_hash;
    std::string stem;
    std::uint64_t stem_hash;

    std::uint64_t key() const { return PairFilter::key_of(left_hash, stem_hash); }
  };

  void cut(const TextIndex& text);
  /// Those that the pair filter lets pass.
  std::vector<Split> possible_splits(const TextIndex& text);

  std::string_view word_;
  boost::container::small_vector<Cut, 16> cuts_;  ///< made on first use
  std::vector<Split> splits_;
};

}  // namespace freshet::index
