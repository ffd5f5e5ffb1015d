// Uses each C++ name in the tables of the tutorial of 0.1. It must go on compiling and loading unchanged.
// The first kernel runs. The second is there to be compiled and linked, and makes no sense as a program.
#include "kernels/host_link/host_link.hpp"
#include "kernels/plugin/plugin.hpp"

using namespace wsesim;

static_assert(std::is_class_v<HostLink>);

// Each PE of a row ends with twice the sum of 1, 2, 3...
class Doubled : public Kernel {
 public:
  void declare(Parameters& p) override { p.integer("refuse", refusal_, {0, 3}, "", "An exit code."); }

  Program load(const RunSettings& settings, Report& report) override {
    if (refusal_ == 2) throw InputError("refused as {}", "bad input");
    if (refusal_ == 3) throw FitError("refused as {}", "too large");
    const Mesh mesh = settings.machine.mesh;
    Program program(settings.machine);
    const Chain chain{Line::row(mesh, 0), {color_number(0), color_number(1)}};
    const Broadcast back{chain.line, color_number(2), mesh.width - 1};
    chain.route(program);
    back.route(program);
    const PhaseId phase = program.phase("doubling");
    for (int x = 0; x < mesh.width; ++x) {
      PeBuilder pe = program.at({x, 0});
      sum_ = pe.allocate<float>("sum", 1, Contents::of(std::vector{x + 1.0F}));
      pe.start("sum", [=, this](Pe& self) { return sum(self, chain, back, phase); });
    }
    report.lines.push_back({"Mine", "a line"});
    report.warnings.push_back("a warning");
    report.bounds.push_back({"latency", "the row", mesh.width});
    report.left_out.push_back("nothing");
    return program;
  }

  void conclude(const RunSettings& /*settings*/, const Result& result, Report& report) override {
    const float found = result.values({0, 0}, sum_)[0];
    report.verification.emplace().compare(found, result.mesh.width * (result.mesh.width + 1), 0);
    report.figures.push_back({"mine.sum", double{found}});
    report.datasets.push_back({"/mine/sum", "1", {{"item", 1}}, std::vector{found}});
  }

 private:
  Task sum(Pe& pe, Chain chain, Broadcast back, PhaseId phase) const {
    co_await chain.reduce(pe, pe.at().x, sum_);
    co_await back.run(pe, sum_);
    co_await pe.enter(phase);
    co_await pe.add(sum_, sum_, sum_);
  }

  int refusal_ = 0;
  Array<float> sum_;
};

class Everything : public GraphKernel {
 public:
  Program load(const RunSettings& settings, Report& report) override {
    place_graph(settings, report);
    Program program(settings.machine);
    const Line line = Line::column(settings.machine.mesh, 0);
    gather_.emplace(settings.machine, line, in_, out_, std::vector{0, 1});
    scatter_.emplace(line, std::array{in_, out_}, std::array{in_, out_}, std::vector{0, 1});
    gather_->route(program);
    scatter_->route(program);

    PeBuilder pe = program.at({0, 0});
    pe.bind_input(in_, 0);
    pe.bind_output(out_, 1);
    pe.route(in_, West, Ramp | East);
    Routing routing{.positions = {{Ramp, East}, {West, East}}, .ring = true, .pop = PopMode::OnAdvance};
    routing.filter = Filter::counter(4, 1);
    pe.route(out_, routing);
    routing.filter = Filter::range(0, 9);
    const Reroute reroute = pe.allow_reroute(out_, routing);
    x_ = pe.allocate<float>("x", 8);
    counts_ = pe.allocate<std::uint32_t>("counts", 8);
    pe.allocate<Half>("halves", 8);
    pe.allocate<std::uint16_t>("indices", 8);
    other_ = pe.define("other", [this](Pe& self) { return compute(self); });
    pe.start("main", [this, reroute](Pe& self) { return communicate(self, reroute); });
    pe.on_wavelet<float>("data", in_, [this](Pe& self, float /*word*/) { return compute(self); });
    return program;
  }

  void conclude(const RunSettings& /*settings*/, const Result& /*result*/, Report& /*report*/) override {}

 private:
  Task compute(Pe& pe) const {
    co_await pe.move(x_.slice(0, 4), x_.strided(0, 4, 2), Descriptors::Kept);
    const Operand twice = x_.nested(0, {{4, 1}, {2, 0}});
    co_await pe.add(x_, x_, twice);
    co_await pe.subtract(x_, x_, 1.0F);
    co_await pe.multiply(x_, x_, x_);
    co_await pe.max(x_, x_, 0.0F);
    co_await pe.fma(x_, x_, x_, 2.0F);
    pe.store(counts_, 0, pe.load(counts_, 1) + pe.at().x + pe.mesh().width + pe.on_edge(East));
    pe.work({.loads = 2, .loops = 1}, 3);
  }

  Task communicate(Pe& pe, Reroute reroute) const {
    const Pending sent = co_await pe.move(send(out_).then_advance(), x_).async({.activate = other_});
    const Pending received = co_await pe.move(x_, receive(in_)).async({.unblock = other_});
    co_await pe.join(sent, received);
    const Pending again = co_await pe.move(send(out_), x_).async();
    co_await pe.join(again);
    const std::uint32_t word = co_await pe.receive_word(in_);
    co_await pe.send_word(out_, word);
    const Control advance{Command::Advance};
    co_await pe.send_control(out_, advance);
    co_await pe.reroute(reroute);
    co_await pe.block(other_);
    co_await pe.activate(other_);
    co_await pe.unblock(other_);
    [[maybe_unused]] const Cycle now = co_await pe.read_timer();
    co_await gather_->gather(pe, 0, {0, 1}, {x_}, {x_});
    co_await scatter_->reduce(pe, 0, {0, 1}, Opcode::Add, {x_}, {x_});
    co_await compute(pe);
  }

  Color in_ = color_number(0);
  Color out_ = color_number(1);
  Array<float> x_;
  Array<std::uint32_t> counts_;
  TaskId other_{};
  std::optional<AllGather> gather_;
  std::optional<ReduceScatter> scatter_;
};

WSESIM_PLUGIN(plugin) {
  plugin.add_kernel<Doubled>("doubled", "");
  plugin.add_kernel<Everything>("everything", "");
}
