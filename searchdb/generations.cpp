#include "searchdb/generations.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/runtime/crypto.h"
#include "searchdb/membership.h"
#include "searchdb/sql/add_generation.sql.h"

namespace freshet::searchdb {
namespace {

GenerationState parse_state(std::string_view name) {
  if (name == "retired") {
    return GenerationState::retired;
  }
  return name == "current" ? GenerationState::current : GenerationState::building;
}

/// Changes of state take turns. The lock holds up neither readers nor appends.
constexpr std::string_view kBeginStateChange =
    "begin isolation level read committed; set local idle_in_transaction_session_timeout = '5s'; "
    "select pg_advisory_xact_lock(hashtext('freshet_search.generation'))";

void retire_state(pg::Connection& connection, std::string_view state) {
  connection.exec("update freshet_search.generation set state = 'retired', changed_at = now() where state = $1",
                  {state});
}

std::optional<std::string> node_obstacle(const Generation& next, const std::vector<Member>& members) {
  std::vector<bool> covered(next.columns);
  bool any_node = false;
  for (const Member& member : members) {
    if (member.role != Role::node || !member.alive() || !member.column) {
      continue;
    }
    any_node = true;
    const std::uint32_t column = raw(*member.column);
    if (column >= next.columns) {
      continue;
    }
    if (std::ranges::find(member.ready, next.id) != member.ready.end()) {
      covered[column] = true;
    } else if (!member.ready.empty()) {
      return fmt::format("node {} is still loading column {}", member.id, column);
    }
  }
  const auto bare = std::find(covered.begin(), covered.end(), false);
  if (any_node && bare != covered.end()) {
    return fmt::format("column {} has no ready node", bare - covered.begin());
  }
  return std::nullopt;
}

}  // namespace

std::vector<StoredGeneration> live_generations(pg::Connection& connection) {
  const pg::Result rows = connection.exec(
      "select id, columns, schema, state, definition, scanned from freshet_search.generation "
      "where state <> 'retired' order by state = 'building'",
      {}, pg::Format::binary);
  std::vector<StoredGeneration> generations;
  for (const pg::Row& row : rows) {
    Generation generation{static_cast<GenerationId>(row.integer(0)), static_cast<std::uint32_t>(row.integer(1)),
                          decode_schema(row.view(2))};
    generations.push_back({std::move(generation), parse_state(row.view(3)), row.text(4), row.boolean(5)});
  }
  return generations;
}

GenerationId new_generation_id() {
  return GenerationId{std::max<std::uint64_t>(random_u64() >> 1, 1)};
}

GenerationState add_generation(pg::Connection& connection, const Generation& generation, std::string definition) {
  pg::Transaction transaction(connection, kBeginStateChange);
  retire_state(connection, "building");
  const pg::Result added =
      connection.exec(embedded::searchdb_sql_add_generation_sql,
                      {raw(generation.id), generation.columns, pg::Param::binary(encode_schema(generation.schema)),
                       pg::Param::binary(std::move(definition))});
  transaction.commit();
  return parse_state(added[0].view(0));
}

void change_settings(pg::Connection& connection, GenerationId id, const Schema& schema, std::string definition) {
  connection.exec("update freshet_search.generation set schema = $2, definition = $3 where id = $1",
                  {raw(id), pg::Param::binary(encode_schema(schema)), pg::Param::binary(std::move(definition))});
}

void mark_scanned(pg::Connection& connection, GenerationId id) {
  connection.exec("update freshet_search.generation set scanned = true where id = $1 and not scanned", {raw(id)});
}

std::optional<std::string> promotion_obstacle(pg::Connection& connection, GenerationId id) {
  for (const StoredGeneration& stored : live_generations(connection)) {
    if (stored.generation.id == id && stored.state == GenerationState::building) {
      if (!stored.scanned) {
        return "the feeder is still scanning";
      }
      return node_obstacle(stored.generation, list_members(connection));
    }
  }
  return "it is not being built";
}

bool promote(pg::Connection& connection, GenerationId id) {
  pg::Transaction transaction(connection, kBeginStateChange);
  retire_state(connection, "current");
  const pg::Result promoted = connection.exec(
      "update freshet_search.generation set state = 'current', changed_at = now() where id = $1 and state = 'building'",
      {raw(id)});
  if (promoted.affected() == 0) {
    return false;
  }
  transaction.commit();
  return true;
}

void retire(pg::Connection& connection, GenerationId id) {
  pg::Transaction transaction(connection, kBeginStateChange);
  connection.exec("update freshet_search.generation set state = 'retired', changed_at = now() where id = $1",
                  {raw(id)});
  transaction.commit();
}

}  // namespace freshet::searchdb
