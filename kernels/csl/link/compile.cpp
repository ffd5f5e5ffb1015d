#include "kernels/csl/link/compile.hpp"

#include <algorithm>

#include "kernels/csl/comptime/evaluator.hpp"
#include "kernels/csl/link/link.hpp"
#include "sim/core/random.hpp"

namespace wsesim::csl {
namespace {

// Finds the image that a PE can share with an earlier one of its family. Compiling is deterministic, so two
// PEs have the same formulas up to the first pin at which their values differ. The pins therefore form a
// tree.
class Variants {
 public:
  explicit Variants(const Executable& executable) : executable_(executable) {}

  std::optional<std::uint32_t> find(std::span<const Wide> inputs) {
    if (forks_.empty()) return std::nullopt;
    std::size_t done = 0;
    for (std::size_t fork = 0, depth = 0;; ++depth) {
      const Formulas& formulas = executable_.images[forks_[fork].image]->formulas;
      const bool is_leaf = depth == formulas.pins().size();
      const std::size_t end = is_leaf ? formulas.size() : formulas.pins()[depth].steps_before;
      if (!formulas.work_out(done, end, inputs, values_)) return std::nullopt;
      if (is_leaf) return forks_[fork].image;
      done = end;
      const auto next = forks_[fork].next.find(values_[formulas.pins()[depth].formula]);
      if (next == forks_[fork].next.end()) return std::nullopt;
      fork = next->second;
    }
  }

  void add(std::uint32_t image) {
    if (forks_.empty()) forks_.push_back({image});
    std::size_t fork = 0;
    for (const Formulas::Pin& pin : executable_.images[image]->formulas.pins()) {
      const auto [next, is_new] = forks_[fork].next.try_emplace(pin.value, forks_.size());
      fork = next->second;
      if (is_new) forks_.push_back({image});
    }
  }

 private:
  struct Fork {
    std::uint32_t image;  // One whose pins lead through here.
    std::map<Wide, std::size_t> next;
  };

  const Executable& executable_;
  std::vector<Fork> forks_;
  std::vector<Wide> values_;
};

void compile_family(const Family& family, Workspace& workspace, Layout& layout, Executable& executable,
                    LineNumbers& lines) {
  Variants variants(executable);
  std::vector<Wide> inputs;
  for (std::size_t member = 0; member < family.members.size(); ++member) {
    family.differing_numbers(member, inputs);
    std::optional<std::uint32_t> image = variants.find(inputs);
    if (!image) {
      const Coord pe = executable.machine.mesh.coord(family.members[member]);
      Evaluator evaluator(workspace, layout);
      try {
        evaluator.compile_pe(*family.tree, family.parameters_of(member, evaluator.code.formulas), family.at);
      } catch (CompileError& error) {
        error.add_note(family.at, fmt::format("in the code of PE {}", pe));
        throw;
      }
      image = executable.images.size();
      executable.images.push_back(link(std::move(evaluator.code), pe, workspace, executable, lines));
      variants.add(*image);
    }
    const bool needs_inputs = !executable.images[*image]->pe_constants.empty() ||
                              !executable.images[*image]->patches.empty() ||
                              !executable.images[*image]->setup.first_dsrs.empty();
    executable.pes[family.members[member]] = {
        *image, static_cast<std::uint32_t>(needs_inputs ? inputs.size() : 0), executable.inputs.size()};
    if (needs_inputs) executable.inputs.insert(executable.inputs.end(), inputs.begin(), inputs.end());
  }
}

void check_colors(const Executable& executable) {
  for (std::size_t pe = 0; pe < executable.pes.size(); ++pe) {
    for (const auto& [color, config] : executable.images[executable.pes[pe].image]->setup.colors) {
      const std::vector<std::uint32_t>& numbers = executable.colors.of_pe[color];
      if (numbers.empty() || numbers[pe] == 0) continue;
      throw CompileError(config.second, fmt::format("the layout already configures colour {} at PE {}", color,
                                                    executable.machine.mesh.coord(pe)));
    }
  }
}

// The vendor's memcpy takes these for itself. Here it needs none, but the program would fail on the machine.
void warn_of_reserved(const Executable& executable, Workspace& workspace) {
  const auto check = [&](bool is_reserved, Position at, std::string_view what, int number) {
    if (is_reserved && !at.file->is_library)
      workspace.warn(at, fmt::format("memcpy reserves {} {}", what, number));
  };
  const auto is_reserved_color = [](int color) { return color >= 21 && color <= 23; };
  bool has_memcpy = false;
  for (const std::unique_ptr<Image>& image : executable.images) {
    if (!image->interface.notes.contains("memcpy")) continue;
    has_memcpy = true;
    const PeSetup& setup = image->setup;
    for (const auto& [color, config] : setup.colors)
      check(is_reserved_color(color), config.second, "colour", color);
    for (const BoundTask& task : setup.tasks)
      check(task.id == 27 || task.id == 28 || task.id == 30 || (task.id >= 33 && task.id <= 37),
            task.entry.at, "task id", task.id);
    // On WSE-2 a program may borrow the queues between copies.
    if (executable.arch == Arch::Wse2) continue;
    for (const auto& [queue, given] : setup.input_queues) check(queue <= 1, given.at, "input queue", queue);
    for (const auto& [queue, given] : setup.output_queues) check(queue == 0, given.at, "output queue", queue);
  }
  for (int color = 0; color < kMaxColors && has_memcpy; ++color) {
    const std::vector<std::uint32_t>& numbers = executable.colors.of_pe[color];
    if (!numbers.empty())
      check(is_reserved_color(color), executable.colors.configs[std::ranges::max(numbers)].second, "colour",
            color);
  }
}

// Counting slows a PE and takes memory, so a large rectangle has a sample, with at least one PE of each code.
void choose_profiled_pes(Executable& executable) {
  constexpr std::size_t kWholeUpTo = 1024;
  constexpr std::size_t kSample = 256;
  const std::size_t count = executable.pes.size();
  std::vector<bool> has_one(executable.images.size());
  for (std::size_t pe = 0; pe < count; ++pe) {
    const std::uint32_t image = executable.pes[pe].image;
    executable.is_profiled[pe] = count <= kWholeUpTo || mix_bits(pe) % count < kSample || !has_one[image];
    has_one[image] = true;
  }
}

}  // namespace

std::shared_ptr<const Executable> compile(const Options& options, const Machine& machine) {
  Workspace workspace(options, machine);
  Layout layout;
  // Parameters may refer to the layout's functions and globals, so its evaluator stays.
  Evaluator top(workspace, layout);
  top.run_layout(workspace.load(options.file, {}), top.top_parameters());

  auto executable = std::make_shared<Executable>(
      Executable{machine, options.arch, workspace.types.address, workspace.half->scalar});
  executable->machine.mesh = *layout.rectangle;
  executable->pes.resize(layout.rectangle->size());
  executable->is_profiled.resize(layout.rectangle->size());
  LineNumbers lines(executable->lines);
  for (const Family& family : layout.families) compile_family(family, workspace, layout, *executable, lines);
  executable->colors = std::move(layout.colors);
  check_colors(*executable);
  warn_of_reserved(*executable, workspace);
  if (options.profiles) choose_profiled_pes(*executable);

  for (Layout::Export& each : layout.exports) executable->exported_names.push_back(std::move(each.name));
  executable->files = std::move(workspace.files);
  executable->strings = std::move(workspace.recorded_strings);
  executable->warnings = std::move(workspace.warnings);
  executable->printed = std::move(workspace.printed);
  return executable;
}

}  // namespace wsesim::csl
