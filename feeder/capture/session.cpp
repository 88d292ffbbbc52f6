#include "feeder/capture/session.h"

#include <poll.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "common/runtime/log.h"
#include "feeder/capture/end_predecessors.sql.h"
#include "feeder/capture/session_settings.sql.h"
#include "searchdb/settings.h"

namespace freshet::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration kIdleWatermarkInterval = 50ms;
constexpr Duration kPurgeInterval = 200ms;
constexpr Duration kReviewInterval = 250ms;
/// A plan that was made while a table was small must not outlast its growth, which the next ANALYZE may be slow to see.
constexpr Duration kReplanInterval = 2s;
constexpr Duration kLongestBackgroundRead = 15min;

/// How long to wait after a poll that found nothing. Where polls are slow, the host is busy or the primary is far
/// away, and more of them would only add to the load.
Duration idle_pause(Duration idle_for, Duration poll_took, Duration longest) {
  if (idle_for < 500ms) return std::max<Duration>(1ms, std::min(5 * poll_took, longest));
  return idle_for < 10s ? 5ms : 20ms;
}

/// How long to gather after a poll that found something. A lone writer may be waiting to read its write, and gains
/// nothing by company; a crowd is served for less CPU in fewer rounds.
Duration busy_pause(std::size_t notes, Duration longest) {
  return std::min<Duration>(longest, static_cast<std::int64_t>(notes) * 1ms);
}

/// Equal for two sessions of one server whose commits are equally durable.
std::string wal_identity(pg::Connection& connection) {
  const pg::Result server = connection.exec(
      "select inet_server_addr(), extract(epoch from pg_postmaster_start_time()), "
      "current_setting('synchronous_commit')");
  return fmt::format("{} {} {}", server[0].view(0), server[0].view(1), server[0].view(2));
}

void add_generation_from(pg::Connection& search, const Pairing& pairing) {
  Definition definition = decode_definition(pairing.definition);
  searchdb::add_generation(search, {searchdb::new_generation_id(), definition.columns, std::move(definition.schema)},
                           pairing.definition);
}

pg::Connection connect_in_background(const FeederOptions& options, BackgroundReaders::Server server,
                                     const std::stop_token& stop) {
  const std::string& url = server == BackgroundReaders::Server::replica ? options.scan_url : options.primary_url;
  pg::Connection connection = connect_for_reading(url, {"freshet-feeder background", stop, kLongestBackgroundRead});
  connection.script(embedded::feeder_capture_session_settings_sql);
  return connection;
}

pg::Connection& after_predecessors(Connections& connections) {
  connections.polling.exec(embedded::feeder_capture_end_predecessors_sql);
  connections.reading.script(embedded::feeder_capture_session_settings_sql);
  return connections.polling;
}

}  // namespace

Session::Session(Connections& connections, const Pairing& pairing, searchdb::Lease& lease,
                 publish::Publisher& publisher, Metrics& metrics, const FeederOptions& options)
    : connections_(connections),
      lease_(lease),
      publisher_(publisher),
      poll_interval_(options.poll_interval),
      cache_budget_{options.cache_bytes},
      state_store_(after_predecessors(connections), pairing.cluster,
                   wal_identity(connections.reading) == wal_identity(connections.search)),
      outbox_(connections.polling),
      syncs_(connections.search),
      readers_(std::bind_front(connect_in_background, std::cref(options))),
      context_{connections.reading,
               connections.polling,
               connections.search,
               state_store_,
               cache_budget_,
               metrics,
               vouched_,
               outbox_,
               writers_,
               readers_,
               !options.scan_url.empty()},
      notes_(metrics.counter("freshet_feeder_outbox_rows_total", "Outbox rows read")),
      latency_(
          metrics.latency("freshet_feeder_capture_seconds", "From a poll that found changes to their publication")) {
  follow(searchdb::live_generations(connections_.search));
  heal(pairing);
  vouched_.appends = state_store_.progress();
}

Session::~Session() {
  publisher_.clear();
}

void Session::heal(const Pairing& pairing) {
  if (generations_.empty() || generations_.back().is_orphaned()) {
    log::warn("the search DB was wiped, or one of the databases restored: building a new generation");
    add_generation_from(connections_.search, pairing);
  }
  for (const GenerationFeed& generation : generations_) {
    if (generation.is_orphaned()) state_store_.leave_behind(generation.progress());
  }
}

void Session::step() {
  const TimePoint start = Clock::now();
  if (lease_.lost()) throw searchdb::Deposed();
  if (start >= review_due_) review_generations();
  const std::size_t notes = is_behind() ? 0 : poll();
  const Duration poll_took = Clock::now() - start;
  const bool noted = notes > 0;
  inspect_due();
  const bool worked = work_in_background();
  const bool advance = worked || is_behind();
  if (advance || noted || is_purging_ || owes_watermark_ || !vouched_at_ ||
      start - *vouched_at_ >= kIdleWatermarkInterval) {
    read_back(advance);
    append(advance);
  }
  if (noted) {
    busy_at_ = start;
    latency_.Observe(std::chrono::duration<double>(Clock::now() - start).count());
  }
  if (worked || is_behind() || !outbox_.caught_up() || is_purging_) return;
  const Duration wanted =
      noted ? busy_pause(notes, poll_interval_) : idle_pause(start - busy_at_, poll_took, poll_interval_);
  pause(notes > 1 ? start + wanted : start, start + wanted);
}

/// The end of a background read ends it at any time, and a sync after `at_least`.
void Session::pause(TimePoint at_least, TimePoint at_most) {
  for (TimePoint now = Clock::now(); now < at_most; now = Clock::now()) {
    const bool listens = now >= at_least;
    if (listens && syncs_.receive()) return;
    const timespec rest{0, std::chrono::nanoseconds((listens ? at_most : at_least) - now).count()};
    std::array<pollfd, 2> watched{{{readers_.descriptor(), POLLIN, 0}, {connections_.search.socket(), POLLIN, 0}}};
    ppoll(watched.data(), listens ? 2 : 1, &rest, nullptr);
    if (watched[0].revents != 0) return;
  }
}

/// Returns whether an append is due for its sake.
bool Session::work_in_background() {
  readers_.tidy();
  bool worked = false;
  for (CollectionFeed* collection : collections_) worked |= collection->collect();
  // Not before the first poll is through: a first scan makes all that the outbox holds until then unnecessary.
  if (outbox_.position().poll == 0) return worked;
  for (std::size_t asked = 0; asked < collections_.size() && readers_.has_room(); ++asked) {
    CollectionFeed& collection = *collections_[background_turn_++ % collections_.size()];
    worked |= collection.take_turn() == CollectionFeed::Turn::wants_append;
  }
  return worked;
}

/// Returns how many outbox rows it read.
std::size_t Session::poll() {
  std::vector<Sync> syncs;
  if (outbox_.caught_up()) {
    polled_at_ = Clock::now();
    owes_watermark_ |= syncs_.receive();
    syncs = syncs_.take();
  }
  const std::vector<OutboxEntry> notes = outbox_.poll(std::move(syncs));
  for (CollectionFeed* collection : collections_) {
    for (const OutboxEntry& note : notes) collection->note(note);
  }
  for (const OutboxEntry& note : notes) writers_.add(note.xid);
  notes_.Increment(static_cast<double>(notes.size()));
  return notes.size();
}

bool Session::is_behind() const {
  return std::ranges::any_of(collections_, &CollectionFeed::is_behind);
}

void Session::inspect_due() {
  bool inspected = false;
  for (CollectionFeed* collection : collections_) inspected |= collection->inspect_if_due();
  if (!inspected) return;
  std::set<std::string> relations;
  std::set<derive::Oid> functions;
  for (const CollectionFeed* collection : collections_) {
    relations.insert(collection->relations().begin(), collection->relations().end());
    functions.insert(collection->functions().begin(), collection->functions().end());
  }
  ddl_detector_.cover(connections_.reading, relations, functions);
}

/// One round trip reads every collection's changed documents, checks the catalogue, and makes what was read durable.
void Session::read_back(bool advance) {
  std::vector<CollectionFeed*> readers;
  std::vector<pg::Query> queries;
  for (CollectionFeed* collection : collections_) {
    if (std::optional<pg::Query> query = collection->next_read()) {
      readers.push_back(collection);
      queries.push_back(time_limit(collection->read_limit()));
      queries.push_back(std::move(*query));
    }
  }
  if (!readers.empty()) queries.push_back(time_limit({}));
  queries.push_back(ddl_detector_.query());
  queries.push_back(state_store_.begin_query(advance));
  std::vector<pg::Result> results;
  const TimePoint start = Clock::now();
  try {
    results = connections_.reading.pipeline(queries);
  } catch (const pg::Error& error) {
    if (error.connection_lost()) throw;
    const auto* failed = dynamic_cast<const pg::PipelineError*>(&error);
    for (std::size_t i = 0; i < readers.size(); ++i) {
      const bool was_slow = failed != nullptr && failed->statement == 2 * i + 1 && is_timeout(error);
      was_slow ? readers[i]->give_way() : readers[i]->read_alone();
    }
    readers.clear();
    results = connections_.reading.pipeline(std::span(queries).last(2));
  }
  const Duration took = Clock::now() - start;
  for (std::size_t i = 0; i < readers.size(); ++i) readers[i]->accept(results[2 * i + 1], took);
  state_store_.began(results.back(), advance);
  if (ddl_detector_.has_changed(results[results.size() - 2])) {
    for (CollectionFeed* collection : collections_) collection->doubt_catalogue();
    inspect_due();
  }
}

void Session::append(bool advance) {
  const bool complete = outbox_.caught_up() && !is_behind();
  for (GenerationFeed& generation : generations_) {
    publisher_.publish(generation.append(complete ? &outbox_.position() : nullptr, advance));
  }
  for (GenerationFeed& generation : generations_) generation.save();
  if (!complete) return;
  vouched_ = outbox_.position();
  vouched_.appends = state_store_.progress();
  vouched_at_ = polled_at_;
  owes_watermark_ = false;
  if (outbox_.has_rows_to_purge() && Clock::now() >= purge_due_) purge();
}

void Session::purge() {
  const Position* done = &vouched_;
  for (const CollectionFeed* collection : collections_) {
    const Position* need = collection->oldest_need();
    if (need != nullptr && need->poll < done->poll) done = need;
  }
  state_store_.confirm();
  is_purging_ = !outbox_.purge(*done);
  if (!is_purging_) purge_due_ = Clock::now() + kPurgeInterval;
}

void Session::review_generations() {
  const TimePoint now = Clock::now();
  review_due_ = now + kReviewInterval;
  if (now >= replan_due_) {
    connections_.reading.script("discard plans");
    replan_due_ = now + kReplanInterval;
  }
  const std::vector<searchdb::StoredGeneration> live = searchdb::live_generations(connections_.search);
  follow(live);
  if (live.empty() || live.back().state != searchdb::GenerationState::building || !live.back().scanned) return;
  const GenerationId id = live.back().generation.id;
  const auto feed = std::ranges::find(generations_, id, &GenerationFeed::id);
  if (feed->is_orphaned() || searchdb::promotion_obstacle(connections_.search, id)) return;
  if (searchdb::promote(connections_.search, id)) log::info("generation {} is now current", raw(id));
}

void Session::follow(const std::vector<searchdb::StoredGeneration>& live) {
  const std::size_t retired = generations_.remove_if([&](GenerationFeed& feed) {
    const auto is_it = [&](const searchdb::StoredGeneration& stored) { return stored.generation.id == feed.id(); };
    if (std::ranges::any_of(live, is_it)) return false;
    for (CollectionFeed& collection : feed.collections()) collection.retire();
    if (Clock::now() - retired_at_.try_emplace(feed.id(), Clock::now()).first->second < kRetirementGrace) return false;
    retired_at_.erase(feed.id());
    publisher_.retire(feed.id());
    return true;
  });
  const std::size_t kept = generations_.size();
  for (const searchdb::StoredGeneration& stored : live) {
    if (std::ranges::find(generations_, stored.generation.id, &GenerationFeed::id) != generations_.end()) continue;
    generations_.emplace_back(context_, lease_, stored);
    if (&stored != &live.front() && searchdb::read_settings(connections_.search).copying == stored.generation.id) {
      generations_.back().copy_from(*std::ranges::find(generations_, live.front().generation.id, &GenerationFeed::id));
    }
    log::info("feeding generation {}", raw(stored.generation.id));
  }
  if (retired == 0 && generations_.size() == kept) return;
  collections_.clear();
  std::vector<GenerationId> ids;
  for (GenerationFeed& generation : generations_) {
    ids.push_back(generation.id());
    for (CollectionFeed& collection : generation.collections()) collections_.push_back(&collection);
  }
  state_store_.keep_only(ids);
}

SessionStatus Session::status() const {
  SessionStatus status{lease_.epoch()};
  if (vouched_at_) status.lag = Clock::now() - *vouched_at_;
  for (const CollectionFeed* collection : collections_) status.collections.push_back(collection->status());
  return status;
}

}  // namespace freshet::capture
