#include "searchnode/cluster/side_table_follower.h"

#include <utility>

namespace freshet::cluster {

void SideTableFollower::follow(const std::shared_ptr<const index::ColumnIndex>& index,
                               std::shared_ptr<const Watermark> watermark) {
  const index::ReadView view = index->read();
  const bool is_same_index = std::exchange(followed_, index).lock() == index;
  for (const CollectionIndex table : tables_.tables()) {
    if (is_same_index && view.unchanged_since(table) <= next_) continue;
    const auto changed = is_same_index ? index->changed_keys(next_, view.next()) : std::nullopt;
    if (!changed) {
      tables_.clear(table);
      view.for_each_document(table, std::nullopt, [&](const Update& document) {
        tables_.change(document);
        return true;
      });
      continue;
    }
    for (const auto& [collection, key, written] : *changed) {
      if (collection != table) continue;
      tables_.change(view.document(table, key).value_or(Update{Update::Kind::erase, table, key}));
    }
  }
  next_ = view.next();
  State state{tables_.rows(), std::move(watermark)};
  const std::scoped_lock lock(mutex_);
  std::swap(state_, state);
}

SideTableFollower::State SideTableFollower::read() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

}  // namespace freshet::cluster
