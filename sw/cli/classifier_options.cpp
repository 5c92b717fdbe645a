#include "sw/cli/classifier_options.hpp"

namespace synapsex::cli {

std::vector<Option> with_classifier_options(std::vector<Option> own,
                                            jobs::ClassifierOptions& options) {
  own.insert(own.end(),
             {{"--program", &options.program, "In place of asm/classification.asm", "FILE"},
              {"--prefix", &options.prefix,
               "The saved set (default: the last that finished training)", "P"},
              {.name = "--passes",
               .value = &options.passes,
               .help = "Monte Carlo dropout passes",
               .least = 1,
               .most = isa::kMaxPasses},
              {"--max-cycles", &options.max_cycles, "Limit for each image; 0 for none"}});
  return own;
}

report::Json report_compared(Terminal& terminal, const jobs::Compared& compared) {
  if (compared.images > 0) {
    terminal.print("Lockstep: no mismatch in {} image(s), {} instructions and {} NPU jobs\n",
                   compared.images, compared.instructions, compared.npu_jobs);
  }
  return {{"images", compared.images},
          {"instructions_compared", compared.instructions},
          {"npu_jobs_compared", compared.npu_jobs}};
}

}  // namespace synapsex::cli
