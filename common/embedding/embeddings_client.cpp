#include "common/embedding/embeddings_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <cmath>
#include <limits>

#include "common/json/json_writer.h"

namespace freshet {
namespace {

constexpr std::size_t kQuotedAnswerBytes = 300;
/// Twice what a number takes on an indented line of its own.
constexpr std::size_t kAnswerBytesPerNumber = 80;
constexpr std::size_t kAnswerOverheadBytes = 1 << 20;
constexpr std::chrono::seconds kLongestRetryAfter = std::chrono::hours(1);

const boost::json::value* member_of(const boost::json::value& object, std::string_view name) {
  return object.is_object() ? object.get_object().if_contains(name) : nullptr;
}

Embedding read_embedding(const boost::json::value& entry, std::size_t dimensions) {
  const boost::json::value* numbers = member_of(entry, "embedding");
  if (numbers == nullptr || !numbers->is_array()) throw EmbeddingError(R"(it sent no array as "embedding")");
  if (const std::size_t size = numbers->get_array().size(); size != dimensions) {
    throw EmbeddingError(fmt::format("it sent a vector of {} dimensions, but the field has {}", size, dimensions));
  }
  Embedding embedding;
  embedding.reserve(dimensions);
  for (const boost::json::value& number : numbers->get_array()) {
    if (!number.is_number() || !(std::abs(number.to_number<double>()) <= std::numeric_limits<float>::max())) {
      throw EmbeddingError("it sent a vector with something other than finite numbers");
    }
    embedding.push_back(static_cast<float>(number.to_number<double>()));
  }
  if (std::ranges::all_of(embedding, [](float x) { return x == 0; })) throw EmbeddingError("it sent a vector of zeros");
  return embedding;
}

[[noreturn]] void fail_by_status(const http::WebResponse& response, std::string_view answer) {
  using Kind = EmbeddingError::Kind;
  const long status = response.status;
  const auto retry_after = std::clamp(response.retry_after, std::chrono::seconds(0), kLongestRetryAfter);
  Kind kind = status == 400 || status == 413 || status == 422 ? Kind::refused : Kind::failed;
  if (status == 429 || retry_after.count() > 0) kind = Kind::rate_limited;
  throw EmbeddingError(
      fmt::format("HTTP status {}{}{}", status, answer.empty() ? "" : ": ", answer.substr(0, kQuotedAnswerBytes)), kind,
      retry_after);
}

}  // namespace

std::vector<Embedding> parse_embeddings(std::string_view body, std::size_t count, std::size_t dimensions) {
  boost::system::error_code error;
  const boost::json::value answer = boost::json::parse(body, error);
  const boost::json::value* data = member_of(answer, "data");
  if (data == nullptr || !data->is_array()) {
    throw EmbeddingError(fmt::format(R"(it sent {}; `url` must speak OpenAI's embeddings API: {})",
                                     error ? "no JSON" : R"(no "data")", body.substr(0, kQuotedAnswerBytes)));
  }
  const boost::json::array& entries = data->get_array();
  if (entries.size() != count) {
    throw EmbeddingError(fmt::format("it sent {} vectors for {} texts", entries.size(), count));
  }
  std::vector<Embedding> embeddings(count);
  for (std::size_t position = 0; position < count; ++position) {
    // Some servers leave the index out.
    const boost::json::value* given = member_of(entries[position], "index");
    const std::size_t index = given != nullptr ? given->to_number<std::size_t>(error) : position;
    if (error || index >= count || !embeddings[index].empty()) {
      throw EmbeddingError(R"(it sent an "index" twice, or one that names no text)");
    }
    embeddings[index] = read_embedding(entries[position], dimensions);
  }
  return embeddings;
}

EmbeddingsClient::EmbeddingsClient(const EmbedderConfig& config)
    : url_(config.source["url"].string()),
      headers_{"Content-Type: application/json"},
      model_(config.model),
      send_dimensions_(config.send_dimensions) {
  if (!http::is_web_url(url_)) config.source["url"].fail("must be a URL that starts with http:// or https://");
  const std::string key = config.source["api_key"].string("");
  if (key.find_first_of("\r\n") != std::string::npos) config.source["api_key"].fail("must not hold a line break");
  if (!key.empty()) headers_.push_back("Authorization: Bearer " + key);
}

std::vector<Embedding> EmbeddingsClient::embed(std::span<const std::string> texts, std::size_t dimensions,
                                               Duration timeout, const std::function<void()>& heartbeat) {
  const std::string body = request_body(texts, dimensions);
  const std::size_t most_bytes = kAnswerOverheadBytes + texts.size() * dimensions * kAnswerBytesPerNumber;
  const TimePoint deadline = Clock::now() + timeout;
  std::string answer;
  const auto keep = [&](std::string_view piece) {
    if (answer.append(piece).size() > most_bytes) {
      throw EmbeddingError(fmt::format("it sent over {} bytes: too many for {} dimensions", most_bytes, dimensions));
    }
  };
  bool in_heartbeat = false;
  const auto keep_time = [&] {
    in_heartbeat = true;
    heartbeat();
    in_heartbeat = false;
    if (Clock::now() < deadline) return;
    throw EmbeddingError(fmt::format("timed out after {} ms", timeout / std::chrono::milliseconds(1)));
  };
  http::WebResponse response;
  try {
    response = web_.send({.url = url_, .headers = headers_, .body = body}, keep, keep_time);
  } catch (const std::runtime_error& error) {
    if (in_heartbeat) throw;
    throw EmbeddingError(error.what());
  }
  if (response.status / 100 != 2) fail_by_status(response, answer);
  return parse_embeddings(answer, texts.size(), dimensions);
}

std::string EmbeddingsClient::request_body(std::span<const std::string> texts, std::size_t dimensions) const {
  std::string body;
  JsonWriter json(body);
  json.begin_object().key("model").string(model_).key("input").begin_array();
  for (const std::string& text : texts) json.string(text);
  json.end_array();
  if (send_dimensions_) json.key("dimensions").integer(dimensions);
  json.end_object();
  return body;
}

}  // namespace freshet
