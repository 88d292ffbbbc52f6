#include "searchnode/query/plan/text_planner.h"

#include "searchnode/query/plan/clauses.h"
#include "searchnode/query/plan/revisions.h"

namespace freshet {

class TextPlanner::Rounds {
 public:
  Rounds(const Collection& collection, const Synonyms& synonyms, const TextRequest& request)
      : collection_(collection),
        synonyms_(synonyms),
        match_(request.match),
        typos_(request.typos),
        units_(plan::parse_units(request)),
        blank_(units_.empty() && plan::is_blank(request)),
        knowledge_(request.fields) {
    advance();
  }

  const LexiconQuestion* question() const { return knowledge_.question(); }

  void accept(LexiconAnswer merged) {
    knowledge_.accept(std::move(merged));
    advance();
  }

  TextPlan plan() const {
    if (blank_) return {};
    if (units_.empty()) return {.clauses = {{.role = TextPlan::Role::required}}};
    return plan::write_clauses(collection_, units_, readings_, match_, knowledge_);
  }

 private:
  enum class Stage { loosening, correcting, done };

  /// Goes on until something must be asked.
  void advance() {
    read();
    while (stage_ != Stage::done && question() == nullptr) {
      const bool changed = stage_ == Stage::loosening ? plan::loosen_units(units_, knowledge_)
                                                      : plan::correct_units(units_, readings_, typos_, knowledge_);
      if (question() != nullptr) return;
      stage_ = stage_ == Stage::loosening ? Stage::correcting : Stage::done;
      if (changed) read();
    }
  }

  void read() { readings_ = plan::read_units(units_, match_, synonyms_, knowledge_); }

  const Collection& collection_;
  const Synonyms& synonyms_;
  WordMatch match_;
  TypoMode typos_;
  std::vector<plan::Unit> units_;
  bool blank_;
  plan::Knowledge knowledge_;
  std::vector<plan::Reading> readings_;
  Stage stage_ = Stage::loosening;
};

TextPlanner::TextPlanner(const Collection& collection, const Synonyms& synonyms, const TextRequest& request)
    : rounds_(std::make_unique<Rounds>(collection, synonyms, request)) {}
TextPlanner::TextPlanner(TextPlanner&&) noexcept = default;
TextPlanner& TextPlanner::operator=(TextPlanner&&) noexcept = default;
TextPlanner::~TextPlanner() = default;

const LexiconQuestion* TextPlanner::question() const {
  return rounds_->question();
}

void TextPlanner::accept(LexiconAnswer merged) {
  rounds_->accept(std::move(merged));
}

TextPlan TextPlanner::plan() const {
  return rounds_->plan();
}

}  // namespace freshet
