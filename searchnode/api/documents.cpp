#include "searchnode/api/documents.h"

#include <charconv>

#include "common/http/url.h"
#include "common/runtime/crypto.h"
#include "common/runtime/error.h"
#include "common/wire/bytes.h"
#include "searchnode/cluster/local_column.h"

namespace freshet::api {
namespace {

constexpr std::size_t kPageDocuments = 2000;
constexpr std::size_t kPageBytes = 4 << 20;
constexpr std::uint64_t kLongestWaitMs = 60'000;

struct DocumentsRequest {
  GenerationId generation{};
  std::string collection;
  std::vector<Xid> after_xids;
  std::chrono::milliseconds timeout{2000};
  std::optional<Key> after_key;
  std::uint64_t limit = kPageDocuments;
  std::vector<Key> keys;
};

std::uint64_t whole_number(const std::string& name, std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) throw FormatError(name + " is not a number");
  return value;
}

DocumentsRequest read_documents_request(const http::Request& request) {
  DocumentsRequest wanted;
  for (const auto& [name, value] : http::decode_query(request.query()).value_or(http::Parameters{})) {
    if (name == "generation") wanted.generation = GenerationId{whole_number(name, value)};
    if (name == "collection") wanted.collection = value;
    if (name == "after_xid") wanted.after_xids = {Xid{whole_number(name, value)}};
    if (name == "timeout_ms") {
      wanted.timeout = std::chrono::milliseconds(std::min(whole_number(name, value), kLongestWaitMs));
    }
    if (name == "limit") wanted.limit = std::min<std::uint64_t>(whole_number(name, value), kPageDocuments);
    // A letter leads the cursor, since a key may be empty.
    if (name == "cursor" && !value.empty()) wanted.after_key = decode_base64(value.substr(1));
  }
  for (wire::ByteReader reader(request.body); !reader.rest().empty();) {
    wanted.keys.emplace_back(reader.bytes(reader.read<std::uint32_t>()));
    if (reader.failed()) throw FormatError("the list of keys is cut short");
  }
  return wanted;
}

void append_frame(std::string& out, std::string_view bytes) {
  wire::append(out, static_cast<std::uint32_t>(bytes.size()));
  out.append(bytes);
}

std::string list_documents(const index::ReadView& view, CollectionIndex collection, const DocumentsRequest& wanted,
                           execute::Deadline deadline) {
  UpdateCodec codec;
  std::string documents;
  std::string cursor;
  for (const Key& key : wanted.keys) {
    if (const auto document = view.document(collection, key)) append_frame(documents, codec.encode(*document));
    deadline.check();
  }
  if (std::size_t count = 0; wanted.keys.empty()) {
    view.for_each_document(collection, wanted.after_key, [&](const Update& document) {
      append_frame(documents, codec.encode(document));
      if (++count >= wanted.limit || documents.size() >= kPageBytes) cursor = 'k' + base64url(document.key);
      deadline.check();
      return cursor.empty();
    });
  }
  std::string body;
  append_frame(body, cursor);
  return body + documents;
}

void answer_documents(cluster::Reactor& reactor, const replica::Replica& replica, const replica::Need& need,
                      const DocumentsRequest& wanted, const std::shared_ptr<execute::Budget>& budget,
                      const Call& call) {
  const std::optional<replica::ReplicaView> served = replica.read();
  const Watermark* watermark = served ? served->watermark.get() : nullptr;
  if (replica::shortfall_of(watermark, need, wall_now()) != replica::Shortfall::none) {
    return call.fail(replica::explain_shortfall(watermark, need, replica.column(), wall_now()));
  }
  const auto body = std::make_shared<std::string>();
  reactor.pool.run(
      reactor.loop, budget,
      [body, view = served->view, collection = need.collections.front(), wanted](execute::Deadline deadline) {
        *body = list_documents(view, collection, wanted, deadline);
      },
      [body, call](const std::optional<Failure>& failure) {
        failure ? call.fail(*failure)
                : call.respond({.content_type = "application/octet-stream", .body = std::move(*body)});
      });
}

}  // namespace

void serve_documents(cluster::Reactor& reactor, const cluster::Topology& topology, const Call& call) {
  const DocumentsRequest wanted = read_documents_request(call.request());
  const auto layout = topology.find(wanted.generation);
  if (!layout || !layout->replica)
    return call.refuse(Problem::unknown_route, "this node holds no column of that generation");
  const auto collection = layout->generation().schema.find_collection(wanted.collection);
  if (!collection) return call.refuse(Problem::unknown_collection, "that generation has no such collection");
  const replica::Need need{{*collection}, wanted.after_xids};
  const auto budget = std::make_shared<execute::Budget>(reactor.capacity);
  const auto answer = [&reactor, layout, need, wanted, budget, call] {
    answer_documents(reactor, *layout->replica, need, wanted, budget, call);
  };
  if (!cluster::await_need(reactor.loop, *layout->replica, need, *budget, Clock::now() + wanted.timeout, answer)) {
    call.fail(cluster::too_many_waiting(reactor.capacity.limits));
  }
}

}  // namespace freshet::api
