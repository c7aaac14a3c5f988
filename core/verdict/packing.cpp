#include "verdict/packing.hpp"

#include <tsl/robin_map.h>

#include <cstring>

#include "model/wire.hpp"

namespace flakecast::verdict {
namespace {

using evidence::Counts;

/// Names each field once, for both directions.
void visit_job(auto& wire, auto& job, auto& basis) {
  wire.plain(job.cause, job.confidence, job.p_retry_pass, job.weights, job.no_runner, job.p_own_fault, basis.marked,
             basis.weighed, basis.trust_in_stories);
  for (auto* text : {&job.reason, &job.text.line, &job.text.signature, &job.clue}) wire.text(*text);
}

void visit_fact(auto& wire, auto& fact) {
  wire.plain(fact.favours, fact.opposes, fact.subject);
  wire.text(fact.text);
}

void visit_test(auto& wire, auto& test, auto& basis) {
  wire.plain(test.cause, test.confidence, test.weights, basis.marked, basis.marked_in_run);
  wire.text(test.text.line);
  wire.text(test.text.signature);
  wire.counts(basis.counts);
}

/// A text or a set of counts is written as a number, and in full after it the first time.
class Packer {
 public:
  void add(const Verdicts& verdicts, uint32_t red) {
    const Verdict& job = verdicts.jobs[red];
    const JobBasis& basis = verdicts.job_bases[red];
    visit_job(*this, job, basis);
    out_.number(basis.facts.size());
    for (const KeptFact& fact : basis.facts) visit_fact(*this, fact);
    const auto tests = std::span(verdicts.tests).subspan(job.tests.first, job.tests.count);
    out_.number(std::ranges::find(tests, basis.test, &TestVerdict::test) - tests.begin());
    for (const TestVerdict& test : tests) visit_test(*this, test, verdicts.basis_of(test));
  }

  void plain(const auto&... values) { (out_.bytes({reinterpret_cast<const char*>(&values), sizeof values}), ...); }
  void text(fc_str value) { text(from_abi(value)); }
  void text(std::string_view value) {
    if (is_new(texts_, value)) out_.text(value);
  }
  void counts(const Counts* value) {
    if (is_new(counts_, value)) plain(*value);
  }

  std::string take() { return out_.take(); }

 private:
  bool is_new(auto& numbers, const auto& value) {
    const auto [entry, added] = numbers.try_emplace(value, numbers.size());
    out_.number(entry->second);
    return added;
  }

  model::WireWriter out_;
  tsl::robin_map<std::string_view, uint32_t> texts_;
  std::unordered_map<const Counts*, uint32_t> counts_;
};

class Unpacker {
 public:
  Unpacker(std::string_view packed, std::pmr::memory_resource& memory) : in_(packed), allocator_(&memory) {}

  void fill(const History& whole, uint32_t red, Verdicts& verdicts) {
    Verdict& job = verdicts.jobs[red];
    JobBasis& basis = verdicts.job_bases[red];
    visit_job(*this, job, basis);
    const size_t count = in_.count();
    const std::span facts(allocator_.allocate_object<KeptFact>(count), count);
    for (KeptFact& fact : facts) visit_fact(*this, *std::construct_at(&fact));
    basis.facts = facts;
    const size_t clearest = in_.below(job.tests.count + 1);
    for (uint32_t place = job.tests.first; const Array<Result> tries : failed_tests(whole, whole.record(job.record))) {
      verdicts.tests[place].test = tries.back().test;
      visit_test(*this, verdicts.tests[place], verdicts.test_bases[place]);
      ++place;
    }
    basis.test = clearest < job.tests.count ? verdicts.tests[job.tests.first + clearest].test : kNone;
  }

  void plain(auto&... values) {
    (std::memcpy(static_cast<void*>(&values), in_.bytes(sizeof values).data(), sizeof values), ...);
  }
  void text(fc_str& value) {
    std::string_view view;
    text(view);
    value = to_abi(view);
  }
  void text(std::string_view& value) {
    const size_t number = in_.below(texts_.size() + 1);
    if (number == texts_.size()) {
      const std::string_view read = in_.text();
      char* copy = allocator_.allocate_object<char>(read.size());
      texts_.emplace_back(copy, read.copy(copy, read.size()));
    }
    value = texts_[number];
  }
  void counts(const Counts*& value) {
    const size_t number = in_.below(counts_.size() + 1);
    if (number == counts_.size()) plain(*counts_.emplace_back(allocator_.new_object<Counts>()));
    value = counts_[number];
  }

 private:
  model::WireReader in_;
  std::pmr::polymorphic_allocator<> allocator_;
  std::vector<std::string_view> texts_;
  std::vector<Counts*> counts_;
};

}  // namespace

PackedVerdicts pack_verdicts(const Verdicts& verdicts, std::span<const uint32_t> reds) {
  Packer packer;
  for (const uint32_t red : reds) packer.add(verdicts, red);
  std::string bytes = packer.take();
  bytes.shrink_to_fit();
  return std::make_shared<const std::string>(std::move(bytes));
}

std::unique_ptr<std::pmr::memory_resource> unpack_verdicts(std::string_view packed, const History& whole,
                                                           std::span<const uint32_t> reds, Verdicts& verdicts) {
  auto memory = std::make_unique<std::pmr::monotonic_buffer_resource>();
  Unpacker unpacker(packed, *memory);
  for (const uint32_t red : reds) unpacker.fill(whole, red, verdicts);
  return memory;
}

}  // namespace flakecast::verdict
