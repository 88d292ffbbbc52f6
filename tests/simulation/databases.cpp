#include "tests/simulation/databases.h"

#include <algorithm>

#include "common/wire/bytes.h"

namespace freshet::simulation {
namespace {

constexpr Duration kLease = 300ms;

}  // namespace

void Contents::add(std::string_view update) {
  next += 1;
  hash = hash * 1'000'003 + std::hash<std::string_view>()(update);
  last_xid = std::max(last_xid, wire::ByteReader(update).read<Xid>());
}

void Databases::commit(Column column, std::size_t bytes) {
  commits_.push_back({column, bytes});
}

std::vector<UpdateList> Databases::poll(Epoch epoch) const {
  std::vector<UpdateList> updates(kColumns);
  for (std::size_t i = first_in_outbox_; i < commits_.size(); ++i) {
    // The epoch makes an update that is logged again differ from its first copy.
    std::string update;
    wire::append(update, Xid{i + 1});
    wire::append(update, epoch);
    updates[raw(commits_[i].column)].push_back(update.append(commits_[i].bytes, static_cast<char>(i)));
  }
  return updates;
}

Snapshot Databases::snapshot() {
  const Xid xmax{commits_.size() + 1};
  Snapshot snapshot{xmax, xmax};
  // Padding, for a watermark that takes several heartbeats.
  if (world_.dice.percent(1)) snapshot.in_progress.assign(1500, xmax);
  return snapshot;
}

Xid Databases::last_seen(Column column, const Snapshot& snapshot) const {
  std::size_t xid = raw(snapshot.xmax) - 1;
  while (xid > 0 && commits_[xid - 1].column != column) --xid;
  return Xid{xid};
}

std::optional<Epoch> Databases::acquire_lease(wire::Address feeder) {
  if (world_.now < lease_expires_) return std::nullopt;
  lease_ = {Epoch{raw(lease_.epoch) + 1}, "", feeder.to_string(), true};
  renew_lease(lease_.epoch);
  return lease_.epoch;
}

void Databases::renew_lease(Epoch epoch) {
  if (epoch == lease_.epoch) lease_expires_ = world_.now + kLease;
}

bool Databases::append(const Logged& logged) {
  if (world_.safeguards.fence && logged.stamp.epoch != lease_.epoch) return false;
  for (const Batch& batch : logged.batches) {
    if (!batch.updates.empty() && batch.first != contents(batch.column).next) return false;
  }
  const bool store_watermark = logged.watermark && world_.dice.percent(30);
  for (const Batch& batch : logged.batches) {
    Log& log = logs_[raw(batch.column)];
    Contents running = contents(batch.column);
    for (std::size_t i = 0; i < batch.updates.size(); ++i) {
      running.add(batch.updates[i]);
      log.rows.push_back({logged.stamp.epoch, std::string(batch.updates[i]), running});
      hashes_.insert(running.hash);
    }
    if (store_watermark) {
      log.watermark = logged.watermark;
      log.watermark->next = batch.next();
      watermark_stamp_ = logged.stamp;
    }
  }
  return true;
}

searchdb::LogPage Databases::read(Column column, const searchdb::LogPlace& from) {
  const Log& log = logs_[raw(column)];
  const std::size_t next = raw(from.next);
  searchdb::LogPage page{
      .head = Sequence{log.rows.size()}, .watermark = log.watermark, .stamp = watermark_stamp_, .lease = lease_};
  const bool checked = world_.safeguards.epoch_check && from.epoch && next > 0;
  if (next > log.rows.size() || (checked && log.rows[next - 1].epoch > *from.epoch)) {
    page.outcome = searchdb::LogPage::Outcome::diverged;
  } else if (next < log.trimmed) {
    page.outcome = searchdb::LogPage::Outcome::trimmed;
  } else if (next < log.rows.size()) {
    // A row of the real log holds many updates, and may begin before the one asked for.
    const std::size_t first = next - std::min(next, world_.dice.below(3));
    const std::size_t end = std::min(log.rows.size(), next + 1 + world_.dice.below(60));
    Batch& batch = page.batches.emplace_back(Batch{column, Sequence{first}});
    for (std::size_t i = first; i < end; ++i) batch.updates.push_back(log.rows[i].update);
  }
  return page;
}

Batch Databases::load(Column column) const {
  Batch batch{column};
  for (const Row& row : logs_[raw(column)].rows) batch.updates.push_back(row.update);
  return batch;
}

void Databases::trim(Column column) {
  Log& log = logs_[raw(column)];
  log.trimmed = log.rows.size() - std::min<std::size_t>(log.rows.size(), 5);
}

void Databases::rewind() {
  first_in_outbox_ -= std::min<std::size_t>(first_in_outbox_, world_.dice.below(30));
  for (Log& log : logs_) {
    while (!log.rows.empty() && raw(log.rows.back().contents.last_xid) > first_in_outbox_) log.rows.pop_back();
    log.trimmed = std::min(log.trimmed, log.rows.size());
    log.watermark.reset();
  }
}

Contents Databases::contents(Column column) const {
  const std::vector<Row>& rows = logs_[raw(column)].rows;
  return rows.empty() ? Contents() : rows.back().contents;
}

}  // namespace freshet::simulation
