#include "searchnode/coordinate/speculation.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace freshet::coordinate {
namespace {

bool asks_the_same(const ColumnRequest& a, const ColumnRequest& b) {
  return std::ranges::equal(a.tasks, b.tasks, [](const TaskPtr& x, const TaskPtr& y) {
    return x->stats_request == y->stats_request && x->query == y->query;
  });
}

/// Takes the first replies out of a response, which may be null.
ColumnResponsePtr split_off(const ColumnResponsePtr& response, std::size_t count) {
  if (!response) return nullptr;
  auto first = std::make_shared<ColumnResponse>();
  const auto end = response->replies.begin() + static_cast<std::ptrdiff_t>(count);
  std::move(response->replies.begin(), end, std::back_inserter(first->replies));
  response->replies.erase(response->replies.begin(), end);
  return first;
}

}  // namespace

ColumnRequestPtr Speculation::advance(std::span<const ColumnResponsePtr> responses, execute::Deadline deadline) {
  if (responses.empty()) return begin();
  if (rounds_.empty()) {
    learn_and_receive(responses, deadline);
  } else if (!is_confirmed(responses)) {
    begin_again(responses, deadline);
  } else if (asked_) {
    for (const ColumnResponsePtr& response : responses) {
      response->replies.erase(response->replies.begin(), response->replies.begin() + std::ssize(guessed_.front()));
    }
    learn_and_receive(responses, deadline);
  }
  rounds_.clear();
  return asked_;
}

cluster::Guess Speculation::guess_for(Column column) const {
  if (rounds_.empty()) return {};
  const std::vector<TaskResult>& replies = guessed_[raw(column)];
  return {static_cast<std::uint32_t>(replies.size()), cluster::digest_of(replies)};
}

ColumnRequestPtr Speculation::begin() {
  asked_ = operation_->next_request();
  try {
    while (asked_ && only_plans(*asked_) && guess_round()) asked_ = operation_->next_request();
  } catch (const std::runtime_error&) {
    // Only the true statistics may refuse a search.
    rounds_.clear();
    start_over();
  }
  if (rounds_.empty()) return asked_;
  auto request = std::make_shared<ColumnRequest>();
  const auto add = [&](const ColumnRequestPtr& round) {
    request->tasks.insert(request->tasks.end(), round->tasks.begin(), round->tasks.end());
  };
  std::ranges::for_each(rounds_, add);
  if (asked_) add(asked_);
  return request;
}

bool Speculation::guess_round() {
  std::vector<ColumnResponsePtr> responses(generation_.columns);
  for (const TaskPtr& task : asked_->tasks) {
    std::vector<TermStats> columns = seen_.guess(generation_, *task);
    if (columns.empty()) return false;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (!responses[column]) responses[column] = std::make_shared<ColumnResponse>();
      responses[column]->replies.push_back({.stats = std::move(columns[column])});
    }
  }
  if (!responses.front()) return false;
  guessed_.resize(responses.size());
  for (std::size_t column = 0; column < responses.size(); ++column) {
    std::ranges::copy(responses[column]->replies, std::back_inserter(guessed_[column]));
  }
  rounds_.push_back(asked_);
  operation_->receive(responses, {});
  return true;
}

bool Speculation::is_confirmed(std::span<const ColumnResponsePtr> responses) const {
  const std::size_t tasks = guessed_.front().size() + (asked_ ? asked_->tasks.size() : 0);
  return std::ranges::equal(responses, guessed_, [&](const ColumnResponsePtr& response, const auto& guessed) {
    return response && response->replies.size() == tasks &&
           std::equal(guessed.begin(), guessed.end(), response->replies.begin());
  });
}

// The true statistics may lead to other questions than the guess did. The replies serve for as long as they do not.
void Speculation::begin_again(std::span<const ColumnResponsePtr> responses, execute::Deadline deadline) {
  start_over();
  const auto lacks_statistics = [&](const ColumnResponsePtr& response) {
    return response && response->replies.size() < guessed_.front().size();
  };
  if (std::ranges::any_of(responses, lacks_statistics)) return;
  for (const ColumnRequestPtr& round : rounds_) {
    if (!asked_ || !asks_the_same(*asked_, *round)) return;
    std::vector<ColumnResponsePtr> parts;
    parts.reserve(responses.size());
    for (const ColumnResponsePtr& response : responses) parts.push_back(split_off(response, round->tasks.size()));
    learn_and_receive(parts, deadline);
  }
}

void Speculation::learn_and_receive(std::span<const ColumnResponsePtr> responses, execute::Deadline deadline) {
  const std::vector<TaskPtr>& tasks = asked_->tasks;
  const bool whole = std::ranges::all_of(responses, [&](const ColumnResponsePtr& response) {
    return response && response->replies.size() == tasks.size();
  });
  for (std::size_t task = 0; whole && task < tasks.size(); ++task) {
    if (!tasks[task]->stats_request) continue;
    std::vector<const TermStats*> columns;
    columns.reserve(responses.size());
    for (const ColumnResponsePtr& response : responses) columns.push_back(&response->replies[task].stats);
    seen_.learn(generation_, *tasks[task], columns);
  }
  operation_->receive(responses, deadline);
  asked_ = operation_->next_request();
}

void Speculation::start_over() {
  operation_ = start_();
  asked_ = operation_->next_request();
}

}  // namespace freshet::coordinate
