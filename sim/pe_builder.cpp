#include "sim/core/error.hpp"
#include "sim/program.hpp"

namespace wsesim {
namespace {

std::size_t checked_index(Mesh mesh, Coord at) {
  if (!mesh.contains(at))
    throw ProgramError("PE {} is outside the {} x {} mesh", at, mesh.width, mesh.height);
  return mesh.index(at);
}

int queue_count(const PeDescription& pe, bool is_input) {
  return static_cast<int>((is_input ? pe.input_queue_wavelets : pe.output_queue_wavelets).size());
}

}  // namespace

PeBuilder::PeBuilder(Program& program, Coord at)
    : program_(program), image_(program.images_[checked_index(program.mesh(), at)]), at_(at) {}

bool PeBuilder::on_edge(Direction side) const { return !program_.mesh().contains(neighbor(at_, side)); }

void PeBuilder::route(Color color, const Routing& routing) {
  program_.fabric_.set(at_, color, routing);
  bind_queues(color, routing);
}

Reroute PeBuilder::allow_reroute(Color color, const Routing& routing) {
  const Reroute reroute = program_.fabric_.allow_reroute(at_, color, routing);
  bind_queues(color, routing);
  return reroute;
}

void PeBuilder::bind_queues(Color color, const Routing& routing) {
  if (routing.all_inputs().has(Ramp) && image_.outputs.queue(color) == QueueBindings::kUnbound) {
    bind_output(color, free_queue(false));
  }
  if (routing.all_outputs().has(Ramp) && image_.inputs.queue(color) == QueueBindings::kUnbound) {
    bind_input(color, free_queue(true));
  }
}

// Where the queue decides the microthread, inputs and outputs get different numbers for as long as they can.
int PeBuilder::free_queue(bool is_input) const {
  const PeDescription& pe = program_.machine().pe;
  const QueueBindings& own = is_input ? image_.inputs : image_.outputs;
  const QueueBindings& other = is_input ? image_.outputs : image_.inputs;
  const int count = queue_count(pe, is_input);
  for (const bool keep_apart : {pe.microthread_follows_queue, false}) {
    for (int queue = 0; queue < count; ++queue) {
      if (!own.is_taken(queue) && !(keep_apart && other.is_taken(queue))) return queue;
    }
  }
  return count;
}

void PeBuilder::bind_input(Color color, int queue) { bind(color, queue, true); }
void PeBuilder::bind_output(Color color, int queue) { bind(color, queue, false); }

void PeBuilder::bind(Color color, int queue, bool is_input) {
  const char* side = is_input ? "input" : "output";
  const int count = queue_count(program_.machine().pe, is_input);
  if (queue < 0 || queue >= count) {
    throw FitError(
        "PE {} has {} {} queues, too few for colour {}. A longer machine.pe.{}_queue_wavelets would fit", at_,
        count, side, index_of(color), side);
  }
  QueueBindings& bindings = is_input ? image_.inputs : image_.outputs;
  if (index_of(color) >= kMaxColors || bindings.is_taken(queue) ||
      bindings.queue(color) != QueueBindings::kUnbound) {
    throw ProgramError("PE {}: cannot bind colour {} to {} queue {}: each is bound once", at_,
                       index_of(color), side, queue);
  }
  bindings.bind(color, queue);
}

Buffer PeBuilder::allocate(std::string_view name, Type type, std::int64_t size, Contents contents) {
  constexpr std::int64_t kAddressSpace = std::numeric_limits<int>::max();
  constexpr std::size_t kMaxArrays = 0xfff0;
  const std::int64_t width = bytes_of(type);
  const std::int64_t address = divide_up(image_.sram_bytes, width) * width;
  if (size < 0 || size > (kAddressSpace - address) / width || image_.arrays.size() == kMaxArrays) {
    throw FitError("PE {} cannot hold the array '{}' of {} elements in any SRAM. Spread it over more PEs",
                   at_, name, size);
  }
  const Buffer buffer{static_cast<std::uint16_t>(image_.arrays.size()), type, static_cast<int>(size),
                      static_cast<int>(address)};
  image_.arrays.push_back({program_.keep_name(name), buffer, std::move(contents)});
  image_.sram_bytes = address + size * width;
  return buffer;
}

Buffer PeBuilder::allocate_on_host(std::string_view name, Type type, std::int64_t size, Contents contents) {
  const std::int64_t used = image_.sram_bytes;
  const Buffer buffer = allocate(name, type, size, std::move(contents));
  image_.arrays.back().on_host = true;
  image_.sram_bytes = used;
  return buffer;
}

void PeBuilder::align_to_banks(int offset_bytes) {
  const int span = 2 * program_.machine().pe.banks;
  image_.sram_bytes += ((offset_bytes - image_.sram_bytes) % span + span) % span;
}

TaskId PeBuilder::define(std::string_view name, TaskFactory factory, TaskOptions options) {
  if (image_.tasks.size() == PeImage::kMaxTasks) {
    throw FitError("PE {} has more than {} tasks. Merge some", at_, PeImage::kMaxTasks);
  }
  if (options.priority == Priority::Medium)
    throw ProgramError("PE {}: a task's priority is low or high", at_);
  const TaskId id = next_task();
  image_.tasks.push_back(
      {program_.keep_name(name), std::move(factory), options.priority, false, options.blocked});
  return id;
}

TaskId PeBuilder::start(std::string_view name, TaskFactory factory, TaskOptions options) {
  const TaskId id = define(name, std::move(factory), options);
  image_.tasks.back().starts_active = true;
  return id;
}

void PeBuilder::start_at(Cycle cycle) {
  if (cycle < Cycle{0}) throw ProgramError("PE {} cannot start before cycle 0", at_);
  image_.start = cycle;
}

}  // namespace wsesim
