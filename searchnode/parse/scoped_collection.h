#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/expression/formula.h"
#include "searchnode/parse/catalog.h"
#include "searchnode/parse/language/literal.h"
#include "searchnode/parse/side_tables.h"
#include "searchnode/query/column_query.h"
#include "searchnode/rewrite/synonyms.h"

namespace freshet::parse {

/// What a `Catalog` works out for a collection.
struct PreparedCollection {
  PreparedCollection(const Collection& collection, const std::vector<EarlierSettings>& replaced);

  rewrite::Synonyms synonyms;
  std::optional<expression::Formula> boost;
  std::string boost_error;               ///< why the configured boost cannot be read, if so
  std::uint64_t layout = 0;              ///< a hash of the schema, which gives a cursor its meaning
  std::vector<EarlierSettings> earlier;  ///< of these very fields, whose cursors still hold
};

/// One collection as a request's scope shows it. Every route reaches fields and documents through this alone. The
/// context's catalog must outlive it.
class ScopedCollection {
 public:
  /// Throws `QueryError` if the scope shows no collection of that name, or has a filter that does not fit it.
  ScopedCollection(const RequestContext& context, std::string_view collection);

  CollectionIndex index() const { return index_; }
  const Collection& collection() const { return names_.collection(); }
  const PreparedCollection& prepared() const { return catalog_->prepared(index_); }
  std::uint32_t columns() const { return catalog_->generation().columns; }
  WallTime now() const { return now_; }
  freshet::analytics::Analytics* analytics() const { return analytics_; }

  /// Those of the config and of `synonyms_from`.
  const rewrite::Synonyms& synonyms() const { return synonyms_ ? *synonyms_ : prepared().synonyms; }
  /// May be null.
  const rewrite::RuleSet* rules() const { return rules_.get(); }

  const FieldNames& names() const { return names_; }
  std::vector<FieldIndex> text_fields() const;
  /// Null if the collection has none, or if it reads a hidden field, which scores would then give away.
  const expression::Formula* boost() const;

  /// One hit for each value of the collection's `distinct`, if it has one. The scope may hide that field.
  std::optional<Grouping> distinct() const;

  /// What the field's embedder made of the text. If it is pending, the request will be read again.
  QueryVector query_vector(const Field& field, const std::string& text) const;

  /// A query for all that the scope shows, expired documents included.
  ColumnQuery everything() const { return {.collection = index_, .filter = filter_}; }
  /// The same for one document.
  ColumnQuery only(const Key& key, std::vector<FieldIndex> fields) const;

 private:
  const Catalog* catalog_;
  CollectionIndex index_;
  WallTime now_;
  freshet::analytics::Analytics* analytics_;
  QueryVectors* vectors_;
  FieldNames names_;
  Filter filter_;
  std::optional<rewrite::Synonyms> synonyms_;
  std::shared_ptr<const rewrite::RuleSet> rules_;
};

Filter has_key(const Key& key);
[[noreturn]] void fail_no_document(const Collection& collection, std::string_view id);

}  // namespace freshet::parse
