#include "kernels/csl/link/link.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/csl/ir/optimize.hpp"
#include "kernels/csl/link/data_layout.hpp"
#include "kernels/csl/vm/config_registers.hpp"
#include "sim/core/text.hpp"

namespace wsesim::csl {
namespace {

using ir::Op;

class Linker {
 public:
  Linker(PeCode& code, Workspace& workspace, Executable& executable)
      : code_(code),
        workspace_(workspace),
        executable_(executable),
        data_(lay_out_data(code, workspace.options)) {}

  std::unique_ptr<Image> run(Coord pe, LineNumbers& lines) {
    check_setup();
    warn_of_overruns();
    relocate_code();
    image_->interface = std::move(code_.interface);
    image_->interface.code_bytes = lower(code_.module, executable_.machine.costs, lines, image_->bytecode);
    size_memory(pe);
    place_symbols();
    image_->setup = std::move(code_.setup);
    image_->formulas = std::move(code_.formulas);
    survey_queues();
    survey_sites();
    return std::move(image_);
  }

 private:
  void check_setup() const {
    const PeSetup& setup = code_.setup;
    for (const Entry& named : setup.named_tasks) {
      if (std::ranges::none_of(setup.tasks,
                               [&](const BoundTask& task) { return task.entry.function == named.function; }))
        throw CompileError(named.at, fmt::format("the task '{}' is bound to no id", named.name));
    }
    const bool has_handlers = !setup.teardown_handlers.empty() || !setup.flush_handlers.empty();
    for (const BoundTask& task : setup.tasks) {
      const bool is_apart = setup.has_control_table && task.kind == BoundTask::Kind::Control;
      const bool is_shared =
          !setup.has_control_table && std::ranges::count(setup.tasks, task.id, &BoundTask::id) > 1;
      if (is_shared || (task.id == signal::kTeardownTask && has_handlers && !is_apart))
        throw CompileError(task.entry.at, fmt::format("task id {} is also taken by {}", task.id,
                                                      is_shared ? "another task" : "the teardown handlers"));
    }
  }

  // Nothing on the machine checks a DSD against its array, so this is only a warning.
  void warn_of_overruns() {
    for (const ir::Function& f : code_.module.functions) {
      for (const ir::Instruction& each : f.instructions) {
        if (each.op != Op::Vector) continue;
        const ir::VectorForm& form = code_.module.vector_forms[each.number];
        for (std::size_t role = 0; role < form.operands.size(); ++role) {
          const ir::Instruction& given = f[each.operands[role]];
          if (form.operands[role] != ir::VectorForm::Operand::Descriptor || given.op != Op::Constant ||
              given.symbol == ir::kNoSymbol)
            continue;
          if (dsd::kind_of(given.number) != dsd::Kind::Linear || dsd::Extent::of(given.number) == 0) continue;
          using enum ir::VectorBuiltin::Element;
          const std::int64_t width =
              form.builtin->elements[role] == U32 || form.builtin->elements[role] == Single ? 4 : 2;
          const auto first = static_cast<std::int64_t>(Scalar{Scalar::Format::Signed, 24}.wrap(given.number));
          const std::int64_t last = first + width * (dsd::Extent::of(given.number) - 1) *
                                                static_cast<std::int16_t>(dsd::Stride::of(given.number));
          const ir::Symbol& symbol = code_.module.symbols[given.symbol];
          if (std::min(first, last) < 0 || std::max(first, last) + width > symbol.bytes)
            workspace_.warn(each.at,
                            fmt::format("a DSD of this operation reaches outside '{}'", symbol.name));
        }
      }
    }
  }

  void relocate(ir::LateValue& late) const {
    const std::int64_t address =
        late.symbol == ir::kNoSymbol ? 0 : std::max<std::int64_t>(data_.addresses[late.symbol], 0);
    late.bits = late.formula != 0 ? address : moved_by(late.type, late.bits, address);
  }

  void relocate_code() {
    for (ir::Function& function : code_.module.functions) {
      for (ir::Instruction& each : function.instructions) {
        if (each.op == Op::Constant && each.symbol != ir::kNoSymbol)
          each.number = moved_by(each.type, each.number, data_.addresses[each.symbol]);
        if (each.op != Op::PeConstant) continue;
        relocate(image_->pe_constants.emplace_back(code_.module.pe_constants[each.number]));
        each.number = image_->pe_constants.size() - 1;
      }
    }
    for (PeSetup::FirstDsr& first : code_.setup.first_dsrs) relocate(first.descriptor);
  }

  void size_memory(Coord pe) {
    const std::int64_t available = executable_.machine.pe.sram_bytes;
    const std::int64_t code_bytes = image_->interface.code_bytes;
    const std::int64_t needed = std::max(data_.used_bytes + code_bytes + workspace_.options.runtime_bytes,
                                         data_.end - DataLayout::kFirstAddress);
    if (needed > available || data_.end > std::int64_t{1} << std::min<int>(executable_.address.bits, 23)) {
      const std::vector<ir::Symbol>& symbols = code_.module.symbols;
      const ir::Symbol* largest = nullptr;
      for (std::size_t index = 0; index < symbols.size(); ++index) {
        if (data_.addresses[index] != DataLayout::kDropped &&
            (largest == nullptr || symbols[index].bytes > largest->bytes))
          largest = &symbols[index];
      }
      if (largest != nullptr && largest->bytes < code_bytes / 10) largest = nullptr;  // The code is to blame.
      std::string message = fmt::format(
          "the program does not fit: PE {} needs {} bytes of SRAM but has {} (data {}, code {}, runtime {})",
          pe, with_commas(needed), with_commas(available), with_commas(data_.used_bytes),
          with_commas(code_bytes), with_commas(workspace_.options.runtime_bytes));
      message += needed > available ? fmt::format(". machine.pe.sram_bytes: {} would fit", needed)
                                    : ". Its addresses do not reach that far";
      if (largest != nullptr)
        message += fmt::format(". The largest variable takes {}", with_commas(largest->bytes));
      throw CompileError(largest != nullptr ? largest->at : Position{}, message, CompileError::Blame::Program,
                         ExitCode::DoesNotFit);
    }
    // A program may stray beyond its data. All of a wafer's SRAM would be 37 GB, so there it can stray less
    // far.
    constexpr std::int64_t kSpareBytesInAll = 8 << 20;
    constexpr std::int64_t kLeastSpareBytes = 128;
    const std::int64_t spare = std::max<std::int64_t>(
        kLeastSpareBytes, kSpareBytesInAll / static_cast<std::int64_t>(executable_.machine.mesh.size()));
    image_->memory_bytes =
        static_cast<int>(std::max(data_.end, std::min(data_.end + spare, available) / 4 * 4));
    image_->sram_bytes = static_cast<int>(needed);
    image_->interface.data_bytes = static_cast<int>(data_.end);
    image_->stack_address = static_cast<int>(data_.stack_address);
    image_->stack_end = static_cast<int>(data_.stack_end);
  }

  void place_symbols() {
    std::vector<ir::Symbol>& symbols = code_.module.symbols;
    const auto shown = [&](int index) {
      return Symbol{symbols[index].type, static_cast<int>(data_.addresses[index])};
    };
    for (int index = 0; index < std::ssize(symbols); ++index) {
      if (data_.addresses[index] == DataLayout::kDropped) continue;
      ir::Symbol& symbol = symbols[index];
      const int address = static_cast<int>(data_.addresses[index]);
      if (!symbol.name.empty()) image_->interface.symbols.emplace(symbol.name, shown(index));
      if (symbol.initial.empty()) continue;
      std::vector<std::byte>& initial = image_->initial;
      initial.resize(std::max(initial.size(), address + symbol.initial.size()));
      std::ranges::copy(symbol.initial, initial.begin() + address);
      for (auto& [offset, bytes, value] : symbol.patches) {
        relocate(value);
        std::memcpy(&initial[address + offset], &value.bits, bytes);
        if (value.formula != 0) image_->patches.push_back({address + offset, bytes, value});
      }
    }
    for (const auto& [name, index] : code_.setup.exported_variables)
      image_->interface.exported_variables.emplace(name, shown(index));
    for (const FifoSetup& fifo : code_.setup.fifos) {
      // One that nothing uses keeps its number, over bytes that hold no data.
      const bool is_dropped = data_.addresses[fifo.symbol] == DataLayout::kDropped;
      image_->fifo_buffers.emplace_back(is_dropped ? 0 : data_.addresses[fifo.symbol],
                                        is_dropped ? DataLayout::kFirstAddress : symbols[fifo.symbol].bytes);
    }
  }

  void survey_queues() {
    for (const bool is_output : {false, true}) {
      image_->queue_colors[is_output].fill(dsd::kUnnamed);
      for (const auto& [queue, given] :
           is_output ? image_->setup.output_queues : image_->setup.input_queues) {
        if (given.color >= 0) image_->queue_colors[is_output][queue] = static_cast<std::uint8_t>(given.color);
        image_->has_queue_priorities |= given.priority != 0;
      }
    }
  }

  void survey_register(const Site& site) {
    const bool is_known = site.operands[0].reg == 0;
    const int address = static_cast<int>(site.operands[0].constant);
    const ConfigRegister found = ConfigRegister::at(address, executable_.arch);
    if (is_known && found.kind == ConfigRegister::Kind::Unknown)
      workspace_.warn(
          executable_.lines[site.line],
          fmt::format("the configuration register {:#x} is not supported, and using it will stop the run",
                      address));
    if (found.is_of_color() && found.index < executable_.machine.fabric.colors)
      image_->rewritten_colors |= ColorSet{1} << found.index;
    image_->rewrites_any_color |= !is_known;
    image_->has_queue_priorities |= site.op == Op::SetConfig;
    image_->rebinds_queues |= site.op == Op::SetConfig && (found.rebinds() || !is_known);
  }

  // Finds what the private array must hold.
  void survey_sites() {
    Image& image = *image_;
    std::set<int> dsrs;
    const auto use_dsr = [&](Source dsr) {
      for (int id = 0; id < std::ssize(image.dsr_slots); ++id) {
        if (dsr.reg != 0 || std::cmp_equal(dsr.constant, id)) dsrs.insert(id);
      }
    };
    for (const PeSetup::FirstDsr& first : image.setup.first_dsrs) dsrs.insert(first.dsr);
    for (const Site& site : image.bytecode.sites) {
      if (site.op == Op::GetConfig || site.op == Op::SetConfig) survey_register(site);
      if (site.op == Op::ReadDsr || site.op == Op::LoadDsr || site.op == Op::SetDsrAddress ||
          site.op == Op::AdvanceDsr)
        use_dsr(site.operands[0]);
      for (std::size_t role = 0; role < site.form.operands.size(); ++role) {
        if (site.form.operands[role] == ir::VectorForm::Operand::Dsr) use_dsr(site.operands[role]);
      }
    }
    for (std::int16_t slot = 0; const int id : dsrs) image.dsr_slots[id] = slot++;

    std::size_t arguments = 0;
    for (const auto& [name, entry] : image.setup.exported_functions)
      arguments = std::max(arguments, entry.parameters.size());
    std::size_t end = sizeof(PeState);
    const auto reserve = [&](std::size_t count, std::size_t bytes) {
      return static_cast<int>(std::exchange(end, end + divide_up<std::size_t>(count * bytes, 8) * 8));
    };
    const bool configures = image.rewritten_colors != 0 || image.rewrites_any_color;
    image.offsets = {
        .arguments = reserve(arguments, 8),
        .pe_constants = reserve(image.pe_constants.size(), 8),
        .dsrs = reserve(dsrs.size(), sizeof(Dsr)),
        .fifo_lengths = reserve(image.setup.fifos.size(), 4),
        .color_configs = reserve(configures ? executable_.machine.fabric.colors : 0, sizeof(ColorConfig)),
        .end = static_cast<int>(end)};
  }

  PeCode& code_;
  Workspace& workspace_;
  Executable& executable_;
  const DataLayout data_;
  std::unique_ptr<Image> image_ = std::make_unique<Image>();
};

}  // namespace

std::unique_ptr<Image> link(PeCode code, Coord pe, Workspace& workspace, Executable& executable,
                            LineNumbers& lines) {
  ir::optimize(code.module);
  return Linker(code, workspace, executable).run(pe, lines);
}

}  // namespace wsesim::csl
