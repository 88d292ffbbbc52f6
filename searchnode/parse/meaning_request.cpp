#include "searchnode/parse/meaning_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/schema/vector.h"

namespace freshet::parse {
namespace {

/// Where a request has both `q` and `vector`, and nobody has said.
constexpr double kEvenShare = 0.5;

class MeaningReader {
 public:
  MeaningReader(const ScopedCollection& scoped, const Parameters& parameters, SearchSpec& spec)
      : scoped_(scoped), parameters_(parameters), spec_(spec), given_(parameters.find("vector")) {
    if (given_ != nullptr && given_->is_string() && given_->text.empty()) given_ = nullptr;
  }

  void read(const std::optional<Blend>& continued) {
    const std::optional<double> stated = number("semantic", 0, 1);
    Meaning meaning{.nearest = {.min_similarity = number("min_similarity", -1e38, 1e38),
                                .exact = parameters_.flag("exact").value_or(false),
                                .effort = number("vector_effort", 0.1, 100).value_or(1)}};
    const std::optional<std::uint64_t> count = parameters_.count("neighbours", kMaxNeighbours);
    if (count == 0) throw QueryError(fmt::format("neighbours must be from 1 to {}, not 0", kMaxNeighbours));
    if (given_ != nullptr && spec_.like) throw QueryError("like takes the place of vector; give only one of them");

    // Later pages go on as the first began, also if that had to do without meaning.
    meaning.blend = spec_.plan ? continued.value_or(Blend{.share = 0}) : Blend{.share = share(stated)};
    meaning.is_scaled = spec_.plan || meaning.blend.share == 1;
    if (meaning.blend.share == 0 || (given_ == nullptr && !has_words())) return;
    const std::optional<FieldIndex> field = choose_field(stated || given_ != nullptr || continued);
    if (!field) return;
    meaning.nearest.field = *field;
    if (!spec_.plan) meaning.blend.neighbours = count.value_or(usual_count(meaning));
    meaning.nearest.count = needed_count(meaning.blend);
    const std::optional<Grouping>& grouping = spec_.query.group_by;
    if (grouping && grouping->field.field == scoped_.collection().distinct) meaning.nearest.distinct = grouping->field;
    if (given_ != nullptr) {
      meaning.nearest.vector = read_vector(field_at(*field));
    } else if (!spec_.like) {
      take_embedding(meaning);
    }
    spec_.meaning = std::move(meaning);
  }

 private:
  const Field& field_at(FieldIndex field) const { return scoped_.collection().fields[field]; }
  bool has_words() const { return spec_.like || spec_.text.q.find_first_not_of(" \t\r\n") != std::string::npos; }

  std::optional<double> number(std::string_view name, double least, double most) const {
    const std::optional<std::string_view> text = parameters_.filled(name);
    if (!text) return std::nullopt;
    const std::optional<double> value = expression::parse_double(*text);
    if (!value || !(*value >= least && *value <= most)) {
      throw QueryError(fmt::format("{} must be a number from {} to {}, not {}", name, least, most, quote(*text)));
    }
    return value;
  }

  double share(std::optional<double> stated) const {
    const double usual = scoped_.collection().semantic;
    if (given_ == nullptr) return stated.value_or(usual);
    return has_words() ? stated.value_or(usual > 0 ? usual : kEvenShare) : 1;
  }

  /// If the request does not `insist` on meaning, it is empty where none fits.
  std::optional<FieldIndex> choose_field(bool insist) const {
    const bool embeds = given_ == nullptr && !spec_.like;
    if (const std::optional<std::string_view> name = parameters_.filled("vector_field")) {
      const NamedField named = scoped_.names().find(*name);
      if (!named.is(FieldType::vector)) throw QueryError("vector_field needs a vector field, not " + named.describe());
      if (embeds && named.field().embedder.empty()) {
        throw QueryError(named.describe() + " has no embedder to turn q into a vector; give one in vector");
      }
      return named.index;
    }
    std::vector<FieldIndex> fitting = scoped_.names().all();
    std::erase_if(fitting, [&](FieldIndex field) {
      return field_at(field).type != FieldType::vector || (embeds && field_at(field).embedder.empty());
    });
    if (fitting.empty() && insist) {
      throw QueryError(fmt::format("{} has no vector field{}", quote(scoped_.collection().name),
                                   embeds ? " with an embedder, which semantic needs for q" : ""));
    }
    if (fitting.size() > 1 && insist && !(spec_.plan && given_ == nullptr)) {
      throw QueryError(fmt::format("vector_field must say which to search, such as {} or {}",
                                   quote(field_at(fitting[0]).name), quote(field_at(fitting[1]).name)));
    }
    return fitting.empty() ? std::nullopt : std::optional(fitting[0]);
  }

  std::uint32_t usual_count(const Meaning& meaning) const {
    if (meaning.nearest.min_similarity) return kMaxNeighbours;
    // Beside words the number must not grow with the offset, since it would change the scores.
    const std::uint32_t page_end = spec_.query.limit + (meaning.blend.share == 1 ? spec_.offset : 0);
    return std::clamp(page_end, kDefaultNeighbours, kMaxNeighbours);
  }

  /// A first page of the nearest, and nothing else, needs none beyond it but the one that says that there are more.
  std::uint32_t needed_count(const Blend& blend) const {
    const ColumnQuery& query = spec_.query;
    const bool only_the_nearest = blend.share == 1 && !query.count && !query.after && !query.boost && !query.group_by &&
                                  query.refines.empty() && query.facets.empty() && query.aggregates.empty() &&
                                  query.sort == std::vector<SortKey>{{}} && !spec_.wants_notes;
    return only_the_nearest ? std::min(blend.neighbours, spec_.offset + query.limit + 1) : blend.neighbours;
  }

  std::vector<float> read_vector(const Field& field) const {
    JsonValue parsed;
    if (given_->is_string()) {
      const bool bracketed = given_->text.find('[') != std::string::npos;
      parsed = read_json("vector", bracketed ? given_->text : "[" + given_->text + "]");
    }
    const JsonValue& array = given_->is_string() ? parsed : *given_;
    if (!array.is_array()) throw QueryError("vector must be an array of numbers, such as [0.1, -0.7]");
    std::vector<float> numbers;
    numbers.reserve(array.items.size());
    for (const JsonValue& item : array.items) {
      const std::optional<double> value = expression::parse_double(item.text);
      if (!value) throw QueryError(fmt::format("vector[{}] is not a number", numbers.size()));
      numbers.push_back(static_cast<float>(std::clamp(*value, -1e38, 1e38)));
    }
    if (const std::string problem = vector_problem(field, numbers); !problem.empty()) {
      throw QueryError(fmt::format("vector does not fit {}: it {}", quote(field.name), problem));
    }
    if (field.metric == Metric::cosine && std::ranges::count(numbers, 0.0F) == std::ssize(numbers)) {
      throw QueryError("vector is all zeros, which has no cosine with any other");
    }
    return numbers;
  }

  void take_embedding(Meaning& meaning) const {
    const Field& field = field_at(meaning.nearest.field);
    const QueryVector embedded = scoped_.query_vector(field, spec_.text.q);
    if (embedded.vector && vector_problem(field, *embedded.vector).empty()) {
      meaning.nearest.vector = *embedded.vector;
      return;
    }
    meaning.problem = embedded.problem.empty() ? "the embedder gave no vector that fits" : embedded.problem;
    // By words alone, a later page would repeat some hits and skip others.
    if (spec_.plan && !embedded.is_pending()) {
      throw QueryError("the next page needs the meaning of q, but " + meaning.problem, Problem::unavailable);
    }
  }

  const ScopedCollection& scoped_;
  const Parameters& parameters_;
  SearchSpec& spec_;
  const JsonValue* given_;  ///< `vector`
};

}  // namespace

void read_meaning(const ScopedCollection& scoped, const Parameters& parameters, const std::optional<Blend>& continued,
                  SearchSpec& spec) {
  MeaningReader(scoped, parameters, spec).read(continued);
}

}  // namespace freshet::parse
