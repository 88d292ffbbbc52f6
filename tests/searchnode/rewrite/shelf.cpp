#include "tests/searchnode/rewrite/shelf.h"

#include <algorithm>

#include "searchnode/execute/collect_term_stats.h"
#include "searchnode/execute/search.h"
#include "searchnode/query/sort_order.h"
#include "searchnode/rewrite/like_planner.h"

namespace freshet::testing {
namespace {

Generation shelf_generation(const ShelfOptions& options) {
  const Collection listings{
      .name = "listings",
      .key = {KeyType::integer},
      .fields =
          {{.name = "title", .weight = 3, .language = options.language, .html = options.html, .infix = options.infix},
           {.name = "description", .language = options.language}},
      .synonyms = options.synonyms};
  return {.columns = options.columns, .schema = {{listings}}};
}

Ids ids_of(const std::vector<Hit>& hits) {
  Ids ids;
  for (const Hit& hit : hits) ids.push_back(key_integer(hit.position.key));
  return ids;
}

}  // namespace

Shelf::Shelf(std::vector<std::string> listings, const ShelfOptions& options)
    : listings_(std::move(listings)), generation_(shelf_generation(options)), synonyms_(collection()) {
  for (std::uint32_t column = 0; column < options.columns; ++column) {
    columns_.push_back(
        std::make_unique<index::ColumnIndex>(generation_, Column{column}, index::IndexOptions{.background = false}));
  }
  std::vector<Update> puts;
  for (std::int64_t id = 1; id <= std::ssize(listings_); ++id) {
    puts.push_back({.key = integer_key(id), .values = values_of(id)});
  }
  apply(puts);
}

std::vector<FieldValue> Shelf::values_of(std::int64_t id) const {
  const std::string& listing = listings_.at(id - 1);
  const std::size_t tab = listing.find('\t');
  std::vector<FieldValue> values{{kTitle, listing.substr(0, tab)}};
  if (tab != std::string::npos) values.push_back({kDescription, listing.substr(tab + 1)});
  return values;
}

void Shelf::apply(const std::vector<Update>& updates) {
  UpdateCodec codec;
  for (std::uint32_t column = 0; column < generation_.columns; ++column) {
    Batch batch{.column = Column{column}, .first = columns_[column]->next()};
    for (const Update& update : updates) {
      if (column_of(update.key, generation_.columns) == batch.column) batch.updates.push_back(codec.encode(update));
    }
    columns_[column]->apply(batch);
  }
}

void Shelf::erase(std::int64_t id) {
  apply({{.kind = Update::Kind::erase, .key = integer_key(id)}});
}

void Shelf::restrict_to(std::int64_t id) {
  filter_ = {.kind = Filter::Kind::in, .field = {FieldRef::kKey}, .values = {integer_key(id)}};
}

TermStats Shelf::ask(const TermStatsRequest& stats_request, TextPlan within) const {
  ++rounds_;
  lookups_ += stats_request.lookups.size();
  const ColumnQuery scope{.text = std::move(within), .filter = filter_};
  TermStats merged;
  for (const auto& column : columns_) {
    merged.merge(execute::collect_term_stats(stats_request, column->read(), scope));
  }
  return merged;
}

TextPlan Shelf::plan(rewrite::TextRequest request) const {
  return planned(std::move(request)).plan();
}

rewrite::TextPlanner Shelf::planned(rewrite::TextRequest request) const {
  if (request.fields.empty()) request.fields = {kTitle, kDescription};
  rewrite::TextPlanner planner(collection(), synonyms_, request);
  while (const TermStatsRequest* stats_request = planner.stats_request()) planner.accept(ask(*stats_request));
  while (planner.is_on_trial() && hits(planner.plan()).empty()) planner.relax();
  return planner;
}

std::vector<Hit> Shelf::hits(const TextPlan& plan) const {
  const ColumnQuery query{.text = plan, .filter = filter_, .sort = {SortKey{}}, .limit = 1000};
  std::vector<Hit> hits;
  for (const auto& column : columns_)
    std::ranges::move(execute::search(column->read(), query).hits, std::back_inserter(hits));
  std::ranges::sort(hits, [&](const Hit& a, const Hit& b) { return precedes(query.sort, a.position, b.position); });
  return hits;
}

Ids Shelf::ranked(const rewrite::TextRequest& request) const {
  return ids_of(hits(plan(request)));
}

Ids Shelf::found(const rewrite::TextRequest& request) const {
  Ids ids = ranked(request);
  std::ranges::sort(ids);
  return ids;
}

Ids Shelf::like(std::int64_t id) const {
  const rewrite::LikePlanner planner(collection(), {kTitle, kDescription}, values_of(id));
  Ids ids = ids_of(hits(planner.plan(ask(planner.stats_request()))));
  std::erase(ids, id);
  return ids;
}

std::vector<rewrite::Suggestion> Shelf::suggest(const std::string& q) const {
  const rewrite::Suggester suggester({.q = q, .fields = {kTitle, kDescription}});
  return suggester.suggestions(ask(suggester.stats_request(), plan(suggester.context())), 10);
}

}  // namespace freshet::testing
