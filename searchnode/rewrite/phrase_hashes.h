#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/schema.h"

namespace freshet::rewrite {

/// The terms of some text, in order.
using Phrase = std::vector<std::string>;

Phrase phrase_of(std::string_view text);

/// Gives phrases that are equal after analysis an equal hash: `T-Shirts` and `tshirt` share one. A phrase has a hash
/// for each language of the collection.
class PhraseHashes {
 public:
  explicit PhraseHashes(const Collection& collection);

  std::vector<std::uint64_t> of(std::span<const std::string> terms) const;
  /// Of every run of 1 to `longest` neighbouring terms.
  std::vector<std::uint64_t> of_runs(std::span<const std::string> terms, std::size_t longest) const;

 private:
  std::vector<std::string> languages_;
};

}  // namespace freshet::rewrite
