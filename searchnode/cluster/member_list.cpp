#include "searchnode/cluster/member_list.h"

#include <algorithm>

#include "common/json/json_value.h"
#include "common/runtime/log.h"

namespace freshet::cluster {
namespace {

constexpr auto kUnlistedKept = std::chrono::seconds(10);
/// Nodes report once a second, each at its own moment, so a smaller difference between them means nothing.
constexpr double kLaggingMs = 2000;

std::map<GenerationId, double> reported_lags(const std::string& status) {
  std::map<GenerationId, double> lags;
  const JsonValue parsed = parse_json(status);
  const JsonValue* replicas = parsed.find("replicas");
  if (replicas == nullptr) return lags;
  for (const JsonValue& replica : replicas->items) {
    const JsonValue* generation = replica.find("generation");
    const JsonValue* lag = replica.find("lag_ms");
    if (generation != nullptr && lag != nullptr && !lag->is_null()) {
      lags[GenerationId{std::stoull(generation->text)}] = std::stod(lag->text);
    }
  }
  return lags;
}

}  // namespace

bool MemberList::Entry::serves(GenerationId id) const {
  return alive && std::ranges::find(ready, id) != ready.end();
}

void MemberList::update(const std::vector<searchdb::Member>& members, TimePoint now) {
  for (auto& [address, entry] : entries_) entry.alive = false;
  for (const searchdb::Member& member : members) {
    if (member.role != searchdb::Role::node || !member.column) continue;
    try {
      Entry entry{nullptr, *member.column, member.alive(), member.ready, reported_lags(member.status), now};
      if (const auto known = entries_.find(member.address); known != entries_.end()) {
        entry.peer = known->second.peer;
      } else if (member.address != own_address_) {
        entry.peer = std::make_shared<Peer>();
        entry.peer->endpoint = Endpoint::parse(member.address);
      }
      entries_[member.address] = std::move(entry);
    } catch (const std::exception& error) {
      log::debug("passing over the node {}: {}", member.id, error.what());
    }
  }
  std::erase_if(entries_, [now](const auto& named) { return now - named.second.listed_at > kUnlistedKept; });
}

ReplicaRoute::Standing MemberList::standing_of(const Entry& entry, GenerationId id) const {
  if (!entry.alive) return ReplicaRoute::Standing::gone;
  if (!entry.serves(id)) return ReplicaRoute::Standing::loading;
  const auto lag = entry.lag_ms.find(id);
  const bool outrun = lag != entry.lag_ms.end() && std::ranges::any_of(entries_, [&](const auto& named) {
                        const Entry& other = named.second;
                        const auto other_lag = other.lag_ms.find(id);
                        return other.column == entry.column && other.serves(id) && other_lag != other.lag_ms.end() &&
                               lag->second > other_lag->second + kLaggingMs;
                      });
  return outrun ? ReplicaRoute::Standing::lagging : ReplicaRoute::Standing::sound;
}

std::vector<std::vector<ReplicaRoute>> MemberList::routes(const Generation& generation) const {
  std::vector<std::vector<ReplicaRoute>> columns(generation.columns);
  // Whether this node is alive and ready is known at first hand; only its lag is a matter of comparison.
  ReplicaRoute own;
  for (const auto& [address, entry] : entries_) {
    const ReplicaRoute::Standing standing = standing_of(entry, generation.id);
    if (!entry.peer) {
      if (standing == ReplicaRoute::Standing::lagging) own.standing = standing;
    } else if (raw(entry.column) < columns.size()) {
      columns[raw(entry.column)].push_back({entry.peer, standing});
    }
  }
  if (raw(own_column_) < columns.size()) columns[raw(own_column_)].push_back(own);
  return columns;
}

bool MemberList::covers(const Generation& generation) const {
  std::vector<bool> covered(generation.columns);
  for (const auto& [address, entry] : entries_) {
    if (raw(entry.column) < covered.size() && entry.serves(generation.id)) covered[raw(entry.column)] = true;
  }
  return std::find(covered.begin(), covered.end(), false) == covered.end();
}

}  // namespace freshet::cluster
