#include "sw/jobs/evolve.hpp"

#include <cstdio>
#include <future>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/stopwatch.hpp"
#include "sw/evolution/drawing.hpp"
#include "sw/jobs/dataset.hpp"
#include "sw/jobs/evolve_npu.hpp"
#include "sw/jobs/evolve_plan.hpp"
#include "sw/painting/animation.hpp"
#include "sw/report/csv.hpp"
#include "sw/report/set_files.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;
using evolution::Champion;
using Legs = std::vector<evolution::Leg>;

constexpr int kMaxRenderSide = 8192;
constexpr int kTimeLapseSide = 128;
constexpr double kSecondsBetweenFrames = 0.08;
/// The first saves come sooner, so that a kill never costs more than about half of the work.
constexpr double kLeastSecondsBetweenSaves = 0.5;
constexpr double kMostSecondsBetweenSaves = 10;

/// One worker's share of the islands, under mpirun.
class BreedIslands {
 public:
  static constexpr std::string_view kName = "evolve";
  struct Setup {
    painting::Subject subject;
    evolution::Options options;

    void fields(auto& archive) { archive(subject, options); }
  };
  using Request = Legs;
  using Result = Legs;

  explicit BreedIslands(const Setup& setup)
      : painting_(setup.subject), breeder_(painting_.problem(), setup.options) {}
  Result operator()(Request legs) {
    breeder_.advance(legs);
    return legs;
  }

 private:
  painting::Painting painting_;
  evolution::Breeder breeder_;
};

std::string render_name(const std::array<int, 2>& size) {
  return fmt::format("best_{}x{}.png", size[0], size[1]);
}

std::string png(const data::Picture& picture) { return data::imaging().encode(picture, ".png"); }

class Session {
 public:
  Session(const Settings& settings, const EvolveRequest& request, const Observer& observer)
      : settings_(settings),
        request_(request),
        observer_(observer),
        plan_(plan_evolution(settings, request)),
        size_(plan_.subject.size),
        painting_(plan_.subject),
        evolution_(painting_.problem(), plan_.state,
                   {.count = workers::rank_count() > 1 ? 1 : settings.jobs}) {
    settings_.model = request.out;
    if (!plan_.is_for_npu()) {
      if (settings.vcd.empty() && settings.fst.empty()) return;
      throw InputError(
          "this search is not for the NPU, so it has no waveform; start one with --npu");
    }
    const evolution::Limits& limits = plan_.state.options.limits;
    require_painter_fits(settings, painting_.bumps().width(), limits.max_layers, limits.max_nodes);
  }

  EvolveResult run() {
    claim_folder();
    const std::vector<fs::path> outdated = outdated_pictures();
    search();
    result_.best.seconds = clock_.seconds();
    result_.pixel_evaluations = evolution_.samples();
    result_.target = picture(plan_.subject.target);
    start_saving();
    saving_.get();
    result_.files.push_back(request_.out / kEvolutionFile);

    const std::optional<Champion> champion = evolution_.state().champion();
    if (!champion) {
      throw std::runtime_error(
          "no network has matched a pixel yet; go on with --resume, or raise --tolerance or "
          "--work-limit");
    }
    result_.best = frame(*champion, result_.best.seconds);
    if (request_.watch) request_.watch(result_.best);
    warn_of_work_limit(champion->network);
    for (const fs::path& picture : outdated) fs::remove(picture);
    write_results(*champion);
    if (plan_.is_for_npu()) run_on_npu(champion->network);
    result_.interrupted = observer_.cancelled();
    return std::move(result_);
  }

 private:
  void claim_folder() const {
    std::vector<std::string> names{kEvolutionFile, "best.png",    "timelapse.png",
                                   "fitness.svg",  "fitness.csv", "network.svg"};
    for (const auto& size : request_.renders) {
      for (const int side : size) {
        evolution::require_within("a side of a picture to render", side, 1, kMaxRenderSide);
      }
      names.push_back(render_name(size));
    }
    if (plan_.is_for_npu()) names.insert(names.end(), {"npu.png", painter_name()});
    for (const std::string& name : names) {
      const fs::path file = request_.out / name;
      refuse_to_replace(file, {request_.target});
      if (request_.force || request_.resume || !fs::exists(file)) continue;
      throw InputError(
          "{}: it exists; use --resume to go on, --force to replace it, or another --out",
          file.string());
    }
    require_writable_folder(request_.out, "--out");
  }

  /// Those of a search that this one replaces, which would pass for this one's.
  [[nodiscard]] std::vector<fs::path> outdated_pictures() const {
    std::vector<fs::path> pictures;
    if (request_.resume || !fs::exists(request_.out / kEvolutionFile)) return pictures;
    for (const fs::path& file : fs::directory_iterator(request_.out)) {
      const std::string name = file.filename();
      std::array<int, 2> size{};
      const bool is_render = std::sscanf(name.c_str(), "best_%4dx%4d", &size[0], &size[1]) == 2 &&
                             name == render_name(size);
      if ((is_render || name == "npu.png") && fs::is_regular_file(file) &&
          !fs::equivalent(file, request_.target)) {
        pictures.push_back(file);
      }
    }
    return pictures;
  }

  void search() {
    evolution::Goal goal{.generations = request_.generations, .fitness = request_.target_fitness};
    if (request_.generations == 0) {
      goal.generations = std::numeric_limits<std::uint32_t>::max();
      goal.seconds = kDefaultEvolveSeconds;
    }
    if (request_.seconds > 0) goal.seconds = request_.seconds;
    const std::uint32_t first = evolution_.state().generation();
    if (request_.resume) {
      observer_.note(first < goal.generations
                         ? fmt::format("resuming at generation {}, with the saved options", first)
                         : fmt::format("it is at generation {} already; --generations counts "
                                       "from the search's start",
                                       first));
    }
    if (workers::rank_count() > 1) spread_over_ranks();

    clock_ = {};
    double next_save = kLeastSecondsBetweenSaves;
    double next_frame = 0;
    evolution_.run(goal, [&](const evolution::State& state) {
      const double now = clock_.seconds();
      if (now >= next_save) {
        start_saving();
        next_save = now + std::min(now, kMostSecondsBetweenSaves);
      }
      if (now >= next_frame) {
        const double bred = 1.0 * (state.generation() - first) / (goal.generations - first);
        show(state, std::min(1.0, std::max(bred, now / goal.seconds)));
        next_frame = now + kSecondsBetweenFrames;
      }
      return !observer_.cancelled();
    });
  }

  void spread_over_ranks() {
    const workers::Pool pool{settings_.jobs, observer_.interrupt};
    const auto crew = std::make_shared<workers::Crew<BreedIslands>>(
        pool, BreedIslands::Setup{plan_.subject, plan_.state.options});
    const std::size_t hands = std::min(workers::capacity(pool), plan_.state.options.island_count());
    // Empty shares start MPI and the workers, so that this takes none of the search's time.
    crew->map(std::vector<Legs>(hands));
    evolution_.delegate([crew, hands](Legs& legs) {
      const std::size_t sent = legs.size();
      std::vector<Legs> shares(hands);
      for (std::size_t at = 0; at < sent; ++at) shares[at % hands].push_back(std::move(legs[at]));
      legs.clear();
      for (Legs& share : crew->map(shares)) std::ranges::move(share, std::back_inserter(legs));
      return legs.size() == sent;
    });
  }

  void show(const evolution::State& state, double fraction) const {
    const std::optional<Champion> best = state.champion();
    observer_.progress({"evolving", fraction,
                        fmt::format("generation {}, fitness {:.3f}", state.generation(),
                                    best ? best->fitness : 0)});
    if (best && request_.watch) request_.watch(frame(*best, clock_.seconds()));
  }

  void warn_of_work_limit(const evolution::Network& network) const {
    evolution::Trial trial(network, painting_.problem(), plan_.state.options.work_limit);
    trial.run();
    if (!trial.ran_out()) return;
    observer_.note(
        fmt::format("the best network ran out of work, and was selected on {} of {} pixels; start "
                    "again with a higher --work-limit",
                    trial.samples(), size_ * size_));
  }

  void write_results(const Champion& champion) {
    write("best.png", png(result_.best.picture));
    for (const auto& [width, height] : request_.renders) {
      write(render_name({width, height}),
            png({{height, width, painting::kChannels},
                 painting_.paint(champion.network, width, height, settings_.jobs)}));
    }
    std::vector<Champion> history = evolution_.state().history;
    if (history.empty() || history.back() != champion) history.push_back(champion);
    const painting::Canvas canvas(painting_.bumps(), kTimeLapseSide, kTimeLapseSide, 0,
                                  kTimeLapseSide);
    write("timelapse.png",
          painting::animated_png(
              kTimeLapseSide, static_cast<int>(history.size()),
              [&](int at) { return canvas.paint(history[at].network); }, settings_.jobs));

    std::vector<report::Json::Object> rows;
    rows.reserve(history.size());
    for (const auto& [generation, fitness, network] : history) {
      rows.push_back({{"generation", generation},
                      {"fitness", fitness},
                      {"layers", network.depth()},
                      {"axioms", network.axiom_count()}});
    }
    write("fitness.svg", evolution::draw_curve(history));
    write("fitness.csv", report::to_csv(rows));
    write("network.svg", evolution::draw_network(champion.network));
  }

  void run_on_npu(const evolution::Network& network) {
    save_painter(settings_, painting_, size_, network);
    result_.files.push_back(request_.out / painter_name());
    if (observer_.cancelled()) return;
    result_.npu = paint_on_npu(settings_, painting_, size_, observer_);
    if (!result_.npu) return;
    NpuPainting& npu = *result_.npu;
    npu.fitness = painting_.fitness(npu.picture.pixels);
    for (std::size_t at = 0; at < npu.picture.pixels.size(); ++at) {
      npu.largest_difference =
          std::max(npu.largest_difference,
                   std::abs(npu.picture.pixels[at] - result_.best.picture.pixels[at]));
    }
    write("npu.png", png(npu.picture));
  }

  /// The search goes on while the disk works.
  void start_saving() {
    if (saving_.valid()) saving_.get();
    saving_ = std::async(std::launch::async, write_file, request_.out / kEvolutionFile,
                         evolution::encode_checkpoint(evolution_.state(), plan_.notes()));
  }
  void write(const std::string& name, std::string_view bytes) {
    write_file(result_.files.emplace_back(request_.out / name), bytes);
  }

  [[nodiscard]] EvolveFrame frame(const Champion& champion, double elapsed) const {
    painting::Pixels pixels = painting_.paint(champion.network);
    return {champion.generation, painting_.fitness(pixels), elapsed, champion.network.widths(),
            picture(std::move(pixels))};
  }
  [[nodiscard]] data::Picture picture(painting::Pixels pixels) const {
    return {{size_, size_, painting::kChannels}, std::move(pixels)};
  }
  [[nodiscard]] std::string painter_name() const {
    return report::SetLocation{request_.out, kPainterPrefix}.weights_name(0);
  }

  Settings settings_;
  const EvolveRequest& request_;
  const Observer& observer_;
  EvolvePlan plan_;
  int size_;
  painting::Painting painting_;
  evolution::Evolution evolution_;
  Stopwatch clock_;
  EvolveResult result_;
  std::future<void> saving_;
};

}  // namespace

EvolveResult evolve(const Settings& settings, const EvolveRequest& request,
                    const Observer& observer) {
  return Session(settings, request, observer).run();
}

}  // namespace synapsex::jobs
