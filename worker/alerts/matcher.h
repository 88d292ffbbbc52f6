#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <map>
#include <string>

#include "common/config/alert_config.h"
#include "common/schema/origin.h"
#include "searchnode/percolate/percolator.h"
#include "worker/alerts/findings.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::alerts {

/// One generation's documents and saved searches, as its log has brought them so far. A change to a document is matched
/// against the searches as they were at its origin, so the searches must be read ahead of the documents. Holds no
/// connection. Not thread-safe.
class Matcher {
 public:
  /// Whether the schema has the alert's collection and its searches.
  static bool fits(const AlertConfig& alert, const Schema& schema);
  /// Throws `QueryError` if the scope of the alert's key does not fit the collection.
  Matcher(const AlertConfig& alert, Schema schema, std::size_t columns,
          std::shared_ptr<const parse::SideRows> synonyms);
  Matcher(const Matcher&) = delete;

  const Schema& schema() const { return schema_; }
  CollectionIndex documents_index() const { return documents_index_; }
  CollectionIndex searches_index() const { return searches_index_; }
  std::size_t searches() const { return current_.size(); }
  std::uint64_t candidates() const { return percolator_.candidates(); }
  std::string document_id(const Key& key) const;
  bool has_document(std::string_view id) const;
  bool has_search(std::string_view id) const;

  // These two pass over the updates of other collections.
  void load_document(const Update& update, Column column);
  void change_search(const Update& update, Origin origin, Findings& findings);
  /// Call it between loading documents and searches.
  void sample_documents();
  /// A zero origin raises nothing.
  void change_document(const Update& update, Column column, Origin origin, WallTime now, Findings& findings);
  /// Drops the earlier versions of searches, once the documents have caught up with them.
  void settle();

  /// Takes each difference from the documents of another generation for a change. A field that only one of them has
  /// counts as unchanged. `heartbeat` is called after each document.
  void match_differences(const Matcher& earlier, Origin origin, WallTime now, Findings& findings,
                         const worker::Heartbeat& heartbeat);

 private:
  using Id = percolate::Percolator::Id;

  /// Encoded puts.
  using Documents = boost::unordered_flat_map<Key, std::string>;

  struct Search {
    Key key;
    std::uint64_t content = 0;  ///< a hash
    Origin saved;
  };
  /// Hashes and compares ids by their searches' keys, which spares a second copy of each.
  struct ByKey {
    using is_transparent = void;
    const std::deque<Search>* searches;

    std::string_view key(Id id) const { return (*searches)[id].key; }
    static std::string_view key(std::string_view key) { return key; }
    std::size_t operator()(const auto& one) const { return std::hash<std::string_view>()(key(one)); }
    bool operator()(const auto& one, const auto& other) const { return key(one) == key(other); }
  };

  const Collection& collection() const { return schema_.collections[documents_index_]; }
  const Collection& search_table() const { return schema_.collections[searches_index_]; }
  bool has_search_key(const Key& key) const;
  percolate::SavedSearch read_search(const Update& row) const;
  /// Leaves the document's versions in `before_` and `after_`. Returns whether there was one before.
  bool store(const Update& update, Documents& documents);
  const std::string* find_document(const Key& key) const;
  void match(const Update* before, Origin origin, WallTime now, Findings& findings);

  const Schema schema_;
  const CollectionIndex documents_index_;
  const CollectionIndex searches_index_;
  percolate::Percolator percolator_;

  std::vector<Documents> documents_;  ///< by column
  std::deque<Search> searches_;       ///< by id
  boost::unordered_flat_set<Id, ByKey, ByKey> current_;
  std::map<Id, Origin> replaced_;  ///< with when that was
  boost::unordered_flat_set<Key> set_aside_;

  UpdateCodec codec_;
  Update before_;
  Update after_;
};

}  // namespace freshet::alerts
