#include "searchnode/index/column_index.h"

#include <algorithm>

#include "common/schema/keyword.h"
#include "searchnode/index/checkpoint.h"
#include "searchnode/index/write/bulk_loader.h"
#include "searchnode/index/write/maintenance.h"
#include "searchnode/index/write/recent_keys.h"
#include "searchnode/index/write/update_writer.h"

namespace freshet::index {
namespace {

/// A batch is applied in steps of at most this size, which bounds how long a reader waits.
constexpr std::size_t kStepUpdates = 8192;
constexpr std::size_t kStepBytes = 8 << 20;

}  // namespace

struct ColumnIndex::Parts {
  Parts(ColumnState state, const IndexOptions& options)
      : generation(state.generation),
        step_updates(std::min<std::size_t>(kStepUpdates, options.max_segment_documents)),
        versions(std::move(state)),
        loader(generation->schema, options.max_segment_documents, options.min_ordered_documents),
        writer(versions, options.min_ordered_documents),
        maintenance(versions, options) {}

  /// The step of `updates` that begins at `first`.
  std::span<Update> decode_step(const UpdateList& updates, std::size_t first) {
    std::size_t count = 0;
    for (std::size_t bytes = 0; first + count < updates.size() && count < step_updates && bytes < kStepBytes; ++count) {
      Update& update = count < decoded.size() ? decoded[count] : decoded.emplace_back();
      codec.decode(updates[first + count], update);
      require_fit(generation->schema, update);
      normalize_keywords(generation->schema.collections[update.collection], update);
      bytes += updates[first + count].size();
    }
    return std::span(decoded).first(count);
  }

  std::shared_ptr<const Generation> generation;
  std::size_t step_updates;
  UpdateCodec codec;
  std::vector<Update> decoded;
  Versions versions;
  RecentKeys recent;
  BulkLoader loader;
  UpdateWriter writer;
  Maintenance maintenance;
};

ColumnIndex::ColumnIndex(Generation generation, Column column, IndexOptions options)
    : ColumnIndex(ColumnState(std::move(generation), column), options) {}

ColumnIndex::ColumnIndex(Generation generation, Column column, std::istream& checkpoint, IndexOptions options)
    : ColumnIndex(read_checkpoint(std::move(generation), column, checkpoint), options) {}

ColumnIndex::ColumnIndex(ColumnState state, IndexOptions options)
    : parts_(std::make_unique<Parts>(std::move(state), options)) {}

ColumnIndex::~ColumnIndex() = default;

void ColumnIndex::load(const UpdateList& documents) {
  parts_->loader.add(documents);
}

void ColumnIndex::finish_load(Sequence next) {
  std::vector<BulkLoader::Built> built = parts_->loader.finish();
  Versions::Turn(parts_->versions).change([&](ColumnState& state) {
    state.next = next;
    for (auto& shared : state.collections) {
      CollectionState& collection = shared.edit();
      invariant(collection.segments.empty(), "only an empty index is loaded");
      collection.unchanged_since = collection.text_unchanged_since = next;
    }
    for (auto& [collection, segment] : built) {
      state.collections[collection].edit().segments.emplace_back(std::move(segment));
    }
  });
}

void ColumnIndex::apply(const Batch& batch) {
  Sequence at = next();
  invariant(batch.first <= at, "a batch leaves no gap");
  while (at < batch.next()) {
    const std::span<Update> step = parts_->decode_step(batch.updates, at - batch.first);
    parts_->recent.add(at, step);
    at += step.size();
    if (parts_->writer.apply(step)) {
      parts_->maintenance.after_indexing(step.size());
    }
  }
  if (batch.updates.byte_size() > kStepBytes / 4) {
    parts_->decoded.clear();  // or each place would come to hold the longest text that it ever had
  }
}

ReadView ColumnIndex::read() const {
  return ReadView(parts_->versions.snapshot());
}

Sequence ColumnIndex::next() const {
  return parts_->versions.next();
}

std::optional<std::vector<ChangedKey>> ColumnIndex::changed_keys(Sequence from, Sequence to) const {
  return parts_->recent.between(from, to);
}

void ColumnIndex::settle() {
  parts_->maintenance.settle();
}

}  // namespace freshet::index
