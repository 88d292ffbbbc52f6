#include <fmt/core.h>

#include <boost/json/parse.hpp>

#include "bench/targets/http_socket.h"
#include "bench/targets/target.h"

namespace freshet::bench {
namespace {

class OpenSearchTarget : public Target {
 public:
  explicit OpenSearchTarget(const TargetAddress& where) : server_(where.address) {}

  std::string request_for(const Query& query) const override { return server_.post(kSearch, body_for(query)); }

  void search(const std::string& request, Answer* answer) override {
    const std::string_view body = server_.exchange(request);
    if (answer == nullptr) return;
    const boost::json::object found = boost::json::parse(body).as_object();
    for (const auto& hit : found.at("hits").at("hits").as_array()) {
      answer->ids.push_back(std::stoll(hit.at("_id").as_string().c_str()));
    }
    if (!found.contains("aggregations")) return;
    answer->total = found.at("hits").at("total").at("value").as_int64();
    for (const auto& aggregation : found.at("aggregations").as_object()) {
      for (const auto& bucket : aggregation.value().at("buckets").as_array()) {
        answer->counts[bucket.at("key").as_string().c_str()] = bucket.at("doc_count").as_int64();
      }
    }
  }

  void insert(std::span<const Listing> listings) override {
    std::string lines;
    for (const Listing& l : listings) {
      lines += fmt::format(R"({{"index":{{"_id":"{}"}}}})"
                           "\n"
                           R"({{"title":"{}","category":"{}","condition":"{}","seller":"{}","price":{},"ends_at":"{}",)"
                           R"("status":"{}"}})"
                           "\n",
                           l.id, l.title, l.category, l.condition, l.seller, l.price_cents, format_time(l.ends_at),
                           l.status);
    }
    bulk(lines, false);
  }

  void set_prices(std::span<const PriceChange> changes, bool urgent) override {
    std::string lines;
    for (const auto& [id, cents] : changes) {
      lines += fmt::format("{{\"update\":{{\"_id\":\"{}\",\"retry_on_conflict\":3}}}}\n{{\"doc\":{{\"price\":{}}}}}\n",
                           id, cents);
    }
    bulk(lines, urgent);
  }

  bool shows(PriceChange change) override {
    const std::string body =
        fmt::format(R"({{"query":{{"bool":{{"filter":[{{"term":{{"_id":"{}"}}}},{{"term":{{"price":{}}}}}]}}}}}})",
                    change.id, change.price_cents);
    return server_.exchange(server_.post(kSearch, body)).find("\"_source\"") != std::string_view::npos;
  }

 private:
  static constexpr std::string_view kSearch = "/listings/_search?request_cache=false";

  static std::string body_for(const Query& query) {
    const std::string words = fmt::format(R"({{"match":{{"title":{{"query":"{}","operator":"and"}}}}}})", query.text);
    const std::string category = fmt::format(R"({{"term":{{"category":"{}"}}}})", query.category);
    std::string must;
    std::string filter = R"({"term":{"status":"active"}})";
    std::string rest = R"("track_total_hits":false)";
    switch (query.kind) {
      case QueryKind::words:
        must = words;
        break;
      case QueryKind::filtered:
        filter += fmt::format(R"(,{},{},{{"range":{{"price":{{"gte":{},"lte":{}}}}}}})", words, category,
                              query.min_cents, query.max_cents);
        rest += R"(,"sort":["price"])";
        break;
      case QueryKind::facets:
        must = words;
        rest = R"("track_total_hits":true,"aggs":{"category":{"terms":{"field":"category","size":20}},)"
               R"("condition":{"terms":{"field":"condition"}},"price":{"range":{"field":"price","ranges":[)"
               R"({"key":"0","to":1000},{"key":"1000","from":1000,"to":5000},{"key":"5000","from":5000,"to":20000},)"
               R"({"key":"20000","from":20000}]}}})";
        break;
      case QueryKind::browse:
        filter += "," + category;
        rest += R"(,"sort":["ends_at"])";
        break;
      case QueryKind::prefix:
        filter += fmt::format(R"(,{{"prefix":{{"title":"{}"}}}})", query.text);
        break;
    }
    return fmt::format(R"({{"query":{{"bool":{{"must":[{}],"filter":[{}]}}}},{}}})", must, filter, rest);
  }

  void bulk(const std::string& lines, bool refresh) {
    const std::string route = fmt::format("/listings/_bulk?filter_path=errors&refresh={}", refresh);
    if (server_.exchange(server_.post(route, lines)) != R"({"errors":false})") {
      throw std::runtime_error("OpenSearch refused part of a bulk request");
    }
  }

  HttpSocket server_;
};

}  // namespace

std::unique_ptr<Target> connect_opensearch(const TargetAddress& where) {
  return std::make_unique<OpenSearchTarget>(where);
}

}  // namespace freshet::bench
