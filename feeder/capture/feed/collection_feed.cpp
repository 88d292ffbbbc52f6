#include "feeder/capture/feed/collection_feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/config/alert_config.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/schema/side_table.h"
#include "feeder/capture/outbox/mend.h"
#include "feeder/capture/source/key_escape.h"

namespace freshet::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration kInspectionRetry = 500ms;
/// A migration that replaces a table gets so long to finish.
constexpr Duration kMendDelay = 1s;
constexpr Duration kLongRead = 2s;
constexpr Duration kLeastReadLimit = 80ms;
/// How long an unreadable collection may keep the outbox from being emptied.
constexpr Duration kLongestDeferral = 60s;
/// An `affects` that gives more goes on in the background, page by page.
constexpr std::size_t kMostUrgentAffected = 2000;
/// So do all that are left in a round after this time, or with so many keys waiting.
constexpr Duration kUrgentExpansionTime = 100ms;
constexpr std::size_t kMostUrgentKeys = 20'000;
constexpr std::size_t kMostScanCauses = 1000;
constexpr std::size_t kMostOvertaken = 1'000'000;

}  // namespace

CollectionFeed::CollectionFeed(const FeedContext& context, const Generation& generation, CollectionIndex index,
                               const CollectionSource& source, UpdateSink& sink, bool log_is_empty)
    : context_(context),
      generation_(generation.id),
      index_(index),
      collection_(generation.schema.collections[index]),
      defined_(source),
      config_(source),
      repair_watch_(repair_watch_id(collection_.name)),
      sink_(sink),
      saved_(context.state_store.load(generation_, collection_.name)),
      fingerprint_(saved_ ? saved_->fingerprint : std::nullopt),
      scan_(generation, index, saved_ ? saved_->scan : ScanState{.sweep = !log_is_empty}),
      scan_will_cover_all_(log_is_empty),
      progress_logged_(Clock::now()),
      set_aside_(context.polling, generation_, collection_),
      cache_(collection_.fields.size(), context.cache_budget),
      update_{.collection = index} {
  guarded([this] { derive_watches(); });  // before the first poll, whose notes they give a meaning
  // An earlier feeder may have logged a chunk that it did not live to record.
  if (scan_.state().scanning && !scan_.has_begun() && !log_is_empty) scan_.request(scan_.state().fresh_until);
}

void CollectionFeed::copy_from(const Generation& generation, CollectionIndex collection) {
  if (!scan_will_cover_all_ || !watches_known_) return;
  copy_ = std::make_unique<CollectionCopy>(generation, collection, context_.outbox.position().poll);
  scan_will_cover_all_ = false;
}

void CollectionFeed::note(const OutboxEntry& note) {
  if (scan_will_cover_all_) return;
  if (!watches_known_) request_scan("tables changed before it was known which of them it reads");
  if (!note.rest_after) {
    if (Changes changes = changes_of(note, context_.vouched); !changes.empty())
      backlog_.add(note.xid, std::move(changes));
  } else if (note.watch == repair_watch_ || note.watch == embeddings_.watch() ||
             std::ranges::count(watch_ids_, note.watch) > 0) {
    backlog_.defer_rest({note.xid, note.watch, *note.rest_after}, context_.vouched);
  }
}

/// What it cannot say in keys, it asks a scan for. `since` is before the entry.
Changes CollectionFeed::changes_of(const OutboxEntry& entry, const Position& since) {
  Changes changes;
  if (entry.watch == repair_watch_) {
    changes.add_keys(collection_.key, entry);
    for (const Key& key : changes.keys) cache_.forget(key);
  }
  if (entry.watch == embeddings_.watch()) changes.add_keys(collection_.key, entry);
  const auto is_unsendable = [&](const auto& part) {
    return context_.outbox.escapes_keys() && part && is_escaped(*part);
  };
  for (std::size_t i = 0; i < watch_ids_.size(); ++i) {
    if (entry.watch != watch_ids_[i]) continue;
    const Watch& watch = config_.watches[i];
    if (watch.rescan && is_in_buckets(collection_)) {
      for (int bucket = 0; bucket < kRowBuckets; ++bucket) changes.keys.push_back(integer_key(bucket));
    } else if (watch.rescan) {
      request_scan_for(entry.xid, since, fmt::format("{} changed", watch.table));
    } else if (entry.rescan) {
      request_scan_for(entry.xid, since, fmt::format("a trigger on {} could not name the changed keys", watch.table));
    } else if (watch.affects.empty()) {
      changes.add_keys(collection_.key, entry);
    } else if (std::ranges::any_of(entry.parts, is_unsendable)) {
      request_scan_for(entry.xid, since, fmt::format("a changed key of {} has no UTF-8 form", watch.table));
    } else {
      changes.add_expansion(watch, entry);
    }
  }
  return changes;
}

bool CollectionFeed::inspect_if_due() {
  if (!inspection_due_ || Clock::now() < *inspection_due_) return false;
  inspection_due_.reset();
  guarded([this] { inspect_now(); });
  return true;
}

/// A replaced view or function may call for other rules. Until their triggers exist, the inspection finds a gap.
derive::Derivation CollectionFeed::derive_watches() {
  derive::Derivation derivation = derive::derive_watches(context_.reader, defined_);
  std::vector<Watch> watches = derivation.watches();
  if (watches_known_ && watches == config_.watches) return derivation;
  if (std::exchange(watches_known_, true)) {
    request_scan("the rules that watch its tables have changed");
    backlog_.defer_urgent(context_.vouched);
    if (backlog_.oldest_deferred() != nullptr) rescan_instead_of_backlog();  // which points into the old rules
  }
  for (const std::string& mistake : derivation.mistakes) log::warn("collection {}: {}", collection_.name, mistake);
  config_.watches = std::move(watches);
  watch_ids_.clear();
  for (const Watch& watch : config_.watches) watch_ids_.push_back(watch_id(watch));
  return derivation;
}

void CollectionFeed::inspect_now() {
  // The fingerprint first: if it is out of date by the time that the source is compiled, the DDL detector tells.
  Inspection found = inspect(context_.reader, config_.query, derive_watches());
  source_.emplace(context_.reader, collection_, config_);
  if (found.gap.empty()) found.gap = find_outdated_trigger(context_.reader, config_.watches);
  const bool may_mend = !found.gap.empty() && !found.is_disabled;
  mend_due_ = may_mend ? std::optional(mend_due_.value_or(Clock::now() + kMendDelay)) : std::nullopt;
  if (!may_mend) mend_obstacle_.clear();
  if (fingerprint_ && found.differs_from(*fingerprint_)) request_scan("its tables or triggers were altered");
  fingerprint_ = std::move(found.fingerprint);
  relations_ = std::move(found.relations);
  functions_ = std::move(found.functions);
  estimated_rows_ = found.estimated_rows;
  if (found.gap != problem_ && !found.gap.empty()) log::warn("collection {}: {}", collection_.name, found.gap);
  if (found.gap != problem_ && found.gap.empty()) log::info("collection {} is followed again", collection_.name);
  problem_ = std::move(found.gap);
  doubt_since_ = problem_.empty() ? std::nullopt : std::optional(doubt_since_.value_or(context_.vouched.as_of));
}

std::optional<pg::Query> CollectionFeed::next_read() {
  const TimePoint start = Clock::now();
  if (source_) source_->limit_time(read_limit());
  while (source_ && !slow_ && backlog_.next_expansion() != nullptr) {
    if (backlog_.urgent_keys() > kMostUrgentKeys || Clock::now() - start > kUrgentExpansionTime) {
      backlog_.defer_expansion(context_.vouched);
    } else {
      guarded([this] { expand(); });
    }
  }
  if (!source_ || slow_) backlog_.defer_urgent(context_.vouched);
  if (backlog_.is_overfull()) rescan_instead_of_backlog();
  reading_ = backlog_.next_keys(read_size_.rows());
  if (reading_.empty()) return std::nullopt;
  return source_->read_query(reading_);
}

void CollectionFeed::expand() {
  const KeyExpansion& expansion = *backlog_.next_expansion();
  std::vector<Key> keys = source_->affected(*expansion.watch, expansion.arrays(), kMostUrgentAffected + 1);
  if (keys.size() <= kMostUrgentAffected) {
    backlog_.resolve_expansion(std::move(keys));
  } else if (!backlog_.split_expansion()) {
    backlog_.defer_expansion(context_.vouched);
  }
}

void CollectionFeed::accept(const pg::Result& result, Duration took) {
  guarded([&] { finish_read(source_->read_result(reading_, result), took); });
}

void CollectionFeed::read_alone() {
  guarded([this] { finish_read(source_->read_small(reading_), {}); });
}

Duration CollectionFeed::read_limit() const {
  return std::clamp<Duration>(3 * usual_read_, kLeastReadLimit, kUrgentReadLimit);
}

void CollectionFeed::give_way() {
  if (!std::exchange(slow_, true)) {
    log::info("collection {} took more than {} ms to read, and goes on by itself", collection_.name,
              read_limit() / 1ms);
  }
  backlog_.defer_urgent(context_.vouched);
}

void CollectionFeed::finish_read(std::vector<Document> documents, Duration took) {
  usual_read_ = std::max(took, usual_read_ - usual_read_ / 64);
  std::vector<Key> postponed = take_postponed(documents);
  if (job_) {
    for (const Document& document : documents) overtaken_.insert(document.key);
  }
  if (overtaken_.size() > kMostOvertaken) {
    job_.reset();
    overtaken_.clear();
  }
  std::unordered_map<std::size_t, Xid> writers;
  if (sink_.keeps_origins()) writers = backlog_.last_writers();
  const auto origin_of = [&](const Key& key) {
    const auto writer = writers.find(std::hash<Key>()(key));
    return writer != writers.end() ? Origin{present().poll, raw(writer->second)} : present();
  };
  read_size_.observe(reading_.size(), emit(std::move(documents), ChangeCache::Evict::yes, origin_of), took);
  backlog_.pop_keys(reading_.size(), std::move(postponed), context_.vouched);
}

/// Returns how many bytes of text the documents had.
std::size_t CollectionFeed::emit(std::vector<Document> documents, ChangeCache::Evict evict,
                                 const std::function<Origin(const Key&)>& origin_of) {
  const bool sends_whole = side_table_of(kAlertsKind, collection_).has_value();
  const std::size_t bytes = text_bytes(documents);
  for (Document& document : documents) {
    if (copy_) copy_->pass_over(document.key);
    if (document.state != Document::State::unfit) {
      set_aside_.release(document.key);
    } else if (!set_aside_.add(document.key, std::move(document.problem))) {
      continue;
    }
    const Origin origin = origin_of(document.key);
    if (document.state == Document::State::present) {
      embeddings_.add(document, evict == ChangeCache::Evict::yes);
      if (collection_.distinct) cache_.forget_if_changed(document, *collection_.distinct);  // It may change columns.
      const Column home = sink_.column_of(collection_, document);
      if (cache_.diff(document, evict, update_)) sink_.add(collection_, update_, home, origin);
      if (sends_whole) cache_.forget(update_.key);
    } else {
      // An unfit row too: to leave its last good version in search would be to show a stale price.
      cache_.forget(document.key);
      sink_.erase(collection_, {Update::Kind::erase, index_, std::move(document.key)}, origin);
    }
  }
  return bytes;
}

bool CollectionFeed::guarded(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const pg::Error& error) {
    if (error.connection_lost()) throw;
    if (is_timeout(error)) {
      give_way();
      return false;
    }
    fail(error.what());
    // Only `affects` lets a row's error through, and a scan does without it.
    if (is_row_error(error) && backlog_.oldest_deferred() != nullptr) rescan_instead_of_backlog();
  } catch (const UsageError& error) {
    fail(error.what());
  } catch (const FormatError& error) {
    fail(error.what());
  }
  return false;
}

void CollectionFeed::fail(const std::string& problem) {
  const std::string text = "it cannot be read: " + problem;
  if (text != problem_) log::warn("collection {}: {}", collection_.name, text);
  problem_ = text;
  doubt_since_ = doubt_since_.value_or(context_.vouched.as_of);
  source_.reset();
  inspection_due_ = Clock::now() + kInspectionRetry;
  backlog_.defer_urgent(context_.vouched);
  const Deferred* oldest = backlog_.oldest_deferred();
  if (oldest != nullptr && Clock::now() - oldest->added > kLongestDeferral) rescan_instead_of_backlog();
}

void CollectionFeed::request_scan(std::string_view why) {
  if (scan_will_cover_all_) return;
  if (std::exchange(copy_, nullptr)) log::info("collection {} is scanned and not copied: {}", collection_.name, why);
  if (!scan_.state().scanning) {
    log::info("collection {} will be scanned again: {}", collection_.name, why);
    scan_just_requested_ = true;
    progress_logged_ = Clock::now();
  }
  scan_.request(doubt_since_.value_or(context_.vouched.as_of));
  (scan_.state().again ? again_cause_ : scan_cause_).reset();
}

void CollectionFeed::request_scan_for(Xid xid, const Position& since, std::string_view why) {
  if (scan_will_cover_all_) return;
  // A scan under way keeps its own causes, so that its end serves them however many changes come meanwhile.
  const ScanState& scan = scan_.state();
  const bool must_follow = scan.scanning && (scan.again || scan_.has_begun());
  const bool is_first = must_follow ? !scan.again : !scan.scanning;
  std::optional<ScanCause>& kept = must_follow ? again_cause_ : scan_cause_;
  std::optional<ScanCause> cause = is_first ? ScanCause{since, {}} : std::move(kept);
  request_scan(why);
  scan_.request(since.as_of);
  if (!cause) return;
  if (since.poll < cause->since.poll) cause->since = since;
  cause->names_all = cause->xids.size() < kMostScanCauses;
  if (cause->names_all) cause->xids.push_back(xid);
  kept = std::move(cause);
}

void CollectionFeed::rescan_instead_of_backlog() {
  request_scan("its changes cannot be read one by one");
  scan_.request(backlog_.oldest_deferred()->since.as_of);
  backlog_.drop_deferred();
}

std::optional<Stall> CollectionFeed::stall() const {
  const ScanState& scan = scan_.state();
  const Position* need = oldest_need();
  if (!doubt_since_ && !scan.scanning && need == nullptr) return std::nullopt;
  Stall stall{index_, doubt_since_.value_or(WallTime::max()), stall_reason()};
  if (need != nullptr) stall.as_of = std::min(stall.as_of, need->as_of);
  if (scan.scanning) stall.as_of = std::min(stall.as_of, scan.fresh_until);
  const bool scans_again = scan.scanning && scan.again;
  if (doubt_since_ || (scan.scanning && !scan_cause_) || (scans_again && !again_cause_)) return stall;

  // Nothing is missing but known work, so that other transactions need not wait for it.
  std::optional<std::vector<Xid>> pending = backlog_.deferred_xids();
  const auto include = [&](const ScanCause& cause) {
    if (need == nullptr || cause.since.poll < need->poll) need = &cause.since;
    if (!cause.names_all) pending.reset();
    if (pending) std::ranges::copy(cause.xids, std::back_inserter(*pending));
  };
  if (scan.scanning) include(*scan_cause_);
  if (scans_again) include(*again_cause_);
  stall.snapshot = need->snapshot;
  stall.syncs = need->syncs;
  if (pending) stall.reflected = context_.writers.since(need->snapshot.xmin, *pending);
  return stall;
}

std::string CollectionFeed::stall_reason() const {
  if (!problem_.empty()) {
    return mend_obstacle_.empty() ? problem_
                                  : fmt::format("{} (the feeder cannot mend it: {})", problem_, mend_obstacle_);
  }
  const ScanState& scan = scan_.state();
  std::string reason = slow_ ? "its `source` or an `affects` is slow" : "catching up with a change to many documents";
  if (scan.scanning) reason = fmt::format("scanning, at row {}", scan.rows);
  if (scan.scanning && estimated_rows_ > scan.rows) reason += fmt::format(" of about {}", estimated_rows_);
  if (copy_) reason = fmt::format("copying from the served generation, at document {}", copy_->copied());
  if (!reader_problem_.empty()) return fmt::format("{}; {}", reason, reader_problem_);
  if (job_ && job_->age() > kLongRead) reason += fmt::format("; a read has been running for {} s", job_->age() / 1s);
  return reason;
}

const Position* CollectionFeed::oldest_need() const {
  const Deferred* oldest = backlog_.oldest_deferred();
  return oldest != nullptr ? &oldest->since : nullptr;
}

void CollectionFeed::save() {
  embeddings_.save();
  set_aside_.save();
  if (saved_ && saved_->scan == scan_.state() && saved_->fingerprint == fingerprint_) return;
  saved_ = {fingerprint_, scan_.state()};
  context_.state_store.save(generation_, collection_.name, *saved_);
}

CollectionStatus CollectionFeed::status() const {
  const std::optional<Stall> stalled = stall();
  return {generation_,
          collection_.name,
          stalled ? stalled->reason : "",
          scan_.state().scanning,
          scan_.state().rows,
          estimated_rows_,
          backlog_.size(),
          set_aside_.count()};
}

}  // namespace freshet::capture
