#include "feeder/capture/feed/collection_copy.h"

#include <utility>

#include "common/runtime/error.h"
#include "common/schema/side_table.h"
#include "searchdb/log_reader.h"

namespace freshet::capture {
namespace {

constexpr std::size_t kMostPassedOver = 2'000'000;
constexpr std::size_t kMostTailBytes = 256 << 20;
constexpr int kMostUnfitCopied = 100'000;

}  // namespace

CollectionCopy::CollectionCopy(const Generation& from, CollectionIndex collection, std::uint64_t poll)
    : generation_(from.id),
      index_(collection),
      collection_(from.schema.collections[collection]),
      columns_(is_in_every_column(collection_) ? 1 : from.columns),
      poll_(poll) {}

CollectionCopy::Step CollectionCopy::next(pg::Connection& primary, pg::Connection& search,
                                          const Position& vouched) try {
  if (vouched.poll <= poll_) return {};
  if (!cursor_) return begin(primary, search);
  if (passed_.size() > kMostPassedOver || cursor_->memory() > kMostTailBytes) {
    return {.obstacle = "too many of its documents have changed of late"};
  }
  std::optional<std::vector<Update>> puts = cursor_->next(search);
  if (!puts) {
    cursor_.emplace(generation_, Column{++column_}, index_);
    return {.done = column_ == columns_};
  }
  Step step;
  for (Update& put : *puts) {
    if (passed_.contains(put.key)) continue;
    Document& document = step.documents.emplace_back(Document{std::move(put.key)});
    document.values.resize(collection_.fields.size());
    for (FieldValue& value : put.values) document.values.at(value.field) = std::move(value.value);
  }
  copied_ += step.documents.size();
  return step;
} catch (const FormatError& error) {
  return {.obstacle = error.what()};
}

CollectionCopy::Step CollectionCopy::begin(pg::Connection& primary, pg::Connection& search) {
  const std::optional<Watermark> watermark = searchdb::read_log(search, {generation_, Column{}}, {}).watermark;
  if (!watermark || watermark->stall_of(index_) != nullptr)
    return {.obstacle = "it is stalled in the served generation"};
  const pg::Result unfit =
      primary.exec("select id from freshet.set_aside where generation = $1 and collection = $2 limit $3",
                   {raw(generation_), collection_.name, kMostUnfitCopied});
  if (unfit.size() == kMostUnfitCopied) return {.obstacle = "too many of its rows are set aside"};
  Step step;
  for (const pg::Row& row : unfit) {
    if (std::optional<Key> key = key_from_id(collection_.key, row.view(0))) step.unfit.push_back(std::move(*key));
  }
  cursor_.emplace(generation_, Column{}, index_);
  return step;
}

}  // namespace freshet::capture
