#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/ids.h"

namespace freshet::searchdb {

enum class Role { node, feeder, worker };

std::string_view name_of(Role role);

inline constexpr std::chrono::seconds kAnnounceInterval{1};
/// A member that has been silent for longer counts as dead. It stays listed until another takes its id, or for an hour.
inline constexpr std::chrono::seconds kMemberTimeout{5};

struct Member {
  Role role = Role::node;
  std::string id;                   ///< unique in its role; an address serves well, since a restart then replaces it
  std::string address;              ///< `host:port` of its HTTP server, if it has one
  std::optional<Column> column;     ///< a node's
  std::vector<GenerationId> ready;  ///< those for which a node can answer in full
  std::string status = "{}";        ///< a JSON object, for people and the console
  std::chrono::milliseconds silent_for{};  ///< when read: since it last announced itself, by the search DB's clock

  bool alive() const { return silent_for < kMemberTimeout; }
};

/// `host:pid`, for a process that has no address.
std::string process_member_id();

/// Adds or refreshes the member's row. Call it every `kAnnounceInterval`, and when `ready` changes.
void announce(pg::Connection& connection, const Member& member);
/// For a clean stop.
void withdraw(pg::Connection& connection, Role role, const std::string& id);

/// By role, column and id.
std::vector<Member> list_members(pg::Connection& connection);

}  // namespace freshet::searchdb
