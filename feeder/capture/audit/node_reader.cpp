#include "feeder/capture/audit/node_reader.h"

#include <fmt/core.h>

#include <boost/endian/buffers.hpp>
#include <boost/endian/conversion.hpp>
#include <thread>

#include "common/http/peer_client.h"
#include "common/runtime/crypto.h"
#include "common/runtime/error.h"

namespace freshet::audit {
namespace {

using namespace std::chrono_literals;

// A frame is a 4-byte big-endian length, then that many bytes.

void append_frame(std::string& out, std::string_view bytes) {
  const boost::endian::big_uint32_buf_t length(bytes.size());
  out.append(reinterpret_cast<const char*>(length.data()), sizeof length).append(bytes);
}

std::string_view take_frame(std::string_view& in) {
  const std::size_t length =
      in.size() < 4 ? 0 : boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(in.data()));
  if (in.size() < 4 + length) throw FormatError("a node's list of documents is cut short");
  const std::string_view frame = in.substr(4, length);
  in.remove_prefix(4 + length);
  return frame;
}

}  // namespace

void NodeReader::walk(Xid after, const std::function<void(const capture::Document&)>& visit) {
  Answer page;
  do {
    page = ask(after, page.cursor.empty() ? "" : "&cursor=" + page.cursor, "");
    for (const capture::Document& document : page.documents) visit(document);
  } while (!page.cursor.empty());
}

std::vector<capture::Document> NodeReader::read(std::span<const Key> keys, std::optional<Xid> after) {
  std::string body;
  for (const Key& key : keys) append_frame(body, key);
  return ask(after, "", std::move(body)).documents;
}

std::vector<Key> NodeReader::keys_above(const std::optional<Key>& start, std::size_t limit) {
  // A letter leads the cursor, since a key may be empty.
  Answer page = ask(std::nullopt, fmt::format("&limit={}{}", limit, start ? "&cursor=k" + base64url(*start) : ""), "");
  std::vector<Key> keys;
  for (capture::Document& document : page.documents) {
    if (keys.size() < limit) keys.push_back(std::move(document.key));
  }
  return keys;
}

NodeReader::Answer NodeReader::ask(std::optional<Xid> after, const std::string& parameters, std::string body) {
  const http::Request request{
      "POST",
      fmt::format("/internal/documents?generation={}&collection={}&timeout_ms=1000{}{}", raw(generation_),
                  collection_.name, after ? fmt::format("&after_xid={}", raw(*after)) : "", parameters),
      {},
      std::move(body)};
  const TimePoint deadline = Clock::now() + patience_;
  for (;; std::this_thread::sleep_for(100ms)) {
    http::Response response;
    try {
      response = http::call_node(node_, secret_, encrypt_, request, patience_ + 2s);
    } catch (const std::runtime_error& error) {
      throw NodeUnavailable(error.what());
    }
    if (response.status == 200) return decode(response.body);
    // It has not heard of the generation, is loading it, or is behind.
    const bool may_pass = response.status == 404 || response.status == 503 || response.status == 504;
    if (!may_pass || Clock::now() >= deadline) throw NodeUnavailable(response.body);
  }
}

NodeReader::Answer NodeReader::decode(std::string_view body) {
  Answer answer{std::string(take_frame(body))};
  for (Update update; !body.empty();) {
    codec_.decode(take_frame(body), update);
    capture::Document& document = answer.documents.emplace_back(capture::Document{update.key});
    document.values.resize(collection_.fields.size());
    for (FieldValue& value : update.values) document.values.at(value.field) = std::move(value.value);
  }
  return answer;
}

}  // namespace freshet::audit
