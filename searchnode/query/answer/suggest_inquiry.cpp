#include <utility>

#include "searchnode/query/answer/inquiries.h"
#include "searchnode/query/language/conditions.h"
#include "searchnode/query/plan/suggester.h"
#include "searchnode/query/request/search_request.h"

namespace freshet::query {
namespace {

/// Plans the words before the last, then counts the last one's completions among the documents that match.
class SuggestInquiry final : public Inquiry {
 public:
  SuggestInquiry(Access access, SearchSpec spec)
      : access_(std::move(access)),
        matching_(std::move(spec.query)),
        suggester_(spec.text),
        planner_(access_.collection(), access_.prepared().synonyms, suggester_.context()) {
    for (Refine& refine : std::exchange(matching_.refines, {})) {
      matching_.filter = conjunction(std::move(matching_.filter), std::move(refine.filter));
    }
  }

  TaskPtr next_task() override {
    if (suggestions_) {
      return nullptr;
    }
    if (const LexiconQuestion* question = planner_.question()) {
      return lexicon_task(access_.everything(), *question);
    }
    matching_.text = planner_.plan();
    return lexicon_task(matching_, suggester_.question());
  }

  void accept(std::span<Reply> replies) override {
    if (const LexiconQuestion* question = planner_.question()) {
      planner_.accept(merge_answers(*question, replies));
    } else {
      suggestions_ = suggester_.suggestions(merge_answers(suggester_.question(), replies), matching_.limit);
    }
  }

  void write(JsonWriter& json, const Freshness&) const override {
    json.key("suggestions").begin_array();
    for (const Suggestion& suggestion : *suggestions_) {
      json.begin_object().key("text").string(suggestion.text).key("count").integer(suggestion.count).end_object();
    }
    json.end_array();
  }

 private:
  Access access_;
  ColumnQuery matching_;
  Suggester suggester_;
  TextPlanner planner_;
  std::optional<std::vector<Suggestion>> suggestions_;
};

}  // namespace

InquiryPtr suggest_inquiry(Access access, const Parameters& parameters) {
  SearchSpec spec = read_matching(access, parameters);
  return std::make_unique<SuggestInquiry>(std::move(access), std::move(spec));
}

}  // namespace freshet::query
