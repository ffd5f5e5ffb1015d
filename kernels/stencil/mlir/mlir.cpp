#include "kernels/stencil/mlir/mlir.hpp"

#include <set>

#include "kernels/stencil/language/stages.hpp"
#include "kernels/stencil/mlir/function.hpp"

namespace wsesim::stencil {
namespace {

using mlir::Function;
using mlir::Operation;
using mlir::Store;

void find_functions(const mlir::Source& source, const std::vector<Operation>& block,
                    std::vector<const Operation*>& found) {
  for (const Operation& op : block) {
    if (op.name != "func.func" && op.name != "builtin.module" && op.name != "module")
      source.fail(op, "this operation is not supported");
    if (op.name != "func.func") find_functions(source, op.body, found);
    if (op.name == "func.func" && !op.body.empty()) found.push_back(&op);
  }
}

void set_shape(const mlir::Source& source, const Function& function, const WorkloadKeys& keys,
               Workload& work) {
  const Operation& op = *function.op;
  if (function.stages.back().by_buffer.empty()) source.fail(op, "it has no stencil.store");
  const mlir::Argument& first = function.buffers.front();
  work.dimensions = static_cast<int>(first.bounds.size() / 2);
  for (const mlir::Argument& buffer : function.buffers) {
    if ((buffer.bounds.size() != 4 && buffer.bounds.size() != 6) ||
        buffer.bounds.size() != first.bounds.size())
      source.fail(op,
                  "its fields must all have bounds on two axes, or all on three, as in "
                  "!stencil.field<[-1,9]x[-1,9]xf32>");
    if (!keys.precision &&
        (buffer.element != first.element || (first.element != "f32" && first.element != "f16")))
      source.fail(op, fmt::format("{} holds {}. Set kernel.dtype to f32 or f16, which is what a PE has",
                                  buffer.name, buffer.element));
  }
  work.precision = first.element == "f16" ? Precision::F16 : Precision::F32;
  if (!keys.grid.empty() && std::ssize(keys.grid) != work.dimensions)
    source.fail(op, fmt::format("its fields have {} axes, and kernel.grid has {}", work.dimensions,
                                keys.grid.size()));
  if (!keys.steps && (function.steps < 1 || function.steps > 1'000'000'000))
    source.fail(op, "its time loop has no constant count from 1 to 1,000,000,000, so set kernel.steps");
  work.steps = function.steps.value_or(1);
}

// The grid is what is stored, with a rim as wide as the furthest read where the fields have room for that. A
// store whose end is a placeholder leaves as wide a rim at that end as at the other.
class Extent {
 public:
  Extent(const mlir::Source& source, const Function& function, const WorkloadKeys& keys, Workload& work)
      : axes_(work.dimensions) {
    std::int64_t radius = 0;
    std::vector<const Store*> stores;
    for (const mlir::Stores& stage : function.stages) {
      for (const Node& node : stage.nodes)
        radius = std::max<std::int64_t>(
            radius, std::abs(std::ranges::max(node.offset, {}, [](int d) { return std::abs(d); })));
      for (const auto& [buffer, store] : stage.by_buffer) stores.push_back(&store);
    }
    for (int axis = 0; axis < axes_; ++axis) {
      std::int64_t low = std::numeric_limits<int>::max();
      mlir::Size high = std::numeric_limits<int>::min();
      for (const Store* store : stores) {
        if (std::ssize(store->bounds) != 2 * axes_ || !store->bounds[axis])
          source.fail(*store->op, "expected its bounds, as in (<[0, 0], [8, 8]>)");
        low = std::min(low, *store->bounds[axis] - radius);
        high = high && store->bounds[axes_ + axis]
                   ? mlir::Size(std::max(*high, *store->bounds[axes_ + axis] + radius))
                   : std::nullopt;
      }
      for (const mlir::Argument& buffer : function.buffers) {
        low = std::max(low, buffer.bounds[2 * axis].value_or(low));
        if (high) high = std::min(*high, buffer.bounds[2 * axis + 1].value_or(*high));
      }
      if (keys.grid.empty() && (!high || *high - low < 1 || *high - low > 1'000'000))
        source.fail(*function.op,
                    "its sizes are placeholders, or outside the range 1 to 1,000,000, so set kernel.grid");
      work.grid[axis] = keys.grid.empty() ? static_cast<int>(*high - low) : keys.grid[axis];
      lows_[axis] = low;
      highs_[axis] = high;
    }
    grid_ = work.grid;
  }

  Box cells_of(const Store& store) const {
    Box cells{{}, grid_};
    for (int axis = 0; axis < axes_; ++axis) {
      const auto clamped = [&](std::int64_t rim) {
        return static_cast<int>(std::clamp<std::int64_t>(rim, -1, grid_[axis]));
      };
      cells.low[axis] = clamped(*store.bounds[axis] - lows_[axis]);
      cells.high[axis] -=
          highs_[axis] ? clamped(*highs_[axis] - *store.bounds[axes_ + axis]) : cells.low[axis];
    }
    return cells;
  }

 private:
  int axes_;
  Triple grid_{};
  std::array<std::int64_t, kAxes> lows_{};
  std::array<mlir::Size, kAxes> highs_{};
};

// The field of each buffer. One that a step only fills, to hand it on, is just a spare array and has none.
std::map<int, int> fields_of(const Function& function, Workload& work) {
  std::set<int> needed;
  for (const mlir::Stores& stage : function.stages) {
    for (const Node& node : stage.nodes) {
      if (node.kind == Node::Kind::Read) needed.insert(node.index);
    }
    for (const auto& [buffer, store] : stage.by_buffer) {
      const bool stays = !function.handed_on.contains(buffer) || function.handed_on.at(buffer) == buffer;
      if (stays || &stage != &function.stages.back()) needed.insert(buffer);
    }
  }
  const auto& last_stores = function.stages.back().by_buffer;
  const auto is_fed = [&](const auto& pair) {
    return needed.contains(pair.first) && last_stores.contains(pair.second);
  };
  for (const auto& [buffer, from] : function.handed_on) {
    if (last_stores.contains(from) && std::ranges::none_of(function.handed_on, is_fed)) needed.insert(buffer);
  }
  for (std::size_t round = 0; round < function.buffers.size(); ++round) {
    for (const auto& [buffer, from] : function.handed_on) {
      if (needed.contains(buffer) && !last_stores.contains(from)) needed.insert(from);
    }
  }
  std::map<int, int> fields;
  for (const int buffer : needed) {
    const std::string name = function.buffers[buffer].name.substr(1);
    fields[buffer] = static_cast<int>(work.fields.size());
    work.fields.push_back(
        {name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "field" + name : name});
  }
  return fields;
}

// MLIR has no `let`: an expression that two applies need is written in both. Its users all get the first.
void share_equal_nodes(Nodes& nodes, const std::vector<int*>& roots) {
  std::map<std::tuple<Node::Kind, std::array<int, 3>, double, int, Triple>, int> firsts;
  std::vector<int> first_of;
  for (Node& node : nodes) {
    for (int* operand : {&node.left, &node.right, &node.test}) {
      if (*operand != kNoNode) *operand = first_of[*operand];
    }
    const std::tuple key(node.kind, node.operands(), node.number, node.index, node.offset);
    first_of.push_back(firsts.try_emplace(key, static_cast<int>(first_of.size())).first->second);
  }
  for (int* root : roots) *root = first_of[*root];
}

void require_inside(const mlir::Source& source, const Store& store, Nodes nodes, const Box& cells,
                    const Box& grid) {
  int root = store.root;
  prune(nodes, {&root});
  Reach reach;
  for (const Node& node : nodes) reach.include(node.offset);
  if (cells.empty()) source.fail(*store.op, "it has no cell within kernel.grid");
  if (hull(reach.around(cells), grid) != grid)
    source.fail(*store.op, "it reads or writes outside the bounds of the fields");
}

}  // namespace

Workload read_mlir(std::string_view text, const WorkloadKeys& keys) {
  const mlir::Source source(keys.mlir);
  const std::vector<Operation> file = mlir::parse(keys.mlir, text);
  std::vector<const Operation*> functions;
  find_functions(source, file, functions);
  if (functions.empty()) throw InputError("{}: it has no func.func with a body", keys.mlir);
  if (functions.size() > 1) source.fail(*functions[1], "a file can have only one function with a body");
  Function function = mlir::follow(source, *functions[0]);

  Workload work;
  set_shape(source, function, keys, work);
  for (mlir::Stores& stage : function.stages) {
    std::vector<int*> roots;
    for (auto& [buffer, store] : stage.by_buffer) roots.push_back(&store.root);
    share_equal_nodes(stage.nodes, roots);
    prune(stage.nodes, roots);
  }
  const Extent extent(source, function, keys, work);
  const std::map<int, int> fields = fields_of(function, work);
  for (const mlir::Stores& stage : function.stages) {
    WrittenStage written{stage.nodes};
    for (Node& node : written.nodes) node.index = node.kind == Node::Kind::Read ? fields.at(node.index) : 0;
    for (const auto& [buffer, field] : fields) {
      const bool hands_on = &stage == &function.stages.back() && function.handed_on.contains(buffer);
      const int from = hands_on ? function.handed_on.at(buffer) : buffer;
      if (const auto store = stage.by_buffer.find(from); store != stage.by_buffer.end()) {
        written.updates.push_back({field, store->second.root, extent.cells_of(store->second)});
        require_inside(source, store->second, stage.nodes, written.updates.back().cells, work.whole());
      } else if (from != buffer) {
        written.updates.push_back(
            {field, append(written.nodes, {.kind = Node::Kind::Read, .index = fields.at(from)}),
             work.whole()});
      }
    }
    add_stage(work, std::move(written));
  }
  return work;
}

}  // namespace wsesim::stencil
