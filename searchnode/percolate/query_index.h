#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace freshet::percolate {

/// The hash of something that a document has, such as a stem or a keyword.
using Feature = std::uint32_t;
/// What a query needs: a document that matches has a feature of each of these clauses.
using Needs = std::vector<std::vector<Feature>>;

/// An index the other way round, as in Lucene's Monitor: it lists each query under the features of its rarest clause.
/// Each posting carries short hashes of the next rarest clauses, so that most candidates are turned down within one
/// sequential read. Not thread-safe.
class QueryIndex {
 public:
  /// They are small, and given out again once removed.
  using Id = std::uint32_t;

  QueryIndex();

  Id add(const Needs& needs);
  void remove(Id id);

  /// Learns from a document which features are rare, for the queries that are added later.
  void observe(std::span<const Feature> document);
  /// In order, at least the queries whose needs the document meets.
  std::vector<Id> find(std::span<const Feature> document) const;

 private:
  /// Postings end to end, each: its length, its feature and its id in two words each, and the words that it checks.
  using Bucket = std::vector<std::uint16_t>;

  std::uint64_t cost_of(std::span<const Feature> clause) const;
  void post(std::span<const std::uint16_t> posting);
  /// Also drops the postings of removed queries, which frees their ids.
  void rehash(std::size_t buckets);

  std::vector<Bucket> buckets_;
  std::size_t postings_ = 0;
  std::vector<std::uint32_t> doc_freqs_;  ///< by the low bits of a feature
  std::vector<bool> is_removed_;
  std::vector<Id> removed_;  ///< that still have postings
  std::vector<Id> free_;
};

}  // namespace freshet::percolate
