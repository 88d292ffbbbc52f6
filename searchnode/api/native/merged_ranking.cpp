#include "searchnode/api/native/merged_ranking.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "searchnode/api/native/hit_writer.h"
#include "searchnode/query/sort_order.h"

namespace freshet::api {
namespace {

class MergedSearch final : public SearchHandler {
 public:
  using SearchHandler::SearchHandler;

  void write(JsonWriter& json, const coordinate::Freshness& freshness, AnswerMeter& meter) const override {
    write_total(json);
    write_counts(json, meter);
    write_remarks(json, freshness);
  }
};

/// Keys that are alike in this give values that compare.
auto kind_of(const SortKey& key, const Collection& collection) {
  const bool by_id = key.by == SortKey::By::field && key.field.field == FieldRef::kKey;
  const Field field = key.by == SortKey::By::field && !by_id ? collection.fields[key.field.field] : Field{};
  return std::tuple(key.by, key.descending, by_id ? collection.key : std::vector<KeyType>(), field.type, field.scale,
                    field.fold, field.collation);
}

void check_page_depth(std::uint32_t offset, std::uint32_t limit) {
  if (offset + limit > parse::kMaxLimit) {
    throw QueryError("with merge, offset plus limit must be at most " + std::to_string(parse::kMaxLimit));
  }
}

/// The search was read with a page of its own, which the default of `neighbours` covers. This makes that the shared
/// one.
void fill_page(parse::Meaning& meaning, const parse::Parameters& parameters, std::uint32_t offset,
               std::uint32_t limit) {
  parse::Blend& blend = meaning.blend;
  // Beside words the number must not grow with the offset, since it would change the scores.
  if (!parameters.filled("neighbours"))
    blend.neighbours = std::max(blend.neighbours, limit + (blend.share == 1 ? offset : 0));
  meaning.nearest.count = blend.neighbours;
}

struct RankedHit {
  const Hit* hit;
  const SearchHandler* search;
};

}  // namespace

MergedRanking::MergedRanking(const parse::Parameters& shared)
    : limit_(shared.count("limit", parse::kMaxLimit)), offset_(shared.count("offset", parse::kMaxLimit).value_or(0)) {
  check_page_depth(offset_, limit_.value_or(0));
}

HandlerPtr MergedRanking::add(parse::ScopedCollection scoped, const parse::Parameters& parameters) {
  parse::SearchRequest request = read_search(scoped, parameters);
  ColumnQuery& query = request.spec.query;
  if (request.spec.offset > 0 || query.after) {
    throw QueryError("with merge, offset stands beside searches, and there is no cursor");
  }
  const auto alike = [&](const SortKey& first, const SortKey& own) {
    return kind_of(first, searches_[0]->collection()) == kind_of(own, scoped.collection());
  };
  if (searches_.empty()) {
    sort_ = query.sort;
  } else if (!std::ranges::equal(sort_, query.sort, alike)) {
    throw QueryError("with merge, every search must sort by keys of the same types, in the same directions");
  }
  greatest_limit_ = std::max(greatest_limit_, query.limit);
  if (!parameters.filled("limit")) {
    check_page_depth(offset_, limit_.value_or(query.limit));
    query.limit = offset_ + limit_.value_or(query.limit);
    if (request.spec.meaning) fill_page(*request.spec.meaning, parameters, offset_, query.limit - offset_);
  }
  auto handler = std::make_unique<MergedSearch>(std::move(scoped), std::move(request));
  searches_.push_back(handler.get());
  return handler;
}

void MergedRanking::write(JsonWriter& json, AnswerMeter& meter) const {
  std::vector<RankedHit> ranked;
  std::optional<std::uint64_t> total = 0;
  for (const SearchHandler* search : searches_) {
    for (const Hit& hit : search->result().hits) {
      ranked.push_back({&hit, search});
    }
    total = total && search->query().count ? std::optional(*total + search->result().total) : std::nullopt;
  }
  std::ranges::stable_sort(
      ranked, [&](RankedHit a, RankedHit b) { return compare_values(sort_, a.hit->position, b.hit->position) < 0; });
  std::set<std::pair<CollectionIndex, std::string_view>> seen;
  const std::size_t end = offset_ + limit_.value_or(greatest_limit_);
  json.key("hits").begin_array();
  for (const auto [hit, search] : ranked) {
    if (seen.size() < end && seen.emplace(search->query().collection, hit->position.key).second &&
        seen.size() > offset_) {
      json.begin_object().key("collection").string(search->collection().name);
      HitWriter{search->collection(), search->presentation(), search->query(), json, meter, search->result().notes}
          .write(*hit);
      json.end_object();
    }
  }
  json.end_array().key("total");
  total ? json.integer(*total) : json.null();
}

}  // namespace freshet::api
