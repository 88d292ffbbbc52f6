#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "searchnode/index/segment/segment.h"
#include "searchnode/live/anchors.h"

namespace freshet::live {

/// One version of a document.
struct DocRef {
  const index::Segment* segment = nullptr;
  index::DocId doc = 0;
};

/// An index the other way round, as in Lucene's Monitor: it holds queries by their anchors, and finds those that some
/// documents may match. The caller verifies them. Not thread-safe.
class AnchorIndex {
 public:
  using Id = std::uint64_t;

  /// May be called again for an id, which then has the anchors of all calls.
  void add(Id id, CollectionIndex collection, const Anchors& anchors);
  void remove(Id id);

  /// Appends, with repeats, at least the queries that have an anchor in one of the documents.
  void find(CollectionIndex collection, std::span<const DocRef> docs, std::vector<Id>& found) const;

 private:
  /// Where in a document to look, and for what.
  struct Source {
    CollectionIndex collection = 0;
    Anchor::Kind kind{};
    FieldIndex field = 0;
    std::optional<std::string> member = {};

    auto operator<=>(const Source&) const = default;
  };
  struct Postings {
    std::set<std::pair<std::uint64_t, Id>> by_hash;  ///< of the anchor's value
    std::set<std::size_t> prefix_sizes;
    std::multimap<Id, std::pair<Scalar, Scalar>> ranges;  ///< these are not looked up, but compared one by one
  };
  using Sources = std::map<Source, Postings>;
  class Lookup;

  Sources sources_;
  std::unordered_map<Id, std::vector<std::pair<Sources::iterator, std::uint64_t>>> places_;
};

}  // namespace freshet::live
