#include "kernels/traffic/traffic.hpp"

#include "kernels/collectives/chain.hpp"
#include "sim/core/text.hpp"
#include "sim/resources.hpp"

namespace wsesim {
namespace {

enum class Pattern { Neighbor, Cross };

// Each direction has two colours, which alternate from one PE to the next.
Chain chain_through(Mesh mesh, Coord at, Direction direction) {
  const Line line = direction == East || direction == West ? Line::row(mesh, at.y) : Line::column(mesh, at.x);
  const int color = 2 * index_of(direction);
  return {line.forward == direction ? line : line.reversed(), {color_number(color), color_number(color + 1)}};
}

int position_in(const Chain& chain, Coord at) {
  return std::abs(at.x - chain.line.first.x) + std::abs(at.y - chain.line.first.y);
}

Color color_of(Mesh mesh, Coord at, Direction direction, bool incoming) {
  const Chain chain = chain_through(mesh, at, direction);
  const int position = position_in(chain, at);
  return incoming ? chain.incoming(position) : chain.outgoing(position);
}

// The word that a PE sends: its number, from 1.
float word_of(Mesh mesh, Coord at) { return static_cast<float>(mesh.index(at) + 1); }

class Traffic final : public Kernel {
 public:
  void declare(Parameters& p) override {
    p.choice("pattern", pattern_, {"neighbor", "cross"},
             "neighbor: each PE sends one word east, again and again. cross: to all four neighbours.");
    p.integer("wavelets", wavelets_, {1, 1'000'000'000}, "wavelets", "Sent by each PE in each direction.");
  }

  Program load(const RunSettings& settings, Report& report) override {
    const Mesh mesh = settings.machine.mesh;
    Program program(settings.machine);
    if (settings.machine.pe.microthread_follows_queue) bind_queues(program);
    for (const Direction direction : directions()) {
      const bool along_rows = direction == East || direction == West;
      for (int i = 0; i < (along_rows ? mesh.height : mesh.width); ++i) {
        chain_through(mesh, along_rows ? Coord{0, i} : Coord{i, 0}, direction).route(program);
      }
    }
    const auto own_word = Contents::generated<float>(
        [mesh](Coord at, std::span<float> words) { words[0] = word_of(mesh, at); });
    for (std::size_t index = 0; index < mesh.size(); ++index) {
      PeBuilder pe = program.at(mesh.coord(index));
      const PeImage& image = program.image(pe.at());
      require_microthreads(program, pe.at(), image.inputs.colors(), image.outputs.colors());
      words_ = pe.allocate<float>("words", 1 + std::ssize(directions()), own_word);
      pe.start("exchange", [this](Pe& self) { return exchange(self); });
    }
    report.lines.push_back(
        {"Traffic", fmt::format("{} wavelets from each PE {}", with_commas(wavelets_),
                                pattern_ == Pattern::Cross ? "to each neighbour" : "eastward")});
    report.useful = UsefulWork{};
    const bool has_link = mesh.width > 1 || (pattern_ == Pattern::Cross && mesh.height > 1);
    report.floor = {"link", "", has_link ? wavelets_ : 0};
    return program;
  }

  void conclude(const RunSettings& settings, const Result& result, Report& report) override {
    if (!settings.numerics) return;
    Verification& verification = report.verification.emplace();
    for (std::size_t index = 0; index < result.mesh.size(); ++index) {
      const Coord at = result.mesh.coord(index);
      for (const Direction direction : directions()) {
        const Coord sender = neighbor(at, opposite(direction));
        const float expected = result.mesh.contains(sender) ? word_of(result.mesh, sender) : 0;
        if (verification.compare(result.values(at, words_)[1 + index_of(direction)], expected, 0)) {
          verification.worst =
              fmt::format("the word that PE {} got from the {}", at, name_of(opposite(direction)));
        }
      }
    }
  }

 private:
  std::span<const Direction> directions() const {
    return std::span(kLinkDirections).first(pattern_ == Pattern::Cross ? kLinks : 1);
  }

  // Up to eight operations are live at once, so each needs a queue with a number of its own.
  void bind_queues(Program& program) const {
    const Mesh mesh = program.mesh();
    for (std::size_t index = 0; index < mesh.size(); ++index) {
      PeBuilder pe = program.at(mesh.coord(index));
      for (const Direction to : directions()) {
        if (!pe.on_edge(to)) pe.bind_output(color_of(mesh, pe.at(), to, false), index_of(to));
        if (!pe.on_edge(opposite(to)))
          pe.bind_input(color_of(mesh, pe.at(), to, true), kLinks + index_of(to));
      }
    }
  }

  Task exchange(Pe& pe) const {
    for (int step = 0; step < 2 * std::ssize(directions()); ++step) {
      const Direction direction = directions()[step / 2];
      const bool incoming = step % 2 == 1;
      if (!pe.on_edge(incoming ? opposite(direction) : direction)) co_await start(pe, direction, incoming);
    }
  }

  Awaited<Pending> start(Pe& pe, Direction direction, bool incoming) const {
    const Color color = color_of(pe.mesh(), pe.at(), direction, incoming);
    const Operand word = words_.strided(incoming ? 1 + index_of(direction) : 0, wavelets_, 0);
    return (incoming ? pe.move(word, receive(color)) : pe.move(send(color), word)).async();
  }

  Pattern pattern_ = Pattern::Neighbor;
  int wavelets_ = 2000;
  Array<float> words_;  // Its own, then the last from each direction. The same on every PE.
};

}  // namespace

KernelType traffic_kernel() {
  return {"traffic", "Synthetic traffic between neighbours.", [] { return std::make_unique<Traffic>(); }};
}

}  // namespace wsesim
