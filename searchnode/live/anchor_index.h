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
#include "searchnode/live/fields_read.h"

namespace freshet::live {

/// One version of a document.
struct DocRef {
  const index::Segment* segment = nullptr;
  index::DocId doc = 0;
  FieldMask changed = index::kEveryField;  ///< against its other version
};

/// An index the other way round, as in Lucene's Monitor: it holds queries by their anchors, and finds those that some
/// documents may match. The caller verifies them. Not thread-safe.
class AnchorIndex {
 public:
  using Id = std::uint64_t;

  /// May be called again for an id, which then has the anchors of all calls.
  void add(Id id, CollectionIndex collection, FieldMask read, const Anchors& anchors);
  void remove(Id id);

  /// Appends, with repeats, at least the queries that have an anchor in one of the documents, and read a field that has
  /// changed in it.
  void find(CollectionIndex collection, std::span<const DocRef> docs, std::vector<Id>& found) const;

 private:
  /// Where in a document to look, and for what.
  struct Source {
    CollectionIndex collection = 0;
    FieldMask read = 0;  ///< by its queries
    Anchor::Kind kind{};
    FieldIndex field = 0;
    std::optional<std::string> member = {};
    std::optional<FieldIndex> ranged = {};  ///< the field of its anchors' ranges

    auto operator<=>(const Source&) const = default;
  };
  struct Entry {
    Id id = 0;
    double low = 0;
    double high = 0;
  };
  struct Postings {
    std::unordered_map<std::uint64_t, std::vector<Entry>> by_hash;  ///< of the anchor's value
    std::size_t entries = 0;                                        ///< in all of those
    std::set<std::size_t> prefix_sizes;
  };
  using Sources = std::map<Source, Postings>;
  class Lookup;

  Sources sources_;
  std::unordered_map<Id, std::vector<std::pair<Sources::iterator, std::uint64_t>>> places_;
};

}  // namespace freshet::live
