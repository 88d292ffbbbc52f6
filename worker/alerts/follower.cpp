#include "worker/alerts/follower.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "common/schema/side_table.h"
#include "searchdb/base.h"
#include "searchdb/generations.h"
#include "searchdb/log_cursor.h"

namespace freshet::alerts {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLogPollInterval = 20ms;
constexpr Duration kGenerationPollInterval = 200ms;
constexpr Duration kSaveInterval = 1s;
constexpr std::size_t kMostFindings = 2000;

prometheus::Counter& alert_counter(const worker::Context& context, const AlertConfig& alert, const std::string& name,
                                   const std::string& help) {
  return context.metrics.counter("freshet_alert_" + name + "_total", help, {{"name", alert.name}});
}

bool reaches_past(const std::vector<Sequence>& these, const std::vector<Sequence>& those) {
  return !std::ranges::equal(these, those, std::less_equal());
}

}  // namespace

Follower::Follower(const AlertConfig& alert, const worker::Context& context, AlertStore& store, pg::Connection& search)
    : alert_(alert),
      context_(context),
      store_(store),
      search_(search),
      raised_(alert_counter(context, alert, "events", "Events that this worker has raised for saved searches.")),
      held_back_(alert_counter(context, alert, "held_back", "Matches that passed max_per_hour, and raised none.")),
      candidates_(alert_counter(context, alert, "candidates", "Saved searches that were looked at for a change.")) {}

void Follower::run(const AlertStore::Acquired& acquired) {
  position_ = acquired.position;
  const std::optional<searchdb::LogState> kept =
      position_.generation ? searchdb::read_log_state(search_, *position_.generation) : std::nullopt;
  if (!kept || (kept->retired && acquired.is_overdue) || !load(position_)) {
    begin_generation(std::max(position_.floor, position_.poll), nullptr, {});
    if (acquired.position.generation || acquired.is_overdue) {
      report_.gap = fmt::format(
          "the alert {} may have missed matches before {}: it was behind by more than max_delay, or a database was "
          "restored or replaced",
          alert_.name, format_time(wall_now()));
      log::warn("{}", report_.gap);
    }
  }
  save();
  do {
    const std::optional<searchdb::LogState> log = searchdb::read_log_state(search_, *position_.generation);
    if (!log || is_out_of_date(*log)) return;
    if (log->retired) {
      leave_generation(*log);
    } else if (!follow(*log)) {
      return;
    }
    findings_.size() > 0 ? save() : heartbeat();
  } while (sleep_for(context_.stop, kLogPollInterval));
}

/// Makes a new matcher of the log up to `from.next` or, if that is empty, up to the first update above `from.floor`,
/// and returns where that is. Empty if the log no longer tells how things stood there.
std::optional<AlertPosition> Follower::load(AlertPosition from) {
  const GenerationId generation = *from.generation;
  pg::Transaction snapshot(
      search_,
      "begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = '1min'");
  const std::optional<searchdb::LogState> log = searchdb::read_log_state(search_, generation);
  std::optional<Schema> schema = searchdb::read_schema(search_, generation);
  const bool seeks = from.next.empty();
  if (!log || !Matcher::fits(alert_, *schema) || (!seeks && reaches_past(log->folded, from.next))) return std::nullopt;
  report_.waits_for = "its documents and searches to load";
  matcher_.reset();
  matcher_ = std::make_unique<Matcher>(alert_, *schema, log->ends.size(), load_synonyms(generation, *schema, *log));
  revision_ = log->revision;
  candidates_counted_ = 0;

  // A search DB that was restored may end before the position. Its generation gets no further updates.
  std::vector<Sequence> to = log->ends;
  for (std::size_t column = 0; column < from.next.size(); ++column)
    to[column] = std::min(to[column], from.next[column]);
  read_base(generation, to.size(),
            [&](const Update& update, Column column) { matcher_->load_document(update, column); });
  if (seeks) from.next = log->folded;
  for (searchdb::LogCursor cursor(search_, generation, log->folded, to); cursor.next(); heartbeat()) {
    if (seeks && origin_of(cursor.update()).poll > from.floor) break;
    matcher_->load_document(decode(cursor.update()), cursor.column());
    if (seeks) from.next[raw(cursor.column())] = cursor.sequence() + 1;
  }
  matcher_->sample_documents();

  Findings loaded;
  const auto load_search = [&](const Update& update, Origin origin) {
    matcher_->change_search(update, origin, loaded);
    loaded.gone_searches.clear();
    matcher_->settle();
  };
  read_base(generation, to.size(), [&](const Update& update, Column) { load_search(update, {}); });
  for (searchdb::LogCursor cursor(search_, generation, log->folded, seeks ? from.next : to); cursor.next();
       heartbeat()) {
    load_search(decode(cursor.update()), origin_of(cursor.update()));
  }
  snapshot.commit();

  report_.is_reloaded = true;
  report_.searches = matcher_->searches();
  report_.waits_for.clear();
  for (auto& problem : loaded.problems) {
    findings_.problems.insert(std::move(problem));
    heartbeat();
  }
  log::info("alert {}: loaded {} saved searches", alert_.name, matcher_->searches());
  return from;
}

/// The latest, since the searches are indexed by them. Every column has them all.
std::shared_ptr<const parse::SideRows> Follower::load_synonyms(GenerationId generation, const Schema& schema,
                                                               const searchdb::LogState& log) {
  synonyms_index_ = schema.find_collection(side_table_name(kSynonymsKind, alert_.collection));
  synonyms_next_ = log.ends.front();
  if (!synonyms_index_) return nullptr;
  parse::SideTables tables(schema);
  const auto take = [&](const Update& update, Column) {
    if (update.collection == *synonyms_index_) tables.change(update);
  };
  read_base(generation, 1, take);
  for (searchdb::LogCursor cursor(search_, generation, std::span(log.folded).first(1), log.ends); cursor.next();
       heartbeat()) {
    take(decode(cursor.update()), {});
  }
  return tables.rows();
}

void Follower::read_base(GenerationId generation, std::size_t columns,
                         const std::function<void(const Update&, Column)>& visit) {
  for (std::uint32_t column = 0; column < columns; ++column) {
    std::string after;
    for (std::vector<searchdb::Chunk> chunks;
         !(chunks = searchdb::read_chunks(search_, {generation, Column{column}}, after, 1)).empty(); heartbeat()) {
      const UpdateList& documents = chunks.front().documents;
      for (std::size_t i = 0; i < documents.size(); ++i) visit(decode(documents[i]), Column{column});
      after = chunks.front().last_key;
    }
  }
}

const Update& Follower::decode(std::string_view bytes) {
  codec_.decode(bytes, update_);
  return update_;
}

GenerationId Follower::await_generation() {
  for (;; sleep_for(context_.stop, kGenerationPollInterval)) {
    const std::vector<searchdb::StoredGeneration> live = searchdb::live_generations(search_);
    const auto fits = [&](const auto& stored) { return Matcher::fits(alert_, stored.generation.schema); };
    if (!live.empty() && fits(live.front()) && live.front().scanned) return live.front().generation.id;
    report_.waits_for = std::ranges::any_of(live, fits) ? "the first scan" : "`freshetctl apply`";
    heartbeat();
  }
}

/// The position stays in the last generation until all is done, since doing it again raises nothing twice.
void Follower::begin_generation(std::uint64_t floor, const std::unique_ptr<Matcher>& earlier, WallTime now) {
  std::optional<AlertPosition> start = load({await_generation(), {}, floor, floor});
  if (!start) throw std::runtime_error("the generation that it was to read has gone");
  tidy_after_ = WallTime();
  if (earlier) {
    matcher_->match_differences(*earlier, {floor + 1, Origin::kUnknownXid}, now, findings_, [this] { heartbeat(); });
  }
  position_ = std::move(*start);
}

void Follower::forget_what_is_gone() {
  store_.for_each_remembered(AlertStore::Side::search, [&](const std::string& id) {
    if (!matcher_->has_search(id)) findings_.gone_searches.push_back({id, position_.poll});
    heartbeat();
  });
  store_.for_each_remembered(AlertStore::Side::document, [&](const std::string& id) {
    if (!matcher_->has_document(id)) findings_.gone_documents.push_back(id);
    heartbeat();
  });
}

/// The config's synonyms, for one, change within a generation.
bool Follower::is_out_of_date(const searchdb::LogState& log) {
  if (std::exchange(revision_, log.revision) == log.revision) return false;
  const std::optional<Schema> schema = searchdb::read_schema(search_, *position_.generation);
  const CollectionIndex index = matcher_->documents_index();
  return !schema || schema->collections[index] != matcher_->schema().collections[index];
}

bool Follower::follow(const searchdb::LogState& log) {
  if (!log.watermark) return true;
  const auto describe = [&](const Stall& stall) {
    return fmt::format("{}: {}", matcher_->schema().collections[stall.collection].name, stall.reason);
  };
  // No change can be judged before all searches and synonyms are known that were saved earlier.
  for (const Stall& stall : log.watermark->stalls) {
    if (stall.collection != matcher_->searches_index() && stall.collection != synonyms_index_) continue;
    report_.waits_for = describe(stall);
    return true;
  }
  if (!advance(log.vouched, log.watermark->as_of)) return false;
  const Stall* stall = log.watermark->stall_of(matcher_->documents_index());
  report_.is_caught_up = true;
  report_.waits_for = stall != nullptr ? describe(*stall) : "";
  if (stall == nullptr || stall->as_of != WallTime())
    report_.as_of = stall != nullptr ? stall->as_of : log.watermark->as_of;
  // Until a feeder has spoken again, a new generation may lack what the last one ended with.
  if (tidy_after_ == WallTime()) tidy_after_ = log.watermark->as_of;
  if (tidy_after_ && *tidy_after_ != log.watermark->as_of && stall == nullptr) {
    forget_what_is_gone();
    tidy_after_.reset();
  }
  return true;
}

/// While both were fed, they got the same changes with the same origins, so the next goes on where this one ends. If
/// this one has missed changes, the next has them from its first scan, and only a comparison finds them.
void Follower::leave_generation(const searchdb::LogState& log) {
  const WallTime now = log.watermark ? log.watermark->as_of : wall_now();
  synonyms_index_.reset();  // what is left is judged by those that it has
  advance(log.ends, now);
  save();
  const bool is_incomplete = !log.watermark || log.watermark->stall_of(matcher_->documents_index()) != nullptr;
  const std::unique_ptr<Matcher> earlier = is_incomplete ? std::move(matcher_) : nullptr;
  // The log may end within its last poll, whose pairs are remembered.
  const std::uint64_t done = is_incomplete || position_.poll == 0 ? position_.poll : position_.poll - 1;
  begin_generation(std::max(position_.floor, done), earlier, now);
  save();
}

bool Follower::advance(const std::vector<Sequence>& to, WallTime now) {
  const GenerationId generation = *position_.generation;
  for (searchdb::LogCursor cursor(search_, generation, position_.next, to); cursor.next(); heartbeat()) {
    const Update& update = decode(cursor.update());
    if (update.collection == synonyms_index_ && cursor.column() == Column{} && cursor.sequence() >= synonyms_next_)
      return false;
    matcher_->change_search(update, origin_of(cursor.update()), findings_);
  }
  for (searchdb::LogCursor cursor(search_, generation, position_.next, to); cursor.next(); heartbeat()) {
    const Update& update = decode(cursor.update());
    const Origin origin = origin_of(cursor.update());
    // An erase without an origin only takes a document out of a column that it has moved from.
    if (update.collection == matcher_->documents_index() && origin != Origin()) {
      const bool is_erased = update.kind == Update::Kind::erase;
      if (is_erased && findings_.matched_documents.contains(matcher_->document_id(update.key))) save();
      matcher_->change_document(update, cursor.column(), origin.poll > position_.floor ? origin : Origin(), now,
                                findings_);
    }
    position_.next[raw(cursor.column())] = cursor.sequence() + 1;
    position_.poll = std::max(position_.poll, origin.poll);
  }
  matcher_->settle();
  report_.searches = matcher_->searches();
  return true;
}

void Follower::heartbeat() {
  if (context_.stop.stop_requested()) throw std::runtime_error("stopped");
  if (findings_.size() >= kMostFindings || Clock::now() - saved_at_ >= kSaveInterval) save();
}

void Follower::save() {
  const AlertStore::Saved saved = store_.save(position_, report_, findings_);
  findings_ = {};
  report_ = {.waits_for = std::move(report_.waits_for)};
  saved_at_ = Clock::now();
  raised_.Increment(static_cast<double>(saved.raised));
  held_back_.Increment(static_cast<double>(saved.held_back));
  if (!matcher_) return;
  const std::uint64_t candidates = matcher_->candidates();
  candidates_.Increment(static_cast<double>(candidates - std::exchange(candidates_counted_, candidates)));
}

}  // namespace freshet::alerts
