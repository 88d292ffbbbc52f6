#include "ctl/worker/event_commands.h"

#include <fmt/core.h>

#include <set>

#include "common/config/config.h"
#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "ctl/worker/discard.sql.h"
#include "ctl/worker/replay.sql.h"
#include "worker/embedding/embedding_schema.h"
#include "worker/events/dead_letters.sql.h"
#include "worker/events/status.sql.h"
#include "worker/runtime/report.h"

namespace freshet::ctl {
namespace {

struct EventArguments {
  std::string consumer;
  std::vector<std::string> ids;
  bool all = false;
  bool queued = false;
  bool json = false;
  std::int64_t limit = 50;
};

pg::Connection open_event_tables(const Command& command) {
  pg::Connection primary(Config::load(command.config_path()).primary_url(), {.application = "freshetctl"});
  embedding::require_schema(primary);
  return primary;
}

std::int64_t consumer_id(pg::Connection& primary, const std::string& name) {
  const pg::Result found = primary.exec("select id from freshet.consumers where name = $1", {name});
  if (found.empty()) {
    throw UsageError(fmt::format(R"(there is no consumer "{}"; "freshetctl events" lists them)", name));
  }
  return found[0].integer(0);
}

/// Null stands for all.
pg::Param chosen_ids(const EventArguments& arguments) {
  if (arguments.all == !arguments.ids.empty()) {
    throw UsageError("give either --id or --all");
  }
  pg::ArrayText ids;
  for (const std::string& id : arguments.ids) {
    if (id.empty() || id.size() > 18 || id.find_first_not_of("0123456789") != std::string::npos) {
      throw UsageError(fmt::format(R"(--id takes an event's number, not "{}")", id));
    }
    ids.add(id);
  }
  return arguments.all ? pg::Param(std::nullopt) : pg::Param(ids.str());
}

int change_events(const Command& command, const EventArguments& arguments, std::string_view sql,
                  std::string_view verb) {
  const pg::Param ids = chosen_ids(arguments);
  pg::Connection primary = open_event_tables(command);
  const std::int64_t count = primary.exec(sql, {consumer_id(primary, arguments.consumer), ids}).affected();
  fmt::print("{} {} event{}\n", verb, count, count == 1 ? "" : "s");
  const auto asked = std::ssize(std::set(arguments.ids.begin(), arguments.ids.end()));
  if (count < asked) {
    throw std::runtime_error(fmt::format("{} of the ids matched nothing that could be {}", asked - count, verb));
  }
  return 0;
}

Command selecting(Command command, EventArguments& arguments) {
  return command.option("CONSUMER", arguments.consumer, "The consumer's name", Command::Need::required)
      .option("--id", arguments.ids, "An event's id")
      .flag("--all", arguments.all, "All of them");
}

}  // namespace

void add_event_commands(Command& root) {
  const auto arguments = std::make_shared<EventArguments>();
  Command events = root.subcommand("events", "Show consumers' queues, and deal with dead letters");
  for (Command status : {events, events.subcommand("status", "Show each consumer's queue (the default)")}) {
    status.flag("--json", arguments->json, "Print JSON").action([root, arguments] {
      pg::Connection primary = open_event_tables(root);
      return worker::print_report(primary, {.sql = embedded::worker_events_status_sql}, arguments->json,
                                  "no consumers");
    });
  }

  events.subcommand("dead", "List dead letters, newest first")
      .option("CONSUMER", arguments->consumer, "Only this consumer's")
      .option("--limit", arguments->limit, "At most so many")
      .flag("--json", arguments->json, "Print JSON")
      .action([root, arguments] {
        pg::Connection primary = open_event_tables(root);
        if (!arguments->consumer.empty()) {
          consumer_id(primary, arguments->consumer);
        }
        return worker::print_report(
            primary,
            {.sql = embedded::worker_events_dead_letters_sql, .params = {arguments->consumer, arguments->limit}},
            arguments->json, "no dead letters");
      });

  selecting(events.subcommand("replay", "Queue dead letters again"), *arguments).action([root, arguments] {
    return change_events(root, *arguments, embedded::ctl_worker_replay_sql, "replayed");
  });

  selecting(events.subcommand("discard", "Delete dead letters"), *arguments)
      .flag("--queued", arguments->queued, "Delete waiting events instead")
      .action([root, arguments] {
        const std::string sql =
            pg::fill(embedded::ctl_worker_discard_sql, {{"table", arguments->queued ? "queue" : "dead_letters"}});
        return change_events(root, *arguments, sql, "discarded");
      });
}

}  // namespace freshet::ctl
