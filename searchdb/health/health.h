#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/json/json_writer.h"
#include "common/schema/schema.h"
#include "searchdb/health/status_view.h"
#include "searchdb/membership.h"

namespace freshet::searchdb {

/// What `freshetctl status` or a node can see of the cluster.
struct Observation {
  struct Served {
    GenerationId generation{};
    std::uint32_t columns = 0;
    bool has_collections = false;

    static Served of(const Generation& generation) {
      return {generation.id, generation.columns, !generation.schema.collections.empty()};
    }
  };

  std::optional<Served> served;  ///< empty before `freshetctl init`
  std::vector<Member> members;
  /// Why the search DB cannot be read. The members are then out of date, but for `self`.
  std::string searchdb_problem = {};
  std::string self = {};  ///< the id of the node that looks, if one does

  // Only `freshetctl` reaches the primary. A node learns of the same from feeders and workers.
  std::string primary_problem = {};
  std::optional<std::int64_t> worker_tasks = {};  ///< consumers and scheduled jobs
};

enum class Verdict {
  healthy,
  degraded,  ///< somebody should look
  critical,  ///< searches fail or are stale, or events and jobs stand still
};

std::string_view name_of(Verdict verdict);

struct HealthProblem {
  Verdict severity = Verdict::degraded;
  std::string_view code;  ///< for programs; docs/operations.md lists them
  std::string detail;     ///< for people. It may quote a row.
};

/// The one verdict on a cluster's health, for `freshetctl status` and the console alike. It holds no socket and no
/// clock.
class Health {
 public:
  explicit Health(Observation observation);

  Verdict verdict() const { return problems_.empty() ? Verdict::healthy : problems_.front().severity; }
  /// The worst first.
  const std::vector<HealthProblem>& problems() const { return problems_; }

  /// One of the members, with what it has announced.
  struct Entry {
    Member member;
    JsonValue parsed;
    /// `unknown`, `down`, or `replaced` once another does a dead feeder's or worker's job. Else a feeder's own word,
    /// `running` for a worker, and `waiting`, `loading`, `lagging` or `ready` for a node.
    std::string state = {};

    StatusView status() const { return StatusView(parsed); }
    bool is_running() const { return state != "unknown" && member.alive(); }
  };
  std::vector<const Entry*> members(Role role) const;
  /// The first synonyms and rules of each table that nodes have set aside, as one that is ready lists them.
  std::vector<StatusView> bad_rows() const;

  void write(JsonWriter& json) const;
  void write_members(JsonWriter& json, Role role) const;

 private:
  std::string state_of(const Entry& entry) const;
  /// The latest word from a member of the role, dead or alive, that has this key.
  StatusView latest(Role role, std::string_view key) const;
  bool has_active_feeder() const;

  void check_databases();
  void check_columns();
  void check_node(const Entry& node, bool column_is_fresh);
  void check_analysis();
  void check_side_tables();
  void check_feeders();
  void check_encryption();
  void check_collection(const StatusView& collection);
  void check_audit(const StatusView& audit);
  void check_workers();
  void check_consumer(const StatusView& consumer);
  void check_job(const StatusView& job);
  void check_alert(const StatusView& alert);
  void add(Verdict severity, std::string_view code, std::string detail);

  Observation seen_;  ///< without its members
  std::vector<Entry> entries_;
  std::vector<HealthProblem> problems_;
};

}  // namespace freshet::searchdb
