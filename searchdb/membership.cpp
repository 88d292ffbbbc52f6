#include "searchdb/membership.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "common/pg/sql_text.h"
#include "searchdb/sql/announce.sql.h"
#include "searchdb/sql/list_members.sql.h"
#include "searchdb/sql/withdraw.sql.h"

namespace freshet::searchdb {
namespace {

constexpr std::array<std::string_view, 3> kRoleNames = {"node", "feeder", "worker"};

Member read_member(const pg::Row& row) {
  Member member{.role = static_cast<Role>(std::ranges::find(kRoleNames, row.view(0)) - kRoleNames.begin()),
                .id = row.text(1),
                .address = row.text(2),
                .status = row.text(5),
                .silent_for = std::chrono::milliseconds(row.integer(6))};
  if (!row.is_null(3)) {
    member.column = static_cast<Column>(row.integer(3));
  }
  std::istringstream ready(row.text(4));
  for (std::uint64_t id = 0; ready >> id;) {
    member.ready.push_back(GenerationId{id});
  }
  return member;
}

}  // namespace

std::string_view name_of(Role role) {
  return kRoleNames.at(raw(role));
}

std::string process_member_id() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}:{}", host.data(), getpid());
}

void announce(pg::Connection& connection, const Member& member) {
  pg::ArrayText ready;
  for (const GenerationId id : member.ready) {
    ready.add(std::to_string(raw(id)));
  }
  const pg::Param column = member.column ? pg::Param(raw(*member.column)) : pg::Param(std::nullopt);
  connection.exec(embedded::searchdb_sql_announce_sql,
                  {name_of(member.role), member.id, member.address, column, ready.str(), member.status});
}

void withdraw(pg::Connection& connection, Role role, const std::string& id) {
  connection.exec(embedded::searchdb_sql_withdraw_sql,
                  {name_of(role), id, std::chrono::milliseconds(kMemberTimeout).count()});
}

std::vector<Member> list_members(pg::Connection& connection) {
  std::vector<Member> members;
  for (const pg::Row& row : connection.exec(embedded::searchdb_sql_list_members_sql)) {
    members.push_back(read_member(row));
  }
  return members;
}

}  // namespace freshet::searchdb
