#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/runtime/endpoint.h"
#include "common/runtime/time.h"
#include "common/schema/placement.h"
#include "feeder/capture/source/document.h"

namespace freshet::audit {

/// The node does not answer, or does not catch up in time.
class NodeUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A node's part of the documents.
struct Share {
  Column column{};
  std::uint32_t columns = 1;
};

/// Reads the documents that one node holds of one collection, as of the transaction `after` or later, if one is given.
/// Calls throw `NodeUnavailable`. The collection must outlive it. Not thread-safe.
class NodeReader {
 public:
  NodeReader(Endpoint node, std::string secret, bool encrypt, GenerationId generation, const Collection& collection,
             Share share, Duration patience)
      : node_(std::move(node)),
        secret_(std::move(secret)),
        encrypt_(encrypt),
        generation_(generation),
        collection_(collection),
        share_(share),
        patience_(patience) {}

  /// Whether the primary's document is one that this node must have.
  bool should_hold(const capture::Document& document) const {
    return document.state == capture::Document::State::present &&
           holds(share_.column, collection_, column_of(collection_, document.key, document.values, share_.columns));
  }

  /// All of them, in no order. One that changes meanwhile may be missed, or come twice.
  void walk(Xid after, const std::function<void(const capture::Document&)>& visit);
  /// Those of at most 1,000 keys that it holds.
  std::vector<capture::Document> read(std::span<const Key> keys, std::optional<Xid> after);
  /// Some of its keys above `start`, in order and without a gap; none at the end. At most `limit`.
  std::vector<Key> keys_above(const std::optional<Key>& start, std::size_t limit);

 private:
  struct Answer {
    std::string cursor;
    std::vector<capture::Document> documents;
  };
  Answer ask(std::optional<Xid> after, const std::string& parameters, std::string body);
  Answer decode(std::string_view body);

  Endpoint node_;
  std::string secret_;
  bool encrypt_;
  GenerationId generation_;
  const Collection& collection_;
  Share share_;
  Duration patience_;
  UpdateCodec codec_;
};

}  // namespace freshet::audit
