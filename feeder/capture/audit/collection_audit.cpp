#include "feeder/capture/audit/collection_audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/runtime/log.h"
#include "feeder/capture/audit/save_position.sql.h"

namespace freshet::audit {
namespace {

using namespace std::chrono_literals;

/// A slow query counts as one row for each of these, which bounds the share of time that the primary spends on it.
constexpr Duration kTimePerRow = 40us;
constexpr Duration kNodePatience = 1s;
/// One document that drifted is a sign of a fault that will strike again, and must be seen although it is repaired.
constexpr Duration kDriftIsNews = 15min;
constexpr int kPagesBetweenSaves = 10;
constexpr std::size_t kMostExamples = 10;
constexpr std::size_t kLongestExampleId = 200;

/// `expected` against what the node holds of it at this moment.
std::vector<Key> differing_keys(NodeReader& node, const std::vector<const capture::Document*>& expected) {
  std::vector<Key> keys;
  keys.reserve(expected.size());
  for (const capture::Document* document : expected) keys.push_back(document->key);
  std::vector<capture::Document> held = node.read(keys, std::nullopt);
  std::ranges::sort(held, {}, &capture::Document::key);
  keys.clear();
  for (const capture::Document* document : expected) {
    const auto found = std::ranges::lower_bound(held, document->key, {}, &capture::Document::key);
    const bool is_held = found != held.end() && found->key == document->key;
    if (is_held != node.should_hold(*document) || (is_held && found->values != document->values))
      keys.push_back(document->key);
  }
  return keys;
}

}  // namespace

CollectionAudit::CollectionAudit(const Collection& collection, const CollectionSource& source, Metrics& metrics)
    : collection_(collection),
      source_(source),
      checked_(metrics.counter("freshet_feeder_audit_rows_total", "Rows that the audit has compared with the nodes",
                               {{"collection", collection.name}})),
      drifted_(metrics.counter("freshet_feeder_drift_total",
                               "Documents in which the audit found a node to differ from the primary",
                               {{"collection", collection.name}})),
      passes_(metrics.counter("freshet_feeder_audit_passes_total", "Whole passes of the audit",
                              {{"collection", collection.name}})) {}

std::size_t CollectionAudit::step(pg::Connection& primary, const Replicas& replicas, std::size_t most_rows) {
  const TimePoint start = Clock::now();
  cost_ = 0;
  resting_since_.reset();
  try {
    if (!position_) load_position(primary, replicas.generation);
    if (!comparison_) comparison_.emplace(primary, collection_, source_);
    const std::size_t limit = std::min(most_rows, size_.rows());
    advance(position_->column ? check_keys(replicas, limit) : check_rows(replicas, limit), replicas.columns);
    save_position(primary, replicas.generation);
    problem_.clear();
    blocked_since_.reset();
    return cost_;
  } catch (const NodeUnavailable& error) {
    problem_ = error.what();
  } catch (const std::runtime_error& error) {
    comparison_.reset();  // the source's columns may have changed
    if (!primary.is_open()) throw;
    problem_ = error.what();
    charge(0, Clock::now() - start);
  }
  blocked_since_ = blocked_since_.value_or(start);
  return std::max(cost_, most_rows);
}

std::optional<Key> CollectionAudit::check_rows(const Replicas& replicas, std::size_t limit) {
  const TimePoint start = Clock::now();
  capture::Source::Chunk chunk = comparison_->source().scan({position_->after, limit});
  charge(chunk.documents.size(), Clock::now() - start);
  size_.observe(chunk.documents.size(), capture::text_bytes(chunk.documents), Clock::now() - start);
  std::vector<std::vector<const capture::Document*>> by_column(replicas.columns);
  for (const capture::Document& document : chunk.documents) {
    if (is_placed_by_key(collection_, replicas.columns)) {
      by_column[raw(column_of(document.key, replicas.columns))].push_back(&document);
    } else {  // Any column may have kept it from an earlier group.
      for (auto& documents : by_column) documents.push_back(&document);
    }
  }
  for (std::uint32_t column = 0; column < replicas.columns; ++column) {
    if (by_column[column].empty()) continue;
    for_each_node(replicas, Column{column},
                  [&](NodeReader& node) { settle(node, differing_keys(node, by_column[column])); });
  }
  checked_.Increment(static_cast<double>(chunk.documents.size()));
  return std::move(chunk.next);
}

std::optional<Key> CollectionAudit::check_keys(const Replicas& replicas, std::size_t limit) {
  std::set<Key> held;
  std::optional<Key> reached;  // by every replica's page
  for_each_node(replicas, *position_->column, [&](NodeReader& node) {
    const std::vector<Key> keys = node.keys_above(position_->after, limit);
    if (!keys.empty()) reached = std::min(keys.back(), reached.value_or(keys.back()));
    held.insert(keys.begin(), keys.end());
  });
  if (!reached) return std::nullopt;
  const std::vector<Key> keys(held.begin(), held.upper_bound(*reached));
  const TimePoint start = Clock::now();
  std::vector<Key> gone;
  for (capture::Document& document : comparison_->source().vanished(keys)) gone.push_back(std::move(document.key));
  charge(keys.size(), Clock::now() - start);
  if (!gone.empty()) for_each_node(replicas, *position_->column, [&](NodeReader& node) { settle(node, gone); });
  return reached;
}

void CollectionAudit::for_each_node(const Replicas& replicas, Column column,
                                    const std::function<void(NodeReader&)>& look) const {
  std::string problem = fmt::format("column {} has no ready node", raw(column));
  bool compared = false;
  for (const searchdb::Member& node : replicas.nodes) {
    if (node.column != column) continue;
    try {
      NodeReader reader(Endpoint::parse(node.address), replicas.secret, replicas.encrypt, replicas.generation,
                        collection_, {column, replicas.columns}, kNodePatience);
      look(reader);
      compared = true;
    } catch (const NodeUnavailable& error) {
      problem = fmt::format("node {} cannot be compared: {}", node.id, error.what());
    }
  }
  if (!compared) throw NodeUnavailable(problem);
}

void CollectionAudit::settle(NodeReader& node, std::span<const Key> suspects) {
  const std::size_t read_before = comparison_->rows_read();
  if (const std::vector<Drift> drift = comparison_->confirm(node, suspects); !drift.empty()) {
    drifted_.Increment(static_cast<double>(drift.size()));
    drifted_at_ = Clock::now();
    // The rest of this pass, and all of the next.
    if (std::exchange(passes_to_clear_, 2) < 2) unrepaired_ = 0;
    for (const Drift& entry : std::span(drift).first(std::min(drift.size(), kMostExamples))) {
      examples_.push_front({key_to_id(collection_.key, entry.key).substr(0, kLongestExampleId), entry.what});
    }
    examples_.resize(std::min(examples_.size(), kMostExamples));
    log::warn("collection {}: the audit found drift in {} documents, and sends them again; id {} {}", collection_.name,
              drift.size(), examples_.front().id, examples_.front().what);
    unrepaired_ += comparison_->repair(node, drift).size();
  }
  cost_ += comparison_->rows_read() - read_before;
}

void CollectionAudit::charge(std::size_t rows, Duration took) {
  cost_ += std::max<std::size_t>(rows, took / kTimePerRow);
}

void CollectionAudit::advance(std::optional<Key> next, std::uint32_t columns) {
  position_->after = std::move(next);
  if (position_->after) return;
  const std::uint32_t column = position_->column ? raw(*position_->column) + 1 : 0;
  position_->column = column < columns ? std::optional(Column{column}) : std::nullopt;
  if (position_->column) return;
  passes_.Increment();
  resting_since_ = Clock::now();
  passes_to_clear_ = std::max(passes_to_clear_ - 1, 0);
  if (passes_to_clear_ == 0) unrepaired_ = 0;
}

void CollectionAudit::load_position(pg::Connection& primary, GenerationId generation) {
  const pg::Result rows =
      primary.exec("select col, after_key from freshet.audit_positions where collection = $1 and generation = $2",
                   {collection_.name, raw(generation)}, pg::Format::binary);
  position_.emplace();
  saved_midway_ = !rows.empty();
  if (saved_midway_ && !rows[0].is_null(0)) position_->column = static_cast<Column>(rows[0].integer(0));
  if (saved_midway_ && !rows[0].is_null(1)) position_->after = rows[0].text(1);
}

/// A short pass writes nothing.
void CollectionAudit::save_position(pg::Connection& primary, GenerationId generation) {
  if (resting_since_) {
    pages_unsaved_ = 0;
    if (std::exchange(saved_midway_, false))
      primary.exec("delete from freshet.audit_positions where collection = $1", {collection_.name});
  } else if (position_->after && ++pages_unsaved_ >= kPagesBetweenSaves) {
    pages_unsaved_ = 0;
    saved_midway_ = true;
    const pg::Param column = position_->column ? pg::Param(raw(*position_->column)) : pg::Param(std::nullopt);
    primary.exec(embedded::feeder_capture_audit_save_position_sql,
                 {collection_.name, raw(generation), column, pg::Param::binary(*position_->after)});
  }
}

void CollectionAudit::write_status(JsonWriter& json) const {
  const TimePoint now = Clock::now();
  const auto count = [](const prometheus::Counter& counter) { return static_cast<std::int64_t>(counter.Value()); };
  json.begin_object().key("name").string(collection_.name);
  json.key("checked").integer(count(checked_)).key("passes").integer(count(passes_));
  json.key("drifted").integer(count(drifted_)).key("unrepaired").integer(unrepaired_);
  json.key("drifting").boolean(drifted_at_ && (passes_to_clear_ > 0 || now - *drifted_at_ < kDriftIsNews));
  json.key("blocked_s").integer((now - blocked_since_.value_or(now)) / 1s).key("problem");
  problem_.empty() ? json.null() : json.string(problem_);
  json.key("examples").begin_array();
  for (const Example& example : examples_) {
    json.begin_object().key("id").string(example.id).key("what").string(example.what).end_object();
  }
  json.end_array().end_object();
}

}  // namespace freshet::audit
