#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/schema/schema.h"

namespace freshet::rewrite {

/// A collection's synonyms, analysed. Immutable, so any thread may use it: make one for each generation.
class Synonyms {
 public:
  /// The terms of one synonym, in order.
  using Phrase = std::vector<std::string>;

  Synonyms() = default;
  explicit Synonyms(const Collection& collection);

  /// What else `terms`, in any of their forms, may be called.
  std::vector<Phrase> of(std::span<const std::string> terms) const;
  /// The most terms in any synonym.
  std::size_t longest() const { return longest_; }

 private:
  std::vector<std::string> languages_;
  std::map<std::string, std::vector<Phrase>> by_stems_;
  std::size_t longest_ = 0;
};

}  // namespace freshet::rewrite
