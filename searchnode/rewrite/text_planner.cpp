#include "searchnode/rewrite/text_planner.h"

#include "searchnode/rewrite/clauses.h"
#include "searchnode/rewrite/spelling_correction.h"

namespace freshet::rewrite {

class TextPlanner::Rounds {
 public:
  Rounds(const Collection& collection, const Synonyms& synonyms, const TextRequest& request)
      : collection_(collection),
        synonyms_(synonyms),
        match_(request.match),
        typos_(request.typos),
        units_(parse_units(request)),
        blank_(units_.empty() && is_blank(request)),
        stats_(request.fields) {
    advance();
  }

  const TermStatsRequest* stats_request() const { return stats_.stats_request(); }

  void accept(TermStats merged) {
    stats_.accept(std::move(merged));
    advance();
  }

  TextPlan plan() const {
    if (blank_) return {};
    if (units_.empty()) return {.clauses = {{.role = TextPlan::Role::required}}};
    return write_clauses(collection_, units_, expansions_, match_, stats_);
  }

 private:
  enum class Stage { loosening, correcting, done };

  /// Goes on until something must be asked.
  void advance() {
    read();
    while (stage_ != Stage::done && stats_request() == nullptr) {
      const bool changed = stage_ == Stage::loosening ? loosen_units(units_, stats_)
                                                      : correct_units(units_, expansions_, typos_, stats_);
      if (stats_request() != nullptr) return;
      stage_ = stage_ == Stage::loosening ? Stage::correcting : Stage::done;
      if (changed) read();
    }
  }

  void read() { expansions_ = expand_units(units_, match_, synonyms_, stats_); }

  const Collection& collection_;
  const Synonyms& synonyms_;
  WordMatch match_;
  TypoMode typos_;
  std::vector<Unit> units_;
  bool blank_;
  TermStatsCache stats_;
  std::vector<Expansion> expansions_;
  Stage stage_ = Stage::loosening;
};

TextPlanner::TextPlanner(const Collection& collection, const Synonyms& synonyms, const TextRequest& request)
    : rounds_(std::make_unique<Rounds>(collection, synonyms, request)) {}
TextPlanner::TextPlanner(TextPlanner&&) noexcept = default;
TextPlanner& TextPlanner::operator=(TextPlanner&&) noexcept = default;
TextPlanner::~TextPlanner() = default;

const TermStatsRequest* TextPlanner::stats_request() const {
  return rounds_->stats_request();
}

void TextPlanner::accept(TermStats merged) {
  rounds_->accept(std::move(merged));
}

TextPlan TextPlanner::plan() const {
  return rounds_->plan();
}

}  // namespace freshet::rewrite
