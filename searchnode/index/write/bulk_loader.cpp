#include "searchnode/index/write/bulk_loader.h"

#include <algorithm>
#include <thread>

#include "common/schema/keyword.h"
#include "searchnode/index/write/update_writer.h"

namespace freshet::index {
namespace {

constexpr DocId kLoadDocuments = 1 << 15;
constexpr std::size_t kLoadBytes = 16 << 20;

std::vector<BulkLoader::Built> build_segments(const Schema& schema, const UpdateList& encoded, DocId ordered_from) {
  UpdateCodec codec;
  std::vector<Update> puts(encoded.size());
  std::vector<std::vector<const Update*>> by_collection(schema.collections.size());
  for (std::size_t i = 0; i < encoded.size(); ++i) {
    codec.decode(encoded[i], puts[i]);
    require_fit(schema, puts[i]);
    normalize_keywords(schema.collections[puts[i].collection], puts[i]);
    if (puts[i].kind != Update::Kind::put) {
      throw FormatError("a first load holds an update that is no whole document");
    }
    by_collection[puts[i].collection].push_back(&puts[i]);
  }
  std::vector<BulkLoader::Built> built;
  for (CollectionIndex collection = 0; collection < by_collection.size(); ++collection) {
    std::vector<const Update*>& documents = by_collection[collection];
    std::ranges::sort(documents, {}, &Update::key);
    if (std::ranges::adjacent_find(documents, {}, &Update::key) != documents.end()) {
      throw FormatError("a first load holds a key twice");
    }
    if (!documents.empty()) {
      built.push_back({collection, Segment(schema.collections[collection], documents, ordered_from)});
    }
  }
  return built;
}

}  // namespace

BulkLoader::BulkLoader(const Schema& schema, DocId max_documents, DocId ordered_from)
    : schema_(schema), max_documents_(std::min(max_documents, kLoadDocuments)), ordered_from_(ordered_from) {}

void BulkLoader::add(const UpdateList& documents) {
  for (std::size_t i = 0; i < documents.size(); ++i) {
    pending_.push_back(documents[i]);
    if (pending_.size() == max_documents_ || pending_.byte_size() >= kLoadBytes) {
      start();
    }
  }
}

void BulkLoader::start() {
  if (running_.size() >= std::max(1U, std::thread::hardware_concurrency())) {
    collect();
  }
  running_.push_back(
      std::async(std::launch::async, build_segments, std::cref(schema_), std::exchange(pending_, {}), ordered_from_));
}

void BulkLoader::collect() {
  std::future<std::vector<Built>> oldest = std::move(running_.front());
  running_.pop_front();
  for (Built& built : oldest.get()) {
    built_.push_back(std::move(built));
  }
}

std::vector<BulkLoader::Built> BulkLoader::finish() {
  start();
  while (!running_.empty()) {
    collect();
  }
  return std::exchange(built_, {});
}

}  // namespace freshet::index
