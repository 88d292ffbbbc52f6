#include "feeder/capture/feeder.h"

#include <utility>

#include "common/pg/encryption.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "feeder/capture/audit/auditor.h"
#include "feeder/capture/session.h"
#include "feeder/capture/slow_calls.h"
#include "feeder/capture/state/alert_holds.h"
#include "feeder/capture/status_reporter.h"
#include "searchdb/compactor.h"
#include "searchdb/migrations.h"

namespace freshet::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration kReconnectPause = 200ms;
constexpr Duration kReportInterval = 250ms;
constexpr Duration kSecretInterval = 1s;

/// The search DB's identity, once both databases agree that they belong together. Makes a wiped search DB anew.
searchdb::Identity pair_up(Connections& connections) {
  const std::optional<Pairing> pairing = read_pairing(connections.polling);
  if (!pairing) throw std::runtime_error("the primary is not set up for this release; run `freshetctl init`");
  std::optional<searchdb::Identity> identity = searchdb::read_identity(connections.search);
  Pairing ours{identity ? identity->id : 0, address_of(connections.search), pairing->definition};
  if (!pairing->admits(ours)) throw UsageError(pairing->refusal(ours));
  if (!identity && searchdb::installed_version(connections.search) == 0) {
    searchdb::migrate(connections.search);
    identity = searchdb::read_identity(connections.search);
  }
  if (!identity) throw std::runtime_error("the search DB is not set up for this release; run `freshetctl init`");
  ours.cluster = identity->id;
  if (ours.cluster != pairing->cluster) write_pairing(connections.polling, ours);
  return *identity;
}

class Feeder {
 public:
  Feeder(const FeederOptions& options, Metrics& metrics, std::stop_token stop)
      : options_(options),
        metrics_(metrics),
        stop_(std::move(stop)),
        auditor_({options.primary_url, options.searchdb_url, options.audit_rate, options.cluster.encrypt}, metrics),
        reporter_(options.searchdb_url, options.address, metrics, [this] { return auditor_.status(); }),
        slow_calls_(reporter_, options.call_timeout, stop_) {}

  void run() {
    do {
      try {
        connect_and_serve();
      } catch (const UsageError&) {
        throw;
      } catch (const std::runtime_error& error) {
        if (stop_.stop_requested()) return;
        const std::string cause = slow_calls_.cause_of_timeout();
        const std::string problem = cause.empty() ? error.what() : fmt::format("{}: {}", error.what(), cause);
        if (std::exchange(problem_, problem) != problem) log::warn("waiting: {}", problem);
        reporter_.waiting(problem_);
      }
      auditor_.set_active(false);
    } while (sleep_for(stop_, kReconnectPause));
  }

 private:
  void connect_and_serve() {
    const pg::ConnectOptions connect = slow_calls_.options_for("the primary", options_.primary_url);
    Connections connections{
        connect_for_polling(options_.primary_url, connect), connect_for_reading(options_.primary_url, connect),
        pg::Connection(options_.searchdb_url, slow_calls_.options_for("the search DB", options_.searchdb_url))};
    connections.search.require_direct("freshet-feeder");
    const searchdb::Identity identity = pair_up(connections);
    if (identity != identity_) {
      if (options_.cluster.encrypt) {
        pg::warn_if_unencrypted(connections.reading, "the primary");
        pg::warn_if_unencrypted(connections.search, "the search DB");
      }
      publisher_.emplace(options_.cluster, identity.secret, metrics_);
      identity_ = identity;
    }
    if (const std::unique_ptr<searchdb::Lease> lease = stand_by(connections.search)) feed(connections, *lease);
  }

  /// Null after a stop.
  std::unique_ptr<searchdb::Lease> stand_by(pg::Connection& search) {
    const searchdb::LeaseRequest request{options_.searchdb_url, reporter_.id(), publisher_->address(),
                                         options_.cluster.lease};
    std::unique_ptr<searchdb::Lease> lease = searchdb::Lease::try_acquire(search, request);
    if (lease) return lease;
    log::info("standing by: another feeder holds the lease");
    problem_.clear();
    while (!lease) {
      reporter_.standing_by();
      if (!sleep_for(stop_, searchdb::kStandbyInterval)) break;
      lease = searchdb::Lease::try_acquire(search, request);
    }
    return lease;
  }

  void feed(Connections& connections, searchdb::Lease& lease) {
    // Read again: a reindex may have changed it while this feeder stood by.
    const std::optional<Pairing> pairing = read_pairing(connections.polling);
    if (!pairing || pairing->cluster != identity_.id) throw std::runtime_error("the primary has changed its search DB");
    Session session(connections, *pairing, lease, *publisher_, metrics_, options_);
    const searchdb::Compactor compactor(options_.searchdb_url, metrics_, alert_holds(options_.primary_url));
    auditor_.set_active(true);
    log::info("feeding, in epoch {}", raw(lease.epoch()));
    for (TimePoint report_due; !stop_.stop_requested();) {
      follow_secret(connections.search);
      session.step();
      if (Clock::now() >= report_due) {
        problem_.clear();
        reporter_.feeding(session.status(), publisher_->status());
        report_due = Clock::now() + kReportInterval;
      }
    }
  }

  void follow_secret(pg::Connection& search) {
    if (Clock::now() < secret_due_) return;
    secret_due_ = Clock::now() + kSecretInterval;
    const std::optional<searchdb::Identity> identity = searchdb::read_identity(search);
    if (identity && identity->id == identity_.id && identity != identity_) {
      identity_ = *identity;
      publisher_->rekey(identity_.secret);
    }
  }

  const FeederOptions& options_;
  Metrics& metrics_;
  std::stop_token stop_;
  audit::Auditor auditor_;
  StatusReporter reporter_;
  SlowCalls slow_calls_;
  searchdb::Identity identity_;
  TimePoint secret_due_{};
  std::optional<publish::Publisher> publisher_;
  std::string problem_;  ///< the last that was logged
};

}  // namespace

void run_feeder(const FeederOptions& options, Metrics& metrics, const std::stop_token& stop) {
  Feeder(options, metrics, stop).run();
}

}  // namespace freshet::capture
