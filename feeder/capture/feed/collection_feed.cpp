#include "feeder/capture/feed/collection_feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/runtime/error.h"
#include "common/runtime/log.h"

namespace freshet::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration kInspectionRetry = 500ms;
constexpr Duration kSetAsideRetry = 2s;
constexpr Duration kScanLogInterval = 5s;
/// How long an unreadable collection may keep the outbox from being emptied.
constexpr Duration kLongestDeferral = 60s;
/// An `affects` that gives more goes on in the background, page by page.
constexpr std::size_t kMostUrgentAffected = 5000;
constexpr std::size_t kAffectedPage = 50'000;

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

void CollectionFeed::note(const OutboxEntry& note) {
  if (scan_will_cover_all_) return;
  if (!watches_known_) request_scan("tables changed before it was known which of them it reads");
  if (note.watch == repair_watch_) {
    Backlog named;
    named.add_keys(collection_.key, note);
    for (const Key& key : named.next_keys(note.parts.size())) cache_.forget(key);
    backlog_.add_keys(collection_.key, note);
  }
  for (std::size_t i = 0; i < watch_ids_.size(); ++i) {
    if (note.watch != watch_ids_[i]) continue;
    const Watch& watch = config_.watches[i];
    if (watch.rescan) {
      request_scan(fmt::format("{} changed", watch.table));
    } else if (note.rescan) {
      request_scan(fmt::format("a trigger on {} could not name the changed keys", watch.table));
    } else if (watch.affects.empty()) {
      backlog_.add_keys(collection_.key, note);
    } else {
      backlog_.add_expansions(watch, note);
    }
  }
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
    if (!backlog_.deferred().empty()) rescan_instead_of_backlog();  // which points into the old rules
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

bool CollectionFeed::work_in_background() {
  if (!source_) return false;
  // TRUNCATE asks for a scan twice, by its trigger and by the catalogue. One round's wait makes one scan of them.
  if (std::exchange(scan_just_requested_, false)) return true;
  if (Clock::now() >= retry_due_) {
    retry_due_ = Clock::now() + kSetAsideRetry;
    backlog_.add_keys(set_aside_.oldest());
  }
  if (!backlog_.deferred().empty()) return guarded([this] { work_off(backlog_.deferred().front()); });
  return scan_.state().scanning && guarded([this] { scan_chunk(); });
}

void CollectionFeed::work_off(Deferred& task) {
  if (task.keys.empty()) {
    Expansion& expansion = *task.expansion;
    task.keys = source_->affected(*expansion.watch, {expansion.arrays.begin(), expansion.arrays.end()},
                                  Page{expansion.after, kAffectedPage});
    if (task.keys.size() < kAffectedPage) {
      task.expansion.reset();
    } else {
      expansion.after = task.keys.back();
    }
  }
  const std::size_t left = task.keys.size() - std::min(task.keys.size(), scan_size_.rows());
  std::vector<Key> keys(task.keys.begin() + static_cast<std::ptrdiff_t>(left), task.keys.end());
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  const TimePoint start = Clock::now();
  const std::size_t bytes = emit(source_->read(keys), ChangeCache::Evict::no);
  scan_size_.observe(task.keys.size() - left, bytes, Clock::now() - start);
  task.keys.resize(left);
  if (task.keys.empty() && !task.expansion) backlog_.deferred().pop_front();
}

void CollectionFeed::scan_chunk() {
  const TimePoint start = Clock::now();
  std::vector<Document> documents = scan_.next(*source_, context_.search, scan_size_.rows());
  scan_will_cover_all_ = false;
  const std::size_t rows = documents.size();
  const std::size_t bytes = emit(std::move(documents), ChangeCache::Evict::no);
  scan_size_.observe(rows, bytes, Clock::now() - start);
  if (!scan_.state().scanning) {
    log::info("collection {}: scanned {} rows", collection_.name, scan_.state().rows);
  } else if (start - progress_logged_ > kScanLogInterval) {
    progress_logged_ = start;
    log::info("collection {}: {}", collection_.name, stall()->reason);
  }
}

std::optional<pg::Query> CollectionFeed::next_read() {
  while (source_ && backlog_.next_expansion() != nullptr) guarded([this] { expand(); });
  if (!source_) backlog_.defer_urgent(context_.vouched);
  if (backlog_.is_overfull()) rescan_instead_of_backlog();
  reading_ = backlog_.next_keys(read_size_.rows());
  if (reading_.empty()) return std::nullopt;
  return source_->read_query(reading_);
}

void CollectionFeed::expand() {
  const Expansion& expansion = *backlog_.next_expansion();
  std::vector<Key> keys =
      source_->affected(*expansion.watch, {expansion.arrays.begin(), expansion.arrays.end()}, kMostUrgentAffected + 1);
  if (keys.size() > kMostUrgentAffected) {
    backlog_.defer_expansion(context_.vouched);
    return;
  }
  backlog_.pop_expansion();
  backlog_.add_keys(std::move(keys));
}

void CollectionFeed::accept(const pg::Result& result, Duration took) {
  guarded([&] {
    read_size_.observe(reading_.size(), emit(source_->read_result(reading_, result)), took);
    backlog_.pop_keys(reading_.size());
  });
}

void CollectionFeed::read_alone() {
  guarded([this] {
    emit(source_->read(reading_));
    backlog_.pop_keys(reading_.size());
  });
}

/// Returns how many bytes of text the documents had.
std::size_t CollectionFeed::emit(std::vector<Document> documents, ChangeCache::Evict evict) {
  const std::size_t bytes = text_bytes(documents);
  for (Document& document : documents) {
    if (document.state != Document::State::unfit) {
      set_aside_.release(document.key);
    } else if (!set_aside_.add(document.key, std::move(document.problem))) {
      continue;
    }
    if (document.state == Document::State::present) {
      if (collection_.distinct) cache_.forget_if_changed(document, *collection_.distinct);  // It may change columns.
      const Column home = sink_.column_of(collection_, document);
      if (cache_.diff(document, evict, update_)) sink_.add(collection_, update_, home);
    } else {
      // An unfit row too: to leave its last good version in search would be to show a stale price.
      cache_.forget(document.key);
      sink_.erase(collection_, {Update::Kind::erase, index_, std::move(document.key)});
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
    fail(error.what());
    // Only `affects` lets a row's error through, and a scan does without it.
    if (is_row_error(error) && !backlog_.deferred().empty()) rescan_instead_of_backlog();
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
  const std::deque<Deferred>& deferred = backlog_.deferred();
  if (!deferred.empty() && Clock::now() - deferred.front().added > kLongestDeferral) rescan_instead_of_backlog();
}

void CollectionFeed::request_scan(std::string_view why) {
  if (scan_will_cover_all_) return;
  if (!scan_.state().scanning) {
    log::info("collection {} will be scanned again: {}", collection_.name, why);
    scan_just_requested_ = true;
    progress_logged_ = Clock::now();
  }
  scan_.request(doubt_since_.value_or(context_.vouched.as_of));
}

void CollectionFeed::rescan_instead_of_backlog() {
  request_scan("its changes cannot be read one by one");
  scan_.request(backlog_.deferred().front().since.as_of);
  backlog_.deferred().clear();
}

std::optional<Stall> CollectionFeed::stall() const {
  const ScanState& scan = scan_.state();
  const Position* need = oldest_need();
  if (!doubt_since_ && !scan.scanning && need == nullptr) return std::nullopt;
  Stall stall{index_, doubt_since_.value_or(WallTime::max()), problem_};
  if (need != nullptr) stall.as_of = std::min(stall.as_of, need->as_of);
  if (scan.scanning) stall.as_of = std::min(stall.as_of, scan.fresh_until);
  if (!problem_.empty()) return stall;
  if (!scan.scanning) {
    stall.reason = "catching up with a change to many documents";
  } else if (estimated_rows_ > scan.rows) {
    stall.reason = fmt::format("scanning, at row {} of about {}", scan.rows, estimated_rows_);
  } else {
    stall.reason = fmt::format("scanning, at row {}", scan.rows);
  }
  return stall;
}

const Position* CollectionFeed::oldest_need() const {
  return backlog_.deferred().empty() ? nullptr : &backlog_.deferred().front().since;
}

void CollectionFeed::save() {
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
