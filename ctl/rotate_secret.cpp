#include "ctl/rotate_secret.h"

#include <fmt/format.h>

#include <thread>

#include "common/json/json_value.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/runtime/secrets.h"
#include "ctl/rotate_secret.sql.h"
#include "searchdb/membership.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRotationPoll = 100ms;
/// For what is on its way under the secret before, and for a process that has read that but not announced itself yet.
constexpr Duration kRotationPause = 1s;

/// Each step leaves processes that have followed it able to talk with those that have yet to.
class Rotation {
 public:
  Rotation(const Config& config, Duration patience)
      : search_(config.searchdb_url(), {"freshetctl"}), patience_(patience) {
    if (!searchdb::read_identity(search_)) throw UsageError("the search DB is not set up; run `freshetctl init`");
    take(search_.exec("select secret, sha256(secret) from freshet_search.cluster", {}, pg::Format::binary));
  }

  void run() {
    await_members();
    if (split_secret(secret_).size() > 1) {
      log::info("ending a rotation that was interrupted");
      step("drop");
    }
    if (secret_.size() != kSecretBytes) {
      throw UsageError(fmt::format("the secret has {} bytes, and only one of {} can be rotated while the cluster runs",
                                   secret_.size(), kSecretBytes));
    }
    step("add");
    log::info("every process accepts the new secret");
    step("swap");
    log::info("every process sends with it");
    step("drop");
  }

 private:
  void take(const pg::Result& rows) {
    if (rows.empty()) throw std::runtime_error("another command has changed the secret meanwhile");
    secret_ = rows[0].text(0);
    hash_ = rows[0].text(1);
  }

  void step(std::string_view name) {
    std::this_thread::sleep_for(split_secret(secret_).size() > 1 ? kRotationPause : Duration{});
    await_members();
    take(search_.exec(embedded::ctl_rotate_secret_sql, {name, pg::Param::binary(hash_)}, pg::Format::binary));
    await_members();
  }

  void await_members() {
    for (const TimePoint deadline = Clock::now() + patience_;; std::this_thread::sleep_for(kRotationPoll)) {
      const std::vector<std::string> late = behind();
      if (late.empty()) return;
      if (Clock::now() >= deadline) {
        throw std::runtime_error(
            fmt::format("{} did not take the secret up in time. Searches go on; run the command again to finish.",
                        fmt::join(late, ", ")));
      }
    }
  }

  std::vector<std::string> behind() {
    std::vector<std::string> names;
    for (const searchdb::Member& member : searchdb::list_members(search_)) {
      if (member.role == searchdb::Role::worker || !member.alive()) continue;
      const std::string name = fmt::format("{} {}", searchdb::name_of(member.role), member.id);
      const JsonValue status = parse_json(member.status);
      const JsonValue* id = status.find("secret_id");
      if (id == nullptr) throw UsageError(name + " is of a release that cannot follow a rotation; upgrade it first");
      // A feeder that does not feed has none, and reads it when it begins.
      if (!id->is_null() && id->text != std::to_string(secret_id(secret_))) names.push_back(name);
    }
    return names;
  }

  pg::Connection search_;
  Duration patience_;
  std::string secret_;
  std::string hash_;
};

}  // namespace

int rotate_secret(const Config& config, std::int64_t timeout_s) {
  if (timeout_s < 0 || timeout_s > 86'400) throw UsageError("--timeout must be from 0 to 86400");
  Rotation(config, std::chrono::seconds(timeout_s)).run();
  fmt::print("The cluster has a new secret, and no live process accepts the old one.\n");
  return 0;
}

}  // namespace freshet::ctl
