#include "ctl/apply/await_nodes.h"

#include <fmt/core.h>

#include <thread>

#include "common/runtime/log.h"
#include "ctl/apply/node_settings.sql.h"
#include "searchdb/membership.h"

namespace freshet::ctl {
namespace {

constexpr std::chrono::milliseconds kNodePoll{50};

struct NodeAnswer {
  std::string node;
  bool knows_settings = false;
  bool is_current = false;
  std::string problem;
  std::string overridden;
};

std::vector<NodeAnswer> ask_nodes(pg::Connection& search, std::uint64_t revision,
                                  std::optional<GenerationId> generation) {
  std::vector<NodeAnswer> answers;
  for (const pg::Row& row :
       search.exec(embedded::ctl_apply_node_settings_sql, {std::int64_t{searchdb::kMemberTimeout.count()}})) {
    const bool is_current = static_cast<std::uint64_t>(row.integer(1)) >= revision &&
                            (!generation || static_cast<GenerationId>(row.integer(2)) == *generation);
    answers.push_back({row.text(0), !row.is_null(1), is_current, row.text(3), row.text(4)});
  }
  return answers;
}

/// Returns whether all is well with it.
bool report_node(const NodeAnswer& answer) {
  if (!answer.knows_settings) {
    log::error("node {} is of a release that takes no settings while it runs; upgrade it", answer.node);
  } else if (!answer.is_current) {
    log::error("node {} has not taken the settings within --timeout; it will once it reaches the search DB",
               answer.node);
  } else if (!answer.problem.empty()) {
    log::error("node {} keeps some of its earlier settings: {}", answer.node, answer.problem);
  } else {
    if (!answer.overridden.empty()) {
      log::warn(
          "node {} keeps the {} of its own file, which differ from this config's; edit that file, and send it SIGHUP",
          answer.node, answer.overridden);
    }
    return true;
  }
  return false;
}

}  // namespace

bool await_nodes(pg::Connection& search, std::uint64_t revision, std::optional<GenerationId> generation,
                 Duration patience) {
  const auto is_awaited = [](const NodeAnswer& answer) { return answer.knows_settings && !answer.is_current; };
  const TimePoint deadline = Clock::now() + patience;
  std::vector<NodeAnswer> answers = ask_nodes(search, revision, generation);
  while (std::ranges::any_of(answers, is_awaited) && Clock::now() < deadline) {
    std::this_thread::sleep_for(kNodePoll);
    answers = ask_nodes(search, revision, generation);
  }
  const auto sound = std::ranges::count_if(answers, report_node);
  if (answers.empty()) {
    fmt::print("No node is running. Each takes the settings when it starts.\n");
  } else {
    fmt::print("The settings hold on {} of {} live nodes.\n", sound, answers.size());
  }
  return sound == std::ssize(answers);
}

}  // namespace freshet::ctl
