#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/update.h"
#include "searchnode/parse/scope.h"
#include "searchnode/parse/side_tables.h"

namespace freshet::percolate {

/// A search's parameters, each as JSON, or empty.
struct SavedSearch {
  std::string_view q = {};
  std::string_view filter = {};
  std::string_view params = {};
  std::string_view match = {};
};

/// Holds many searches of one collection, and tells which of them a document has come to match. It means by that what a
/// search with `typos=off` means. Not thread-safe.
class Percolator {
 public:
  /// They are small, and given out again once removed.
  using Id = std::uint32_t;

  /// The scope binds all searches. Throws `QueryError` if it does not fit the collection.
  Percolator(const Schema& schema, const std::string& collection, const parse::Scope& scope,
             std::shared_ptr<const parse::SideRows> synonyms = nullptr);
  ~Percolator();

  /// Learns which words and values are rare, by which later searches are indexed. A sample of documents will do.
  void observe(const Update& document);
  /// Throws `QueryError`, with what is wrong with the search, and then adds nothing.
  Id add(const SavedSearch& search);
  void remove(Id id);

  /// The searches that `after` matches and `before` does not, both at `now`. They are puts; `before` is null for a new
  /// document.
  std::vector<Id> entered(const Update* before, const Update& after, WallTime now);
  /// How many searches `entered` has looked at so far.
  std::uint64_t candidates() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace freshet::percolate
