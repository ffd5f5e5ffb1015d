#include "kernels/gnn/mappings/owner/relay.hpp"

#include <bit>

#include "sim/resources.hpp"

namespace wsesim {
namespace {

// The words of a relay's state.
constexpr int kWaiting = 0;            // By output: a bit for each input that waits for it.
constexpr int kHolds = kWaiting + 4;   // By input: the outputs that have yet to send its vector.
constexpr int kRequests = kHolds + 5;  // By input and then output: the header to send.
constexpr int kNextRoot = kRequests + 5 * 4;
constexpr int kOwnSlot = kNextRoot + 1;   // Of the PE's own vector that is being sent.
constexpr int kStopsDone = kOwnSlot + 1;  // Of x, and then of partial sums.
constexpr int kStateWords = kStopsDone + 2;
constexpr std::uint32_t kPassesThrough = 1U << 31;  // In a request.

// The scalar work of each step, apart from the counters that add_to() charges for.
// Split the header into its fields, and branch on whether the vector stops.
constexpr Work kReadHeader{.integers = 3, .branches = 1};
// Load the bounds of a stop's headers. The edge loop loads its own.
constexpr Work kEnterStop{.integers = 1, .loads = 2, .branches = 1};
// Load a header, take its direction, store it as a request, and test whether the output was idle.
constexpr Work kRequest{.integers = 3, .loads = 1, .stores = 1, .branches = 1};
// Load the waiting inputs, find the first, load its request and branch on its kind.
constexpr Work kChooseInput{.integers = 3, .loads = 2, .branches = 1, .loops = 1, .descriptor_updates = 1};
// Load the next root's slot and stop, and test whether it may go yet.
constexpr Work kNextOwnVector{.integers = 1, .loads = 4, .stores = 1, .branches = 1, .loops = 1};
constexpr Work kBranch{.branches = 1};

// The colour on which a PE sends. Neighbours alternate, since a router has one route for each colour.
Color color_from(Coord at, Direction direction) {
  return static_cast<Color>(2 * static_cast<int>(direction) + (at.x + at.y) % 2);
}
Color color_into(Coord at, Direction direction) {
  return color_from(neighbor(at, opposite(direction)), direction);
}

}  // namespace

OwnerRelay::OwnerRelay(const MappingInput& input, const OwnerTables& tables, FeatureTiles tiles,
                       Program& program, Coord at)
    : work_(input.work),
      tables_(tables),
      width_(tiles.total_width()),
      operation_{input.edge_loop, work_.accumulation()} {
  PeBuilder pe = program.at(at);
  allocate(pe, tiles);
  pe.start("clear", [this](Pe& self) { return begin(self); }, {.priority = Priority::High});
  connect(pe, program.machine());
  require_microthreads(program, at, program.image(at).inputs.colors(), program.image(at).outputs.colors());
  inputs_[kOwnInput] = pe.start("inject", [this](Pe& self) { return inject(self); });
}

void OwnerRelay::allocate(PeBuilder& pe, FeatureTiles tiles) {
  edges_ = EdgeTable::allocate(pe, tables_.edges);
  headers_ = allocate_copy(pe, "relay tables", tables_.headers);
  starts_ = allocate_copy(pe, "relay tables", tables_.starts);
  roots_ = allocate_copy(pe, "relay tables", tables_.roots);
  state_ = pe.allocate<std::uint32_t>("relay tables", kStateWords);
  row_scales_ = allocate_row_scales(pe, work_, std::span(tables_.vertices).first(tables_.aggregating));
  if (work_.has_coefficients() && work_.combine() == Opcode::Max)
    operation_.scratch = pe.allocate("scratch", work_.accumulate, width_);
  pe.align_to_banks();
  x_ = allocate_x(pe, work_, tiles, tables_.vertices);
  pe.align_to_banks();
  arrivals_.fill(pe.allocate("relay buffers", work_.dtype, std::int64_t{4} * width_));
  if (work_.dtype != work_.accumulate && tables_.partial_stops > 0)
    arrivals_[1] = pe.allocate("relay buffers", work_.accumulate, std::int64_t{4} * width_);
  pe.align_to_banks(4);  // Keeps the two sources of a multiply-add out of one bank, for any even width.
  sums_ = pe.allocate("y", work_.accumulate, (std::ssize(tables_.vertices) + tables_.partials) * width_);
}

void OwnerRelay::connect(PeBuilder& pe, const Machine& machine) {
  // Where a queue's number is its microthread's, receives must keep clear of the four output queues.
  const int first_queue = std::max(0, static_cast<int>(machine.pe.input_queue_wavelets.size()) - 4);
  for (const Direction direction : kLinkDirections) {
    const int index = static_cast<int>(direction);
    if (!pe.on_edge(direction)) {
      pe.route(color_from(pe.at(), direction), Ramp, direction);
      outputs_[index] = pe.define("send", [this, direction](Pe& self) { return serve(self, direction); },
                                  {.priority = Priority::High});
    }
    if (!pe.on_edge(opposite(direction))) {
      const Color color = color_into(pe.at(), direction);
      pe.bind_input(color, first_queue + index);
      pe.route(color, opposite(direction), Ramp);
      inputs_[index] = pe.on_wavelet<std::uint32_t>(
          "arrive", color,
          [this, index](Pe& self, std::uint32_t word) { return arrive(self, index, RelayHeader::of(word)); });
    }
  }
}

std::uint32_t OwnerRelay::add_to(Pe& pe, int word, int change) const {
  pe.work({.integers = 1, .loads = 1, .stores = 1});
  const std::uint32_t value = pe.load(state_, word) + change;
  pe.store(state_, word, value);
  return value;
}

// The vector that has stopped at an input, as item 0.
ItemArray OwnerRelay::stored(Pe& pe, int input, bool is_partial) const {
  if (input != kOwnInput) return {arrivals_[is_partial ? 1 : 0], width_, 0, input * width_};
  return {is_partial ? sums_ : x_, width_, 0, static_cast<int>(pe.load(state_, kOwnSlot)) * width_};
}

Task OwnerRelay::begin(Pe& pe) const {
  const ItemArray sums{sums_, width_};
  const int owned = static_cast<int>(tables_.vertices.size());
  for (const Items rows : {Items{0, tables_.aggregating}, Items{owned, owned + tables_.partials}}) {
    if (!rows.empty()) co_await pe.move(sums[rows], work_.identity());
  }
}

// Partial sums come last among the roots, and wait until every x has stopped here.
Task OwnerRelay::inject(Pe& pe) const {
  for (;;) {
    pe.work(kNextOwnVector);
    const auto root = static_cast<int>(pe.load(state_, kNextRoot));
    if (2 * root == roots_.size || pe.load(state_, kHolds + kOwnInput) > 0) co_return;
    const std::uint16_t slot = pe.load(roots_, 2 * root);
    const bool is_partial = slot >= tables_.vertices.size();
    if (is_partial && std::cmp_less(pe.load(state_, kStopsDone), tables_.x_stops)) co_return;
    add_to(pe, kNextRoot, 1);
    pe.store(state_, kOwnSlot, slot);
    co_await stop(pe, kOwnInput, pe.load(roots_, 2 * root + 1), stored(pe, kOwnInput, is_partial));
    co_await count_stop(pe, is_partial);
  }
}

Task OwnerRelay::arrive(Pe& pe, int input, RelayHeader header) const {
  pe.work(kReadHeader);
  if (header.passes > 0) {
    --header.passes;
    co_await request(pe, input, header, true);
  } else {
    const ItemArray vector = stored(pe, input, header.is_partial);
    const Operand link = vector.received(color_into(pe.at(), header.direction));
    co_await pe.join(co_await pe.move(vector[{0, 1}], link).async());
    co_await stop(pe, input, header.stop, vector);
    co_await count_stop(pe, header.is_partial);
  }
  if (pe.load(state_, kHolds + input) > 0) co_await pe.block(inputs_[input]);
}

Task OwnerRelay::stop(Pe& pe, int input, int stop, ItemArray vector) const {
  pe.work(kEnterStop);
  for (int branch = pe.load(starts_, 2 * stop + 1); branch < pe.load(starts_, 2 * stop + 3); ++branch) {
    pe.work({.loops = 1});
    co_await request(pe, input, RelayHeader::of(pe.load(headers_, branch)), false);
  }
  const Items entries{pe.load(starts_, 2 * stop), pe.load(starts_, 2 * stop + 2)};
  co_await run_edges(pe, operation_, edges_, entries, {sums_, width_}, vector);
}

Task OwnerRelay::request(Pe& pe, int input, RelayHeader header, bool passes_through) const {
  const int output = static_cast<int>(header.direction);
  pe.work(kRequest);
  pe.store(state_, kRequests + 4 * input + output, header.word() | (passes_through ? kPassesThrough : 0));
  add_to(pe, kHolds + input, 1);
  if (add_to(pe, kWaiting + output, 1 << input) == 1U << input) co_await pe.activate(outputs_[output]);
}

Task OwnerRelay::serve(Pe& pe, Direction output) const {
  const int index = static_cast<int>(output);
  const Color color = color_from(pe.at(), output);
  while (const std::uint32_t waiting = pe.load(state_, kWaiting + index)) {
    pe.work(kChooseInput);
    const int input = std::countr_zero(waiting);
    const std::uint32_t request = pe.load(state_, kRequests + 4 * input + index);
    const std::uint32_t header = request & ~kPassesThrough;
    co_await pe.join(co_await pe.send_word(color, header).async());

    const bool is_partial = RelayHeader::of(header).is_partial;
    const Type type = is_partial ? work_.accumulate : work_.dtype;
    const Operand vector = request == header
                               ? stored(pe, input, is_partial)[{0, 1}]
                               : receive(color_into(pe.at(), output), width_, type).packed(type == Type::F16);
    co_await pe.join(co_await pe.move(send(color, width_, type).packed(type == Type::F16), vector).async());

    add_to(pe, kWaiting + index, -(1 << input));
    pe.work(kBranch);
    if (add_to(pe, kHolds + input, -1) > 0) continue;
    if (input == kOwnInput) {
      co_await pe.activate(inputs_[input]);
    } else {
      co_await pe.unblock(inputs_[input]);
    }
  }
}

// The last x completes the partial sums, and the last stop of all completes y.
Task OwnerRelay::count_stop(Pe& pe, bool is_partial) const {
  const std::uint32_t done = add_to(pe, kStopsDone + (is_partial ? 1 : 0), 1);
  pe.work(kBranch);
  if (std::cmp_less(done, is_partial ? tables_.partial_stops : tables_.x_stops)) co_return;
  if (!is_partial && tables_.partials > 0) co_await pe.activate(inputs_[kOwnInput]);
  pe.work({.integers = 1, .loads = 2, .branches = 1});
  if (std::cmp_equal(pe.load(state_, kStopsDone) + pe.load(state_, kStopsDone + 1),
                     tables_.x_stops + tables_.partial_stops) &&
      row_scales_.size > 0)
    co_await scale_rows(pe, {sums_, width_}, row_scales_);
}

}  // namespace wsesim
