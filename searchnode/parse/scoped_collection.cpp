#include "searchnode/parse/scoped_collection.h"

#include <algorithm>
#include <utility>

#include "common/runtime/near_miss.h"
#include "common/schema/side_table.h"
#include "searchnode/parse/language/conditions.h"
#include "searchnode/parse/language/filter_parser.h"
#include "searchnode/parse/language/ordering.h"
#include "searchnode/query/query_error.h"

namespace freshet::parse {
namespace {

bool scope_shows(const Scope* scope, const Collection& collection) {
  return !is_side_table(collection) &&
         (scope == nullptr || !scope->collections || std::ranges::count(*scope->collections, collection.name) > 0);
}

CollectionIndex find_shown(const RequestContext& context, std::string_view name) {
  const Schema& schema = context.catalog->generation().schema;
  const std::optional<CollectionIndex> index = schema.find_collection(name);
  if (index && scope_shows(context.scope.get(), schema.collections[*index])) {
    return *index;
  }
  std::vector<std::string_view> names;
  for (const Collection& collection : schema.collections) {
    if (scope_shows(context.scope.get(), collection)) {
      names.emplace_back(collection.name);
    }
  }
  throw QueryError("unknown collection " + quote(name) + did_you_mean(name, names), Problem::unknown_collection);
}

FieldNames shown_fields(const Scope* scope, const Collection& collection) {
  return scope != nullptr && scope->fields ? FieldNames(collection, *scope->fields) : FieldNames(collection);
}

Filter scope_filter(const Scope& scope, const Collection& collection, WallTime now) {
  const FieldNames all(collection);
  Filter filter;
  for (const std::string& text : scope.filters) {
    filter = conjunction(std::move(filter), parse_filter(text, {.names = all, .now = now}));
  }
  return filter;
}

}  // namespace

PreparedCollection::PreparedCollection(const Collection& collection, const std::vector<EarlierSettings>& replaced)
    : synonyms(collection), layout(hash_of(collection)), earlier(replaced) {
  std::erase_if(earlier, [fields = hash_of(without_settings(collection))](const EarlierSettings& settings) {
    return settings.fields != fields;
  });
  try {
    if (!collection.boost.empty()) {
      boost = expression::parse_boost(collection.boost, FieldNames(collection));
      bind_boost(*boost, WallTime{});
    }
  } catch (const ExpressionError& error) {
    boost_error = error.what();
  }
}

Catalog::Catalog(Generation generation, std::vector<EarlierSettings> earlier)
    : generation_(std::move(generation)), earlier_(std::move(earlier)) {
  for (const Collection& collection : generation_.schema.collections) {
    side_tables_.push_back(side_tables_of(generation_.schema, prepared_.size()));
    prepared_.push_back(std::make_unique<const PreparedCollection>(collection, earlier_));
  }
}

Catalog::~Catalog() = default;

void Catalog::check(const Scope& scope) const {
  for (const Collection& collection : generation_.schema.collections) {
    try {
      if (scope_shows(&scope, collection)) {
        scope_filter(scope, collection, WallTime{});
      }
    } catch (const ExpressionError& error) {
      throw QueryError("collection " + quote(collection.name) + ": " + error.what(), Problem::forbidden);
    }
  }
}

ScopedCollection::ScopedCollection(const RequestContext& context, std::string_view collection)
    : catalog_(context.catalog.get()),
      index_(find_shown(context, collection)),
      now_(context.now),
      analytics_(context.analytics),
      vectors_(context.vectors),
      names_(shown_fields(context.scope.get(), catalog_->generation().schema.collections[index_])) {
  if (context.side_rows) {
    const SideRows::Own& own = context.side_rows->of[index_];
    rules_ = own.rules;
    if (own.synonyms) synonyms_ = prepared().synonyms.with(own.synonyms);
  }
  try {
    if (context.scope) {
      filter_ = scope_filter(*context.scope, names_.collection(), now_);
    }
  } catch (const ExpressionError&) {
    // The cause could name a hidden field.
    throw QueryError("the filter of this key does not fit the collection " + quote(collection), Problem::forbidden);
  }
  try {
    if (context.scope && !context.scope->token_filter.empty()) {
      filter_ =
          conjunction(std::move(filter_), parse_filter(context.scope->token_filter, {.names = names_, .now = now_}));
    }
  } catch (const ExpressionError& error) {
    throw QueryError(std::string("the token's ") + error.what(), Problem::forbidden);
  }
}

std::vector<FieldIndex> ScopedCollection::text_fields() const {
  std::vector<FieldIndex> fields = names_.all();
  std::erase_if(fields, [&](FieldIndex field) { return !collection().fields[field].has_terms(); });
  return fields;
}

const expression::Formula* ScopedCollection::boost() const {
  const PreparedCollection& known = prepared();
  if (!known.boost_error.empty()) {
    const bool sees_all = names_.all().size() == collection().fields.size();
    throw QueryError("the collection's configured boost is wrong" + (sees_all ? ": " + known.boost_error : ""));
  }
  return known.boost && is_visible(*known.boost, names_) ? &*known.boost : nullptr;
}

std::optional<Grouping> ScopedCollection::distinct() const {
  if (!collection().distinct) {
    return std::nullopt;
  }
  return Grouping{.field = ref_of({&collection(), collection().distinct}), .nulls_apart = true};
}

QueryVector ScopedCollection::query_vector(const Field& field, const std::string& text) const {
  if (vectors_ == nullptr) {
    return {.problem = "there is no embedder"};
  }
  const auto known = std::ranges::find_if(*vectors_, [&](const QueryVector& one) {
    return one.embedder == field.embedder && one.model == field.model && one.dimensions == field.dimensions &&
           one.text == text;
  });
  return known != vectors_->end()
             ? *known
             : vectors_->emplace_back(QueryVector{field.embedder, field.model, field.dimensions, text});
}

ColumnQuery ScopedCollection::only(const Key& key, std::vector<FieldIndex> fields) const {
  return {.collection = index_,
          .filter = conjunction(has_key(key), filter_),
          .limit = 1,
          .fields = std::move(fields),
          .count = false};
}

Filter has_key(const Key& key) {
  return {.kind = Filter::Kind::in, .field = {FieldRef::kKey}, .values = {key}};
}

void fail_no_document(const Collection& collection, std::string_view id) {
  throw QueryError(quote(collection.name) + " has no document with the id " + quote(id), Problem::unknown_document);
}

}  // namespace freshet::parse
