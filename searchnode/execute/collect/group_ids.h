#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "searchnode/execute/collect/label_table.h"
#include "searchnode/execute/field_reader.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// Numbers the groups of a view's documents, so that what is known of each can be kept in arrays. All that it is given
/// must outlive it.
///
/// A group's value first becomes a *code* that is the same in every segment: a number is its own, and a keyword has its
/// ordinal in the largest segment. Where many documents match, the code is the id. Where few do, arrays of that size
/// would cost more than the search, and a hash table numbers the codes as they come.
class GroupIds {
 public:
  GroupIds(const index::CollectionState& state, const Grouping& grouping);
  ~GroupIds();

  /// No more than `expected` documents of this segment are about to come.
  void expect(std::uint32_t segment, std::size_t expected);
  /// The documents are at most `kRunSize`.
  void identify(std::uint32_t segment, Docs docs, std::uint32_t* ids);
  std::uint32_t id_of(DocAddress address);

  /// All ids so far lie below it.
  std::uint32_t size() const { return direct_ + firsts_.size(); }
  /// Only where the grouping lists its groups.
  ScalarView value_of(std::uint32_t id) const;
  /// About: each of `firsts_` also has a place in a hash table.
  std::size_t memory_bytes() const {
    return 4 * index::bytes_of(firsts_) + index::bytes_of(by_ordinal_) + strangers_.memory_bytes();
  }

 private:
  struct Ids;

  const index::DocValues& values_in(std::uint32_t segment) const;
  void allow_direct(std::uint64_t affordable);
  std::uint32_t id_of_number(DocAddress address, std::int64_t number);
  std::uint32_t id_of_null(DocAddress address);
  std::int64_t code_of(const index::DocValues& values, std::int64_t number);

  const index::CollectionState& state_;
  const Grouping& grouping_;
  const index::DocValues* home_ = nullptr;  ///< whose ordinals are codes, if any
  LabelTable strangers_;                    ///< keywords that `home_` lacks; their codes come after its own

  /// So many codes, from `least_code_` on, are ids without a look-up.
  std::uint32_t direct_ = 0;
  std::int64_t least_code_ = 0;
  std::unique_ptr<Ids> ids_;
  std::vector<DocAddress> firsts_;  ///< a document of each of the other groups

  const index::DocValues* cached_ = nullptr;
  std::vector<std::uint32_t> by_ordinal_;  ///< of `cached_`
};

}  // namespace freshet::execute
