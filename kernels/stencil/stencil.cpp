#include "kernels/stencil/stencil.hpp"

#include "kernels/host_link/host_link.hpp"
#include "kernels/stencil/language/workload_keys.hpp"
#include "kernels/stencil/reference/reference.hpp"
#include "kernels/stencil/reporting.hpp"
#include "kernels/stencil/schedule/schedule.hpp"
#include "sim/core/current_step.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace stencil {
namespace {

constexpr std::array kAxisNames{"x", "y", "z"};

// Two names leave the third axis inside the PE.
Triple read_axes(const Setting& setting) {
  std::vector<int> order;
  for (const Setting& item : setting.as_list()) {
    order.push_back(
        static_cast<int>(std::ranges::find(kAxisNames, lower_case(item.as_text())) - kAxisNames.begin()));
  }
  if (order.size() == 2) order.push_back(kAxes - order[0] - order[1]);
  if (!std::ranges::is_permutation(order, Triple{0, 1, 2}))
    throw InputError("expected x, y and z, in any order");
  return {order[0], order[1], order[2]};
}

std::vector<int> read_block(const Setting& setting) {
  if (lower_case(setting.text) == "auto") return {};
  std::vector<int> block;
  for (const Setting& item : setting.as_list()) {
    block.push_back(
        static_cast<int>(std::clamp<std::int64_t>(item.as_integer(), 0, std::numeric_limits<int>::max())));
  }
  if (block.size() != 2 || std::ranges::count(block, 0) > 0)
    throw InputError("expected auto, or two sizes from 1");
  return block;
}

class StencilKernel final : public Kernel {
 public:
  void declare(Parameters& p) override {
    keys_.declare(p);
    p.add({"axes", "list of x, y and z", "",
           "The grid's axes that lie along the mesh's width, along its height, and inside a PE.",
           [this](const Setting& given) { order_ = read_axes(given); },
           [this] {
             Setting list = Setting::list();
             for (const int axis : order_) list.items.push_back(Setting::scalar(kAxisNames[axis]));
             return list;
           }});
    p.add({"block", "auto, or list of 2 integers", "columns",
           "What a PE holds along the mesh's width and height. auto: the fewest that cover the grid.",
           [this](const Setting& given) { choices_.block = read_block(given); },
           [this] {
             Setting list = choices_.block.empty() ? Setting::scalar("auto") : Setting::list();
             for (const int side : choices_.block)
               list.items.push_back(Setting::scalar(std::to_string(side)));
             return list;
           }});
    p.choice(
        "exchange", choices_.exchange, {"auto", "neighbor", "multicast"},
        "neighbor: PEs relay what comes from further away. multicast: switches do. auto: multicast for a "
        "radius above 1, where it is possible.");
    p.integer("chunks", choices_.chunks, {1, 1'000'000}, "chunks",
              "Parts of a PE's column that are exchanged and computed in turn. auto: the fewest that fit.");
    p.flag("overlap", choices_.overlap, "Do the work that needs no halo while the first halo is on its way.");
    p.flag(
        "factor", choices_.factor,
        "Share coefficients, use multiply-adds and add arrivals as they come. If false, compute as written.");
    p.flag("extrapolate", extrapolate_,
           "Simulate a long run only until the cycles a step are steady, unless output.values asks for its "
           "values.");
  }

  bool times_host_link() const override { return true; }

  void check_keys() const override { keys_.workload(); }

  void read_workload(const RunSettings& /*settings*/, Report& /*report*/) override {
    work_ = keys_.workload();
  }
  std::any workload() const override { return &work_; }

  Program load(const RunSettings& settings, Report& report) override {
    if (settings.data == DataHome::Host) require_room_for_link(settings.machine);
    read_workload(settings, report);
    Plan made = make_plan(work_.transposed(order_), settings.machine, choices_);
    initial_.emplace(work_, settings.seed, order_);
    const Plan& plan = schedule_.emplace(std::move(made), settings.machine, *initial_).plan();

    int levels = 0;
    for (int slot = 0; slot < plan.rotation.slots(); ++slot) {
      levels = std::max(levels, static_cast<int>(plan.rotation.ring(slot).size()));
    }
    counter_.emplace(work_.steps, extrapolate_ && !settings.store_values, levels - 1);

    report_choices(choices_, plan, report);
    report_plan(work_, order_, plan, settings.machine.mesh, report);
    report_needs(work_, settings, report);
    const StepBound bound = schedule_->step_bound();
    report.bounds.push_back({"compute", fmt::format("PE {}", bound.at), bound.cycles * work_.steps});
    report.host_bytes = memory_bytes(settings);
    return schedule_->program(counter_->simulated_steps());
  }

  void run(Host& host) override {
    const RunSettings& settings = host.settings();
    const bool is_from_host = settings.data == DataHome::Host;
    // Every field goes in once, and those that a step updates come out.
    HostLink link(host, extrapolate_);
    if (is_from_host) link.transact(Way::In, {copy_of(std::ssize(work_.fields), settings.machine)});
    counter_->run(host, [&](int steps) { return schedule_->program(steps); });
    if (is_from_host) {
      const std::int64_t inputs = std::ranges::count(work_.fields, kNoNode, &Field::update);
      link.transact(Way::Out, {copy_of(std::ssize(work_.fields) - inputs, settings.machine)});
      link.report();
    }
    const int verified_steps = settings.numerics ? verify(host.result(), host.report()) : 0;
    report_speed(schedule_->plan(), host, *counter_, verified_steps);
    if (settings.store_values) store_values(host.result(), host.report());
  }

 private:
  HostCopy copy_of(std::int64_t fields, const Machine& machine) const {
    const Plan& plan = schedule_->plan();
    return HostCopy::of_words(machine.mesh, [&](Coord at) {
      return fields * link_words(machine, plan.memory->type(), plan.tiling.block_of(at).cells());
    });
  }

  FieldReader initial_fields() const {
    return [this](int field, Triple first, std::span<float> values) { initial_->fill(field, first, values); };
  }
  FieldReader fields_before(int step, const Result& result) const {
    return [this, step, &result](int field, Triple first, std::span<float> values) {
      schedule_->read(result, step, field, first, values);
    };
  }

  std::int64_t memory_bytes(const RunSettings& settings) const {
    constexpr std::int64_t kBytesPerPe = 1600;  // Measured without numerics.
    const Plan& plan = schedule_->plan();
    const std::int64_t bytes = kBytesPerPe * static_cast<std::int64_t>(settings.machine.mesh.size());
    if (!settings.numerics) return bytes;
    const std::int64_t arrays = plan.memory->sram_bytes() - settings.machine.pe.reserved_bytes;
    const std::int64_t messages = Box{{}, plan.tiling.block}.cells() * bytes_of(plan.memory->type());
    return bytes + (arrays + messages) * static_cast<std::int64_t>(plan.tiling.used().size()) +
           reference_bytes(work_, static_cast<int>(std::min<std::int64_t>(work_.steps, 3)));
  }

  // Returns how many steps are verified. The bound of a whole run grows with each step, until it may allow
  // anything. So the last step is also checked alone, from the time level that the PEs still hold.
  int verify(const Result& result, Report& report) const {
    const CurrentStep step("verifying");
    constexpr double kMostDrift = 0.05;
    const Workload& placed = schedule_->plan().work;
    const int steps = counter_->simulated_steps();
    schedule_->touch_fields(result);
    const FieldReader end = fields_before(steps, result);
    const Verification whole = compare_with_reference(placed, order_, steps, initial_fields(), end);
    Verification& found = report.verification.emplace(
        steps == 1 ? whole
                   : compare_with_reference(placed, order_, 1, fields_before(steps - 1, result), end));
    if (found.unchecked > 0) {
      report.warnings.push_back(
          fmt::format("after step {}, {} outputs overflow or divide by a value near zero", steps,
                      with_commas(found.unchecked)));
    }
    const bool is_all_checked = whole.unchecked == 0 && whole.max_relative_error() <= kMostDrift;
    Verification of_whole = whole;
    of_whole.outputs = of_whole.unchecked = 0;
    found.merge(of_whole);
    if (!is_all_checked && steps > 1) {
      found.covers = fmt::format("step {} of {}", steps, with_commas(work_.steps));
    } else if (counter_->extrapolates()) {
      found.covers = fmt::format("the first {} of {} steps", steps, with_commas(work_.steps));
    }
    return !found.verified() ? 0 : is_all_checked ? steps : 1;
  }

  Dataset dataset(const char* folder, int field, const FieldReader& read) const {
    const Triple grid = schedule_->plan().work.grid;
    std::vector<float> values(work_.whole().cells());
    std::vector<float> column(grid[2]);
    for (int x = 0; x < grid[0]; ++x) {
      for (int y = 0; y < grid[1]; ++y) {
        read(field, {x, y, 0}, column);
        for (int z = 0; z < grid[2]; ++z) values[initial_->index_of({x, y, z})] = column[z];
      }
    }
    std::vector<Axis> axes;
    for (int axis = 0; axis < kAxes; ++axis) {
      axes.push_back({kAxisNames[axis], static_cast<std::size_t>(work_.grid[axis])});
    }
    return {fmt::format("/values/{}/{}", folder, work_.fields[field].name), "1", std::move(axes),
            std::move(values)};
  }

  void store_values(const Result& result, Report& report) const {
    const int steps = counter_->simulated_steps();
    for (int field = 0; field < std::ssize(work_.fields); ++field) {
      report.datasets.push_back(dataset("input", field, initial_fields()));
      report.datasets.push_back(dataset("output", field, fields_before(steps, result)));
    }
  }

  WorkloadKeys keys_;
  Triple order_{0, 1, 2};
  Choices choices_;
  bool extrapolate_ = true;

  Workload work_;
  std::optional<InitialValues> initial_;
  std::optional<Schedule> schedule_;
  std::optional<StepCounter> counter_;
};

}  // namespace
}  // namespace stencil

KernelType stencil_kernel() {
  return {"stencil", "A stencil on a 2D or 3D grid, written as update expressions.",
          [] { return std::make_unique<stencil::StencilKernel>(); }};
}

}  // namespace wsesim
