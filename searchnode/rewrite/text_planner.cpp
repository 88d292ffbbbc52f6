#include "searchnode/rewrite/text_planner.h"

#include <algorithm>

#include "searchnode/rewrite/clauses.h"
#include "searchnode/rewrite/optional_words.h"
#include "searchnode/rewrite/spelling_correction.h"

namespace freshet::rewrite {

class TextPlanner::Rounds {
 public:
  Rounds(const Collection& collection, const Synonyms& synonyms, const TextRequest& request)
      : synonyms_(synonyms),
        fields_(collection, request),
        q_(request.q),
        match_(request.match),
        drop_order_(request.drop_order),
        typos_(request.typos),
        units_(parse_units(request)),
        blank_(units_.empty() && is_blank(request)),
        stats_(request.fields) {
    mark_stop_words(units_, q_, fields_);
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
    return write_clauses(fields_, units_, expansions_, match_, dropped(), stats_);
  }

  PlanNotes notes() const {
    return units_.empty() ? PlanNotes() : note_clauses(fields_, units_, expansions_, stats_, q_);
  }

  bool is_on_trial() const { return attempt_ < attempts_.size(); }
  void relax() { ++attempt_; }

  Interpretation interpretation() const {
    Interpretation said{.corrections = corrections_of(units_, q_)};
    for (std::size_t at = 0; at < units_.size(); ++at) {
      if (std::ranges::count(dropped(), at) == 0) continue;
      const std::uint32_t begin = units_[at].words.front().begin;
      said.dropped.push_back({begin, q_.substr(begin, units_[at].words.back().end - begin)});
    }
    if (!said.corrections.empty() || !said.dropped.empty()) said.q = q_;
    return said;
  }

 private:
  enum class Stage { loosening, correcting, done };

  /// Goes on until something must be asked.
  void advance() {
    expand();
    while (stage_ != Stage::done && stats_request() == nullptr) {
      const bool changed = stage_ == Stage::loosening ? loosen_units(units_, stats_)
                                                      : correct_units(units_, expansions_, typos_, match_, stats_);
      if (stats_request() != nullptr) return;
      stage_ = stage_ == Stage::loosening ? Stage::correcting : Stage::done;
      if (changed) expand();
    }
    if (match_ == WordMatch::relax && !units_.empty() && stats_request() == nullptr) {
      attempts_ = relaxations(units_, expansions_, unit_idfs(units_, expansions_, stats_), drop_order_);
    }
  }

  std::span<const std::size_t> dropped() const {
    return is_on_trial() ? attempts_[attempt_] : std::span<const std::size_t>();
  }

  void expand() { expansions_ = expand_units(units_, match_, fields_, synonyms_, stats_); }

  const Synonyms& synonyms_;
  SearchedFields fields_;
  std::string q_;
  WordMatch match_;
  DropOrder drop_order_;
  TypoMode typos_;
  std::vector<Unit> units_;
  bool blank_;
  TermStatsCache stats_;
  std::vector<Expansion> expansions_;
  Stage stage_ = Stage::loosening;
  std::vector<std::vector<std::size_t>> attempts_;
  std::size_t attempt_ = 0;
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

bool TextPlanner::is_on_trial() const {
  return rounds_->is_on_trial();
}

void TextPlanner::relax() {
  rounds_->relax();
}

PlanNotes TextPlanner::notes() const {
  return rounds_->notes();
}

Interpretation TextPlanner::interpretation() const {
  return rounds_->interpretation();
}

}  // namespace freshet::rewrite
