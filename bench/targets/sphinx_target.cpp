#include <fmt/core.h>
#include <mariadb/mysql.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "bench/targets/target.h"
#include "common/runtime/endpoint.h"

namespace freshet::bench {
namespace {

/// A real-time index, over SphinxQL. Sphinx filters and groups integers much faster than strings, so keywords are
/// stored as their numbers.
class SphinxTarget : public Target {
 public:
  explicit SphinxTarget(const TargetAddress& where) {
    const Endpoint server = Endpoint::parse(where.address);
    check(mysql_real_connect(mysql_.get(), server.address.c_str(), "", "", nullptr, server.port, nullptr,
                             CLIENT_MULTI_STATEMENTS) != nullptr);
  }

  std::string request_for(const Query& query) const override {
    const std::string words = fmt::format("select * from listings where active = 1 and match('{}')", query.text);
    switch (query.kind) {
      case QueryKind::words:
        return words + " limit 10 option ranker = bm25, max_matches = 10";
      case QueryKind::filtered:
        return fmt::format(
            "{} and category = {} and price between {} and {} order by price asc limit 10 "
            "option ranker = none, max_matches = 10",
            words, number_in(query.category), query.min_cents, query.max_cents);
      case QueryKind::facets:
        return words +
               " limit 10 option ranker = bm25, max_matches = 300 facet category order by count(*) desc limit 20 "
               "facet condition facet interval(price, 1000, 5000, 20000) as band";
      case QueryKind::browse:
        // The category is also a word of its own field, which spares a scan of every row.
        return fmt::format(
            "select * from listings where active = 1 and match('@shelf {}') order by ends_at asc limit 10 "
            "option ranker = none, max_matches = 10",
            query.category);
      case QueryKind::prefix:
        break;
    }
    return fmt::format(
        "select * from listings where active = 1 and match('@title {}*') limit 10 "
        "option ranker = none, max_matches = 10, cutoff = 10",
        query.text);
  }

  void search(const std::string& request, Answer* answer) override {
    check(mysql_real_query(mysql_.get(), request.data(), request.size()) == 0);
    int facet = -1;
    do {
      const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> rows(mysql_store_result(mysql_.get()),
                                                                          mysql_free_result);
      while (MYSQL_ROW row = answer != nullptr ? mysql_fetch_row(rows.get()) : nullptr) note(facet, row, *answer);
      ++facet;
    } while (mysql_next_result(mysql_.get()) == 0);
  }

  void insert(std::span<const Listing> listings) override {
    std::string sql =
        "insert into listings (id, title, shelf, stored, category, condition, seller, price, ends_at, active) values";
    for (const Listing& l : listings) {
      sql +=
          fmt::format("({0},'{1}','{2}','{1}',{3},{4},{5},{6},{7},{8:d}),", l.id, l.title, l.category,
                      number_in(l.category), std::ranges::find(kConditions, l.condition) - kConditions.begin(),
                      number_in(l.seller), l.price_cents, l.ends_at.time_since_epoch().count(), l.status == "active");
    }
    sql.pop_back();
    search(sql, nullptr);
  }

  /// Sphinx scans its RAM chunk for each update, but looks ids up in a disk chunk.
  void finish_inserting() override { search("flush ramchunk listings", nullptr); }

  void set_prices(std::span<const PriceChange> changes, bool /*urgent*/) override {
    for (const auto& [id, cents] : changes)
      search(fmt::format("update listings set price = {} where id = {}", cents, id), nullptr);
  }

  bool shows(PriceChange change) override {
    Answer answer;
    search(fmt::format("select id from listings where id = {} and price = {}", change.id, change.price_cents), &answer);
    return !answer.ids.empty();
  }

 private:
  static std::string number_in(const std::string& keyword) {
    return keyword.substr(keyword.find_first_of("0123456789"));
  }

  /// Takes a row of the hits, which come first, or of a facet.
  static void note(int facet, MYSQL_ROW row, Answer& answer) {
    constexpr std::array<std::string_view, 4> kBands{"0", "1000", "5000", "20000"};
    const std::int64_t value = std::stoll(row[0]);
    if (facet < 0) return answer.ids.push_back(value);
    const std::string name(facet == 0   ? fmt::format("category{}", value)
                           : facet == 1 ? std::string(kConditions.at(value))
                                        : std::string(kBands.at(value)));
    answer.counts[name] = std::stoll(row[1]);
    if (facet == 1) answer.total += answer.counts[name];
  }

  void check(bool succeeded) {
    if (!succeeded) throw std::runtime_error(std::string("Sphinx: ") + mysql_error(mysql_.get()));
  }

  std::unique_ptr<MYSQL, decltype(&mysql_close)> mysql_{mysql_init(nullptr), mysql_close};
};

}  // namespace

std::unique_ptr<Target> connect_sphinx(const TargetAddress& where) {
  return std::make_unique<SphinxTarget>(where);
}

}  // namespace freshet::bench
