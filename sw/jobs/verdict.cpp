#include "sw/jobs/verdict.hpp"

#include <algorithm>

namespace synapsex::jobs {
namespace {

/// For each class, the mean over the members of `term(member, class)`.
std::vector<float> average(std::span<const Member> members, const auto& term) {
  std::vector<float> averages(members.front().mean.size());
  for (std::size_t label = 0; label < averages.size(); ++label) {
    double sum = 0;
    for (const Member& member : members) sum += term(member, label);
    averages[label] = static_cast<float>(sum / static_cast<double>(members.size()));
  }
  return averages;
}

std::vector<float> mean_of(std::span<const Member> members) {
  return average(members,
                 [](const Member& member, std::size_t label) { return member.mean[label]; });
}

std::vector<int> votes_of(std::span<const Member> members) {
  std::vector<int> votes(members.front().mean.size());
  for (const Member& member : members) ++votes[member.label];
  return votes;
}

}  // namespace

std::vector<float> Verdict::mean() const { return mean_of(members); }

std::vector<float> Verdict::variance() const {
  return average(members, [overall = mean()](const Member& member, std::size_t each) {
    const double offset = member.mean[each] - overall[each];
    return member.variance[each] + offset * offset;
  });
}

std::vector<int> Verdict::votes() const { return votes_of(members); }

double Verdict::uncertainty() const { return 1.0 - mean()[label]; }

int majority_vote(std::span<const Member> members) {
  const std::vector<float> mean = mean_of(members);
  const std::vector<int> votes = votes_of(members);
  int winner = 0;
  for (int label = 1; label < std::ssize(votes); ++label) {
    if (std::pair(votes[label], mean[label]) > std::pair(votes[winner], mean[winner]))
      winner = label;
  }
  return winner;
}

}  // namespace synapsex::jobs
