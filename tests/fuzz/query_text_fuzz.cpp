// Any q is planned, run and highlighted, or refused for a limit. The first byte chooses the options.

#include <array>
#include <string>

#include "common/runtime/error.h"
#include "searchnode/api/response/highlighter.h"
#include "searchnode/execute/collect_term_stats.h"
#include "searchnode/execute/search.h"
#include "searchnode/rewrite/suggester.h"
#include "searchnode/rewrite/text_planner.h"

namespace freshet {
namespace {

constexpr auto kTitles = std::to_array<std::string_view>({
    "Sony WH-1000XM4 headphones 16GB",
    "Men's t-shirt, size S, made in the U.S.A.",
    "Stud 2 in. x 4 in. 1½ 3.5 mm 5 gal",
    "C++ and C# for AT&T televisions",
    "耐克运动鞋 ポケモンカード 🔥",
    "Straße Café Холодильник back pack",
});

index::ReadView small_index() {
  const Collection items{.name = "items",
                         .key = {KeyType::integer},
                         .fields = {{.name = "title", .language = "en"}, {.name = "titel", .language = "de"}},
                         .synonyms = {{"tv", "television"}, {"rucksack", "back pack"}}};
  index::ColumnIndex index({.schema = {{items}}}, Column{0}, {.background = false});
  UpdateCodec codec;
  Batch batch;
  for (const std::string_view title : kTitles) {
    const Update put{.key = integer_key(static_cast<std::int64_t>(batch.updates.size())),
                     .values = {{0, std::string(title)}, {1, std::string(title)}}};
    batch.updates.push_back(codec.encode(put));
  }
  index.apply(batch);
  return index.read();
}

void search(const rewrite::TextRequest& request) {
  static const index::ReadView view = small_index();
  static const rewrite::Synonyms synonyms(view.collection(0));
  rewrite::TextPlanner planner(view.collection(0), synonyms, request);
  for (int round = 0; planner.stats_request() != nullptr; ++round) {
    invariant(round < 10, "planning comes to an end");
    planner.accept(execute::collect_term_stats(*planner.stats_request(), view, {}));
  }
  const ColumnQuery query{.text = planner.plan()};
  execute::search(view, query);

  std::string unmarked;
  api::highlight(query.text, view.collection(0).fields[1], request.q, {.open = "", .close = "", .escape_html = false},
                 unmarked);
  invariant(unmarked == request.q, "highlighting only adds tags");

  const rewrite::Suggester suggester(request);
  suggester.suggestions(execute::collect_term_stats(suggester.stats_request(), view, {}), 10);
}

}  // namespace
}  // namespace freshet

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace freshet;
  if (size == 0) return 0;
  const unsigned options = data[0];
  try {
    search({.q = std::string(data + 1, data + size),
            .fields = {0, 1},
            .match = (options & 1U) != 0 ? rewrite::WordMatch::any : rewrite::WordMatch::all,
            .typos = static_cast<rewrite::TypoMode>((options >> 3U) % 3),
            .prefix = (options & 2U) != 0,
            .operators = (options & 4U) != 0});
  } catch (const TextLimitError&) {
    return -1;
  }
  return 0;
}
