#include "verdict/shared_observations.hpp"

#include <flakecast/threads.hpp>

#include "verdict/evidence/red_outlines.hpp"

namespace flakecast::verdict {
namespace {

void outline_reds(const history::RepositoryHistory& repository, const VerdictRequest& request,
                  index::SharedObservations& shared) {
  const index::SeriesIndex series(repository, request.clues, request.parameters);
  const index::RedIndex reds(repository, series, shared.signatures, request.clues, {}, request.parameters);
  for (const index::Red& red : reds.all()) {
    shared.outlines[red.number_in_whole] =
        evidence::outline_by_record(repository.history(), series, red, request.parameters);
  }
}

}  // namespace

index::SharedObservations observe_shared(const History& whole, std::span<const std::vector<RecordId>> repositories,
                                         const VerdictRequest& request) {
  index::SharedObservations shared{index::Signatures(whole, request.is_generic)};
  if (repositories.size() == 1) repositories = {};
  if (!repositories.empty()) shared.outlines.resize(std::ranges::count_if(whole.records(), is_red));
  for_each_in_parallel(1 + repositories.size(), [&](size_t piece) {
    if (piece == 0) {
      shared.machines = index::MachineIndex(whole);
    } else {
      outline_reds(history::RepositoryHistory(whole, repositories[piece - 1]), request, shared);
    }
  });
  return shared;
}

}  // namespace flakecast::verdict
