#include "searchnode/query/message_codec.h"

#include "searchnode/query/compact_form.h"

namespace freshet::inline query {
namespace {

constexpr std::uint32_t kMessageVersion = 1;

template <typename Message>
std::string encode_message(const Message& message) {
  std::string bytes;
  CompactWriter writer(bytes);
  writer.put(kMessageVersion);
  writer.put(message);
  return bytes;
}

template <typename Message>
std::shared_ptr<Message> decode_message(std::string_view bytes) {
  CompactReader reader(bytes);
  if (const auto version = reader.take<std::uint32_t>(); version != kMessageVersion) {
    throw FormatError("a query message has format version " + std::to_string(version) + ", and this node reads " +
                      std::to_string(kMessageVersion) + "; upgrade it");
  }
  auto message = std::make_shared<Message>(reader.take<Message>());
  reader.expect_end();
  return message;
}

}  // namespace

std::string encode_request(const ColumnRequest& request) {
  return encode_message(request);
}

ColumnRequestPtr decode_request(std::string_view bytes) {
  return decode_message<ColumnRequest>(bytes);
}

std::string encode_response(const ColumnResponse& response) {
  return encode_message(response);
}

ColumnResponsePtr decode_response(std::string_view bytes) {
  return decode_message<ColumnResponse>(bytes);
}

}  // namespace freshet::inline query
