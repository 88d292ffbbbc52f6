#pragma once

#include <functional>
#include <memory>

#include "common/runtime/metrics.h"
#include "searchdb/log_state.h"
#include "worker/alerts/alert_store.h"
#include "worker/alerts/matcher.h"
#include "worker/runtime/context.h"

namespace freshet::alerts {

/// A worker's turn at an alert: it loads the log up to the saved position, and follows it from there, from one
/// generation into the next. Events are saved with the position after them, so any exception may end it, and the next
/// one raises none twice. The arguments of its constructor must outlive it. Not thread-safe.
class Follower {
 public:
  Follower(const AlertConfig& alert, const worker::Context& context, AlertStore& store, pg::Connection& search);

  /// Returns on a stop, or if what it has loaded is out of date.
  void run(const AlertStore::Acquired& acquired);

 private:
  std::optional<AlertPosition> load(AlertPosition from);
  std::shared_ptr<const parse::SideRows> load_synonyms(GenerationId generation, const Schema& schema,
                                                       const searchdb::LogState& log);
  void read_base(GenerationId generation, std::size_t columns, const std::function<void(const Update&, Column)>& visit);
  /// Valid until the next call.
  const Update& decode(std::string_view bytes);
  GenerationId await_generation();
  void begin_generation(std::uint64_t floor, const std::unique_ptr<Matcher>& earlier, WallTime now);
  void forget_what_is_gone();

  bool is_out_of_date(const searchdb::LogState& log);
  // These two return false, having changed no document, if the synonyms have changed.
  bool follow(const searchdb::LogState& log);
  bool advance(const std::vector<Sequence>& to, WallTime now);
  void leave_generation(const searchdb::LogState& log);

  /// Saves if the findings are many, or the lease is due. Throws on a stop.
  void heartbeat();
  void save();

  const AlertConfig& alert_;
  const worker::Context& context_;
  AlertStore& store_;
  pg::Connection& search_;
  prometheus::Counter& raised_;
  prometheus::Counter& held_back_;
  prometheus::Counter& candidates_;

  std::unique_ptr<Matcher> matcher_;
  std::int64_t revision_ = 0;
  std::optional<CollectionIndex> synonyms_index_;
  Sequence synonyms_next_{};  ///< the matcher has them up to here in the first column
  std::uint64_t candidates_counted_ = 0;
  /// Set while pairs of the last generation may be left over: the time of the first watermark, once there is one.
  std::optional<WallTime> tidy_after_;
  UpdateCodec codec_;
  Update update_;
  AlertPosition position_;  ///< `findings_` has all that is unsaved before it
  AlertReport report_;
  Findings findings_;
  TimePoint saved_at_ = Clock::now();
};

}  // namespace freshet::alerts
