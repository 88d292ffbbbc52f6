#include "searchnode/coordinate/merged_groups.h"

#include <algorithm>

#include "common/runtime/error.h"

namespace freshet::coordinate {
namespace {

bool value_before(const Scalar& a, const Scalar& b) {
  return compare(a, b) < 0;
}

}  // namespace

MergedGroups::MergedGroups(std::span<const TaskResult> replies, execute::Deadline& deadline) {
  struct Listed {
    const Group* group;
    std::size_t reply;
  };
  const auto by_value = [](Listed a, Listed b) { return value_before(a.group->value, b.group->value); };
  std::vector<Listed> listed;
  for (std::size_t reply = 0; reply < replies.size(); ++reply) {
    const auto merged = std::ssize(listed);
    for (const Group& group : replies[reply].result.groups) {
      listed.push_back({&group, reply});
    }
    std::inplace_merge(listed.begin(), listed.begin() + merged, listed.end(), execute::spending(deadline, by_value));
  }
  places_.resize(listed.empty() ? 0 : replies.size());
  for (const auto [group, reply] : listed) {
    deadline.spend(8);
    if (groups_.empty() || value_before(groups_.back().value, group->value)) {
      groups_.push_back({.value = group->value});
    }
    groups_.back().count += group->count;
    groups_.back().passed |= group->passed;
    places_[reply].push_back(groups_.size() - 1);
  }
}

std::size_t MergedGroups::place_of(const Scalar& value) const {
  const auto found = std::ranges::lower_bound(groups_, value, value_before, &Group::value);
  if (found == groups_.end()) {
    throw FormatError("a column gave a hit of a group that it does not list");
  }
  return found - groups_.begin();
}

bool MergedGroups::crowd_out_hits(const ColumnQuery& query, std::span<const TaskResult> replies) const {
  const auto is_passed = [&](const Hit& hit) { return groups_[place_of(hit.group)].passed; };
  return lists_groups(query) && std::ranges::any_of(replies, [&](const TaskResult& reply) {
           return reply.result.hits.size() == query.limit && std::ranges::any_of(reply.result.hits, is_passed);
         });
}

std::vector<Scalar> MergedGroups::passed(std::vector<Scalar> known) const {
  for (const Group& group : groups_) {
    if (group.passed) {
      known.push_back(group.value);
    }
  }
  std::ranges::sort(known, value_before);
  const auto repeats = std::ranges::unique(known, [](const Scalar& a, const Scalar& b) { return compare(a, b) == 0; });
  known.erase(repeats.begin(), repeats.end());
  return known;
}

}  // namespace freshet::coordinate
