// The half of `CollectionFeed` that no watermark waits for: deferred changes, scans, retries and mending.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/runtime/log.h"
#include "feeder/capture/feed/collection_feed.h"
#include "feeder/capture/outbox/mend.h"

namespace freshet::capture {
namespace {

using namespace std::chrono_literals;
using Server = BackgroundReaders::Server;

constexpr Duration kSetAsideCheck = 2s;
constexpr Duration kScanLogInterval = 5s;
constexpr Duration kReaderRetry = 1s;
constexpr Duration kMendRetry = 5s;
constexpr std::size_t kAffectedPage = 50'000;
/// Such documents are read far faster than a node indexes them, and bids would queue behind them there.
constexpr std::size_t kHugeDocumentBytes = 1 << 20;
constexpr Duration kRestPerMegabyte = 100ms;

}  // namespace

bool CollectionFeed::collect() {
  if (!job_ || !job_->has_ended()) return false;
  const std::unique_ptr<BackgroundReaders::Job> job = std::move(job_);
  last_read_took_ = job->took();
  guarded([&] {
    try {
      job->finish();
      reader_problem_.clear();
    } catch (const pg::Error& error) {
      // Neither says that anything is wrong with the collection, whose small changes can go on.
      if (!error.connection_lost() && job->server() == Server::primary) throw;
      const std::string problem = fmt::format(
          "it cannot be read from {}: {}", job->server() == Server::primary ? "the primary" : "scan_url", error.what());
      if (std::exchange(reader_problem_, problem) != problem) log::warn("collection {}: {}", collection_.name, problem);
      (job->server() == Server::primary ? background_due_ : scan_due_) = Clock::now() + kReaderRetry;
    }
  });
  overtaken_.clear();
  backlog_.drop_done();
  return true;
}

CollectionFeed::Turn CollectionFeed::take_turn() {
  if (job_ || !source_ || Clock::now() < background_due_) return Turn::passed;
  // TRUNCATE asks for a scan twice, by its trigger and by the catalogue. One round's wait makes one scan of them.
  if (std::exchange(scan_just_requested_, false)) return Turn::wants_append;
  if (start_mending() || start_retries()) return Turn::started;
  const bool may_scan = scan_.state().scanning && Clock::now() >= scan_due_;
  scan_had_turn_ = may_scan && (!scan_had_turn_ || backlog_.oldest_deferred() == nullptr);
  if (scan_had_turn_ && copy_) {
    copy_chunk();
    return Turn::wants_append;
  }
  if (scan_had_turn_) {
    guarded([this] { start_scan_chunk(); });
    // The replica must show the number of the next append, so there has to be one.
    return job_ && job_->server() == Server::primary ? Turn::started : Turn::wants_append;
  }
  const std::shared_ptr<Deferred> task = backlog_.next_deferred();
  if (!task) return Turn::passed;
  guarded([&] { start_deferred(task); });
  backlog_.drop_done();
  return job_ ? Turn::started : Turn::wants_append;
}

void CollectionFeed::start_read(Server server, const Read& read) {
  const StateStore::Marker marker = context_.state_store.next_marker();
  job_ =
      context_.readers.start(server, [=, source = *source_](pg::Connection& connection, const std::stop_token& stop) {
        // What it reads must be no older than what the log holds.
        if (server == Server::replica) await_replay(connection, marker, stop);
        Source there = source.on(connection);
        return read(there);
      });
}

void CollectionFeed::start_deferred(const std::shared_ptr<Deferred>& task) {
  const Changes& changes = task->changes;
  if (task->rest && changes.expansions.empty() && changes.keys.size() < scan_size_.rows()) read_rest(*task);
  if (!changes.expansions.empty() && changes.keys.size() < scan_size_.rows()) {
    start_expansion(task);
  } else if (!changes.keys.empty()) {
    start_keys(task);
  }
}

void CollectionFeed::read_rest(Deferred& task) {
  const std::vector<OutboxEntry> entries = context_.outbox.read_rest(*task.rest);
  for (const OutboxEntry& entry : entries) task.changes.add(changes_of(entry, task.since));
  if (entries.empty()) task.rest.reset();
}

void CollectionFeed::start_expansion(const std::shared_ptr<Deferred>& task) {
  const KeyExpansion& expansion = task->changes.expansions.back();
  start_read(Server::primary, [this, task, watch = *expansion.watch, arrays = expansion.arrays(),
                               page = Page{expansion.after, kAffectedPage}](Source& source) {
    return [this, task, keys = source.affected(watch, arrays, page)]() mutable {
      if (keys.size() < kAffectedPage) {
        task->changes.expansions.pop_back();
      } else {
        task->changes.expansions.back().after = keys.back();
      }
      task->changes.add({std::move(keys)});
      judge_speed(*task);
    };
  });
}

void CollectionFeed::start_keys(const std::shared_ptr<Deferred>& task) {
  const std::vector<Key>& all = task->changes.keys;
  const std::size_t left = all.size() - std::min(all.size(), scan_size_.rows());
  std::vector<Key> keys(all.begin() + static_cast<std::ptrdiff_t>(left), all.end());
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  start_read(Server::primary, [this, task, left, keys = std::move(keys)](Source& source) {
    return [this, task, left, documents = source.read_some(keys)]() mutable {
      const std::size_t taken = task->changes.keys.size() - left;
      std::vector<Key> postponed = take_postponed(documents);
      emit_chunk(taken - postponed.size(), std::move(documents), task.get());
      task->changes.keys.resize(left);
      task->changes.add({std::move(postponed)});
      judge_speed(*task);
    };
  });
}

/// A collection that was slow is read between polls again once a whole task has been quick.
void CollectionFeed::judge_speed(Deferred& task) {
  task.slowest_read = std::max(task.slowest_read, last_read_took_);
  if (!slow_ || !task.is_done() || task.slowest_read > kUrgentReadLimit / 2) return;
  slow_ = false;
  usual_read_ = task.slowest_read;
  log::info("collection {} is read quickly again", collection_.name);
}

void CollectionFeed::start_scan_chunk() {
  const Scan::Step step = scan_.next(context_.search, scan_size_.rows());
  scan_will_cover_all_ = false;
  start_read(context_.has_replica ? Server::replica : Server::primary, [this, step](Source& source) {
    return [this, chunk = step(source)]() mutable {
      const bool was_to_repeat = scan_.state().again;
      scan_.advance(chunk);
      if (was_to_repeat && !scan_.state().again) scan_cause_ = std::exchange(again_cause_, std::nullopt);
      const std::size_t rows = chunk.documents.size();
      emit_chunk(rows, std::move(chunk.documents));
      if (!scan_.state().scanning) {
        log::info("collection {}: scanned {} rows", collection_.name, scan_.state().rows);
      } else if (Clock::now() - progress_logged_ > kScanLogInterval) {
        progress_logged_ = Clock::now();
        log::info("collection {}: {}", collection_.name, stall()->reason);
      }
    };
  });
}

void CollectionFeed::copy_chunk() {
  CollectionCopy::Step step = copy_->next(context_.polling, context_.search, context_.vouched);
  if (!step.obstacle.empty()) return request_scan(step.obstacle);
  if (!step.unfit.empty()) backlog_.add(Xid{}, {std::move(step.unfit)});
  std::unique_ptr<CollectionCopy> copy = std::move(copy_);  // which has no need to hear of its own documents
  emit(std::move(step.documents), ChangeCache::Evict::no, [](const Key&) { return Origin(); });
  if (step.done) {
    scan_.advance({});
    log::info("collection {}: copied {} documents", collection_.name, copy->copied());
  } else {
    copy_ = std::move(copy);
  }
}

bool CollectionFeed::start_retries() {
  if (Clock::now() < retry_due_) return false;
  retry_due_ = Clock::now() + kSetAsideCheck;
  std::vector<Key> keys = set_aside_.due();
  if (keys.empty()) return false;
  start_read(Server::primary, [this, keys = std::move(keys)](Source& source) {
    return [this, documents = source.read_some(keys)]() mutable {
      take_postponed(documents);  // which stay due
      emit_chunk(0, std::move(documents));
      retry_due_ = Clock::now() + kSetAsideCheck;
    };
  });
  return true;
}

bool CollectionFeed::start_mending() {
  if (!mend_due_ || Clock::now() < *mend_due_ || retired_) return false;
  mend_due_ = Clock::now() + kMendRetry;
  job_ = context_.readers.start(Server::primary, [this, watches = config_.watches](pg::Connection& primary, auto&) {
    return [this, obstacle = mend_triggers(primary, watches)] {
      if (std::exchange(mend_obstacle_, obstacle) != obstacle && !obstacle.empty()) {
        log::warn("collection {}: its triggers cannot be mended: {}", collection_.name, obstacle);
      }
    };
  });
  return true;
}

/// Leaves out the documents of which a later version was read meanwhile.
void CollectionFeed::emit_chunk(std::size_t rows, std::vector<Document> documents, const Deferred* task) {
  const TimePoint start = Clock::now();
  if (!overtaken_.empty())
    std::erase_if(documents, [&](const Document& read) { return overtaken_.contains(read.key); });
  const bool is_known = task != nullptr && task->xids && !task->xids->empty();
  const Origin origin = is_known ? Origin{task->last_joined + 1, raw(std::ranges::max(*task->xids))} : present();
  const std::size_t count = documents.size();
  const std::size_t bytes = emit(std::move(documents), ChangeCache::Evict::no, [&](const Key&) { return origin; });
  if (bytes > count * kHugeDocumentBytes) background_due_ = Clock::now() + kRestPerMegabyte * (bytes >> 20);
  scan_size_.observe(rows, bytes, last_read_took_ + (Clock::now() - start));
}

}  // namespace freshet::capture
