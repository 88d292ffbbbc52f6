#include "searchnode/live/live_search.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "common/json/json_writer.h"

namespace freshet::live {
namespace {

using namespace std::chrono_literals;

/// For a result that the clock alone can change, a failure, and a result that no column vouches for.
constexpr Duration kTimedRefresh = 1s;
constexpr Duration kQuietRefresh = 60s;

void write_names(JsonWriter& json, const std::optional<std::vector<std::string>>& names) {
  if (!names) {
    json.null();
    return;
  }
  json.begin_array();
  for (const std::string& name : *names) json.string(name);
  json.end_array();
}

}  // namespace

std::string LiveRequest::identity() const {
  std::string out;
  JsonWriter json(out);
  json.begin_array().integer(collection.size()).integer(query_string.size());
  if (scope) {
    write_names(json, scope->collections);
    write_names(json, scope->fields);
    write_names(json, scope->filters);
    json.string(scope->token_filter);
  }
  json.end_array();
  return out + collection + query_string + body;
}

bool LiveSearch::check_subscribers() {
  bool followed = false;
  for (auto* group : {&subscribers_, &awaiting_, &newcomers_}) {
    std::erase_if(*group, [](const auto& subscriber) { return subscriber->is_gone(); });
    for (const auto& subscriber : *group) subscriber->check();
    followed = followed || !group->empty();
  }
  if (!followed && running_) std::shared_ptr(running_)->cancel();
  return followed;
}

void LiveSearch::end() {
  for (auto* group : {&subscribers_, &awaiting_, &newcomers_}) {
    for (const auto& subscriber : std::exchange(*group, {})) subscriber->end();
  }
}

bool LiveSearch::is_stale(const cluster::Layout* serving, TimePoint doubted_at, TimePoint now) const {
  const bool unvouched = doubted_at > ran_at_ || (serving != nullptr && catalog_ != serving->catalog);
  return !subscribers_.empty() && now - ran_at_ >= (unvouched ? kTimedRefresh : refresh_after_);
}

coordinate::ScatterTask LiveSearch::begin(TimePoint now, execute::Capacity& capacity) {
  running_ = std::make_shared<execute::Budget>(capacity);
  ran_at_ = now;
  awaiting_ = std::exchange(newcomers_, {});
  const auto start = [this](const parse::RequestContext& context) {
    auto operation = request_.start(context, request_.collection, {request_.query_string, request_.body});
    may_wait_ = operation->read_options().is_strict();
    return operation;
  };
  return {start, request_.scope, running_, true, awaiting_.empty()};
}

bool LiveSearch::finish(const Outcome<coordinate::Gathered>& outcome) {
  std::shared_ptr<execute::Budget> budget = std::move(running_);
  const auto* result = std::get_if<coordinate::Gathered>(&outcome);
  result != nullptr ? publish(result->body, std::move(budget)) : publish(std::get<Failure>(outcome));
  catalog_ = result != nullptr ? result->layout->catalog : nullptr;
  refresh_after_ = result == nullptr || depends_on_time(*result) ? kTimedRefresh : kQuietRefresh;
  return !subscribers_.empty();
}

void LiveSearch::publish(const std::string& body, std::shared_ptr<execute::Budget> budget) {
  const std::size_t hash = std::hash<std::string_view>{}(std::string_view(body).substr(0, body.rfind(",\"as_of\":")));
  const bool changed = hash != std::exchange(published_, hash);
  if (!changed && awaiting_.empty()) return;

  // The event counts against the node's memory until its last subscriber has been sent it.
  const auto held = std::make_shared<const std::pair<std::string, std::shared_ptr<execute::Budget>>>(
      server_sent_event("result", body), std::move(budget));
  const std::shared_ptr<const std::string> event(held, &held->first);
  const std::size_t first = changed ? 0 : subscribers_.size();
  subscribers_.insert(subscribers_.end(), awaiting_.begin(), awaiting_.end());
  awaiting_.clear();
  for (std::size_t i = first; i < subscribers_.size(); ++i) subscribers_[i]->send(event);
}

void LiveSearch::publish(const Failure& failure) {
  for (const auto& subscriber : std::exchange(awaiting_, {})) subscriber->fail(failure);
  const auto hash = static_cast<std::size_t>(failure.kind);
  if (hash == std::exchange(published_, hash)) return;
  for (const auto& subscriber : subscribers_) subscriber->fail(failure);
}

// Any "now" counts, though it may be part of a word: running too often is the harmless mistake.
bool LiveSearch::depends_on_time(const coordinate::Gathered& result) const {
  const parse::ReadOptions& read_options = result.read_options;
  const Schema& schema = result.layout->generation().schema;
  const auto names_now = [](const std::string& text) { return boost::algorithm::icontains(text, "now"); };
  const auto is_timed = [&](CollectionIndex index) {
    return schema.collections[index].expires || names_now(schema.collections[index].boost);
  };
  return result.freshness.partial || result.has_timed_rules || result.lacks_embedding || read_options.max_lag ||
         std::ranges::any_of(read_options.collections, is_timed) || names_now(request_.identity());
}

}  // namespace freshet::live
