#include <fmt/core.h>

#include "bench/targets/listings_table.h"

namespace freshet::bench {
namespace {

/// The table itself, with a GIN index on a stored `tsvector`.
class PostgresTarget : public Target {
 public:
  explicit PostgresTarget(const TargetAddress& where) : table_(where.database) {}

  std::string request_for(const Query& query) const override {
    const std::string active =
        "select id, title, category, condition, seller, price, ends_at, status from listings "
        "where status = 'active'";
    const std::string words = fmt::format("plainto_tsquery('simple', '{}')", query.text);
    std::string ranked = fmt::format("{0} and words @@ {1} order by ts_rank(words, {1}) desc limit 10", active, words);
    switch (query.kind) {
      case QueryKind::words:
        return ranked;
      case QueryKind::filtered:
        return fmt::format("{} and words @@ {} and category = '{}' and price between {} and {} order by price limit 10",
                           active, words, query.category, price_text(query.min_cents), price_text(query.max_cents));
      case QueryKind::facets:
        // One pass over the matches gives both; the rows of counts have no id.
        return fmt::format(
            "with matches as materialized (select *, ts_rank(words, {0}) as rank, "
            "(array[0, 1000, 5000, 20000])[width_bucket(price, array[0, 10, 50, 200]::numeric[])] as band "
            "from listings where status = 'active' and words @@ {0}) "
            "(select id, title, null::int8 from matches order by rank desc limit 10) union all "
            "select null, coalesce(category, condition, band::text), count(*) from matches "
            "group by grouping sets (category, condition, band, ())",
            words);
      case QueryKind::browse:
        return fmt::format("{} and category = '{}' order by ends_at limit 10", active, query.category);
      case QueryKind::prefix:
        break;
    }
    return fmt::format("{} and words @@ to_tsquery('simple', '{}:*') limit 10", active, query.text);
  }

  void search(const std::string& request, Answer* answer) override {
    const pg::Result rows = table_.connection().script(request);
    if (answer == nullptr) return;
    for (const pg::Row& row : rows) {
      if (!row.is_null(0)) {
        answer->ids.push_back(row.integer(0));
      } else {
        (row.is_null(1) ? answer->total : answer->counts[row.text(1)]) = row.integer(2);
      }
    }
  }

  void insert(std::span<const Listing> listings) override { table_.insert(listings); }
  void set_prices(std::span<const PriceChange> changes, bool /*urgent*/) override { table_.set_prices(changes); }

  bool shows(PriceChange change) override {
    return !table_.connection()
                .exec_prepared("select from listings where id = $1 and price = $2",
                               {change.id, price_text(change.price_cents)})
                .empty();
  }

 private:
  ListingsTable table_;
};

}  // namespace

std::unique_ptr<Target> connect_postgres(const TargetAddress& where) {
  return std::make_unique<PostgresTarget>(where);
}

}  // namespace freshet::bench
