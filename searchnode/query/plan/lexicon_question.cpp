#include "searchnode/query/plan/lexicon_question.h"

#include <algorithm>

#include "common/runtime/error.h"
#include "searchnode/query/plan/lexicon_question.pb.h"

namespace freshet {
namespace {

constexpr std::uint32_t kLexiconFormat = 1;

template <typename Message>
Message parse_versioned(std::string_view bytes, const std::string& what) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) throw FormatError(what + " is damaged");
  if (message.version() != kLexiconFormat) {
    throw FormatError(what + " has format " + std::to_string(message.version()) + ", but this node reads format " +
                      std::to_string(kLexiconFormat));
  }
  return message;
}

}  // namespace

void LexiconAnswer::merge(LexiconAnswer other) {
  documents += other.documents;
  fields.resize(std::max(fields.size(), other.fields.size()));
  for (std::size_t i = 0; i < other.fields.size(); ++i) {
    fields[i].documents += other.fields[i].documents;
    fields[i].length += other.fields[i].length;
  }
  if (findings.empty()) {
    findings = std::move(other.findings);
    return;
  }
  std::vector<Finding> sums;
  sums.reserve(findings.size() + other.findings.size());
  for (auto ours = findings.begin(), theirs = other.findings.begin();
       ours != findings.end() || theirs != other.findings.end();) {
    const bool take_ours = theirs == other.findings.end() || (ours != findings.end() && *ours < *theirs);
    Finding& next = take_ours ? *ours++ : *theirs++;
    if (!sums.empty() && sums.back().probe == next.probe && sums.back().field == next.field &&
        sums.back().text == next.text) {
      sums.back().documents += next.documents;
    } else {
      sums.push_back(std::move(next));
    }
  }
  findings = std::move(sums);
}

std::string encode_question(const LexiconQuestion& question) {
  pb::LexiconQuestion message;
  message.set_version(kLexiconFormat);
  message.mutable_fields()->Add(question.fields.begin(), question.fields.end());
  for (const Probe& probe : question.probes) {
    auto& out = *message.add_probes();
    out.set_kind(static_cast<std::uint32_t>(probe.kind));
    out.set_text(probe.text);
  }
  return message.SerializeAsString();
}

LexiconQuestion decode_question(std::string_view bytes) {
  const auto message = parse_versioned<pb::LexiconQuestion>(bytes, "a lexicon question");
  LexiconQuestion question{.fields = {message.fields().begin(), message.fields().end()}};
  for (const auto& probe : message.probes()) {
    if (probe.kind() > static_cast<std::uint32_t>(Probe::Kind::splits)) {
      throw FormatError("a lexicon question has a probe of kind " + std::to_string(probe.kind()) +
                        ", which this node does not know");
    }
    question.probes.push_back({static_cast<Probe::Kind>(probe.kind()), probe.text()});
  }
  return question;
}

std::string encode_answer(const LexiconAnswer& answer) {
  pb::LexiconAnswer message;
  message.set_version(kLexiconFormat);
  message.set_documents(answer.documents);
  for (const FieldSize& field : answer.fields) {
    auto& out = *message.add_fields();
    out.set_documents(field.documents);
    out.set_length(field.length);
  }
  for (const Finding& finding : answer.findings) {
    auto& out = *message.add_findings();
    out.set_probe(finding.probe);
    out.set_field(finding.field);
    out.set_text(finding.text);
    out.set_documents(finding.documents);
  }
  return message.SerializeAsString();
}

LexiconAnswer decode_answer(std::string_view bytes) {
  const auto message = parse_versioned<pb::LexiconAnswer>(bytes, "a lexicon answer");
  LexiconAnswer answer{.documents = message.documents()};
  for (const auto& field : message.fields()) answer.fields.push_back({field.documents(), field.length()});
  for (const auto& finding : message.findings()) {
    answer.findings.push_back({finding.probe(), finding.field(), finding.text(), finding.documents()});
  }
  if (!std::ranges::is_sorted(answer.findings)) throw FormatError("a lexicon answer is out of order");
  return answer;
}

}  // namespace freshet
