// Checks types, runs compile-time code and writes run-time code, all in one pass over the syntax tree: a
// branch that a compile-time condition rules out must not even be checked. One evaluator runs the layout
// block, and another makes each distinct PE's code.
#pragma once

#include <deque>

#include "kernels/csl/comptime/layout.hpp"
#include "kernels/csl/comptime/remembered_calls.hpp"
#include "kernels/csl/comptime/workspace.hpp"
#include "kernels/csl/ir/pe_code.hpp"

namespace wsesim::csl {

// Something that can be read, and perhaps assigned to.
struct Place {
  enum class Kind : std::uint8_t {
    Constant,   // `value` itself.
    Cell,       // A compile-time variable, or a part of one.
    Variables,  // The IR's variables, from `first_variable` on.
    Memory,     // At the address `value`.
  };

  Kind kind = Kind::Constant;
  const Type* type = nullptr;
  Value value;
  Value* cell = nullptr;
  int first_variable = 0;
  Storage* within = nullptr;  // For Memory, if it is known.
  bool is_const = false;
  const Type* packed_in = nullptr;  // If set, the place holds one of these, and this is a field of it.
  int shift = 0;

  static Place of(Value constant) {
    return {.type = constant.type, .value = std::move(constant), .is_const = true};
  }
};

class Evaluator {
 public:
  enum class Access : std::uint8_t { Read, Write, Address };
  // What is being evaluated at the outermost level.
  enum class Stage : std::uint8_t { Layout, Globals, ComptimeBlock, Functions };

  Evaluator(Workspace& shared, Layout& plan);
  Evaluator(const Evaluator&) = delete;

  // modules.cpp
  void run_layout(const SyntaxTree& tree, const Value& parameters);
  // The parameters' formulas must be in `code`.
  void compile_pe(const SyntaxTree& tree, const Value& parameters, Position at);
  Module& import(const SyntaxTree& tree, const Value& parameters, Position at);
  Value top_parameters();

  // evaluator.cpp
  Value evaluate(const Node& node);
  Value evaluate_as(const Node& node, const Type* type);
  Value evaluate_now(const Node& node);    // At compile time.
  Value evaluate_aside(const Node& node);  // Drops any run-time code.
  const Type* evaluate_type(const Node& node);
  bool is_comptime() const { return now_->is_comptime; }
  Position here() const { return node_->at; }
  Position user_position() const;  // The nearest one outside a library.
  void count_steps(std::int64_t steps);
  void note_progress() { steps_ = 0; }
  void note_effect() { ++effects_; }  // Or the reading of a variable.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    raise(CompileError::Blame::Program, format, fmt::make_format_args(args...));
  }
  [[noreturn]] void refuse(std::string_view what) const;

  // constants.cpp
  Value integer(Wide number) const { return {types.comptime_int, number}; }
  Value truth(bool holds) const { return {types.boolean, holds ? 1 : 0}; }
  Value nothing() const { return {types.void_type}; }
  Value type_value(const Type* type) const { return {.type = types.type, .target = type}; }
  Value string_value(std::string_view text);
  Value struct_value(std::span<const std::string_view> names, std::vector<Value> values);
  // These fail unless the value is known and of that kind. They pin it.
  const Value& pinned(const Value& value);
  std::int64_t integer_of(const Value& value, std::int64_t least, std::int64_t most, std::string_view what);
  bool truth_of(const Value& value);
  const std::string& string_of(const Value& value) const;
  const Type* type_of(const Value& value) const;
  void expect(const Value& value, bool holds, std::string_view wanted) const;

  // conversions.cpp
  Value coerce(Value value, const Type* type);
  Value cast(const Value& value, const Type* type);  // @as
  Value untyped(const Value& integer);               // Any integer, as a comptime_int.
  const Type* common_type(const Value& a, const Value& b);
  Value pack(const Value& value);  // Its bits, as a u64.
  Value unpack(const Value& bits, const Type* type);

  // operators.cpp
  Value binary(Operator op, const Value& a, const Value& b);
  Value calculate(Arithmetic kind, const Type* type, const Value& a, const Value& b = {});

  // places.cpp
  Place place(const Node& node, Access access);
  Place field_of(Place object, std::string_view name, Access access, const Node* cache = nullptr);
  Place element_of(Place array, std::span<const Value> indices, Access access);
  Value read(const Place& place);
  void write(const Place& place, const Value& value);
  Value address_of(const Place& place);
  // The address of an array that is named, or the pointer that the node gives.
  Value tensor_address(const Node& node);

  // memory.cpp
  Value offset_by(const Value& pointer, const Value& bytes, const Type* type);
  Value load(const Value& address, const Type* type, Storage* within);
  void store(const Value& address, const Value& value, Storage* within);
  int symbol_of(Storage& storage);
  Storage& storage_of(int symbol) const { return *symbol_storages_[symbol]; }
  ir::LateValue late_value(const Value& value);

  // emit.cpp
  Value emit(ir::Op op, const Type* type, std::span<const Value> operands, std::uint64_t number = 0);
  Value emit(ir::Op op, const Type* type, std::initializer_list<Value> operands = {},
             std::uint64_t number = 0) {
    return emit(op, type, std::span(operands.begin(), operands.size()), number);
  }
  // One that has no result.
  Value perform(ir::Op op, std::initializer_list<Value> operands, std::uint64_t number = 0) {
    emit(op, types.void_type, operands, number);
    return nothing();
  }
  ir::Instruction& instruction(const Value& result) { return (*function_)[result.ir]; }

  // calls.cpp
  Value call(const Value& callee, std::vector<Value> arguments);
  Entry entry_of(const Value& function);

  // loops.cpp
  // Writes a loop that the hardware counts for nothing.
  void repeat(const Value& count, const std::function<void(const Value&)>& body);

  Workspace& workspace;
  Types& types;
  Layout& layout;
  PeCode code;
  Stage stage = Stage::Layout;

 private:
  // Where control leaves a construct, and with what value.
  struct Arrival {
    const Node* target;
    bool continues;
    int block;
    Value value;
  };
  struct Local {
    Place::Kind kind = Place::Kind::Constant;
    const Type* type = nullptr;
    Value value;  // The constant, the cell or the address.
    int first_variable = 0;
    int branch_depth = 0;
  };
  // One call, global or top-level block under evaluation. It is the current one while it lives.
  struct Activation {
    Activation(Evaluator& evaluator, Module& owner, const Node& code, bool comptime);
    Activation(const Activation&) = delete;
    ~Activation();

    Evaluator& evaluator;
    Activation* const caller;
    const Node* const call_site;
    Module& module;
    const Node& node;
    std::vector<Local> locals;
    std::vector<Arrival> arrivals;
    const Type* result = nullptr;
    bool is_comptime;
    bool is_expanded = true;  // Not a function of its own at run time.
    bool has_left = false;    // Control does not reach the present point.
    int branch_depth = 0;     // Of run-time branches.
  };
  // A function as run-time code, for certain types and compile-time arguments.
  struct Instance {
    const Function* function;
    std::vector<Value> arguments;  // One that is passed at run time has `ir` set.
    const Type* result;
    Position first_call;
    int first_caller;
  };

  [[noreturn]] void raise(CompileError::Blame blame, fmt::string_view format, fmt::format_args args) const;
  void check_stack() const;
  Value dispatch(const Node& node);
  Value predefined(const Node& node);

  // modules.cpp
  Module::Global& global(Module& module, int index);
  void resolve_variable(Module& module, const Node& node, Module::Global& global);
  void resolve_function(Module& module, const Node& node, Module::Global& global);
  Module::Global* find_definition(const Module::Global& declared, const Node& node);
  void run_block(Module& module, const Node& block);
  void check_globals(Module& module);
  void set_up_modules(std::size_t& done);
  void write_out();
  static void note_imports(CompileError& error, const Module* module);

  // literals.cpp
  Value literal(const Node& node);
  Value type_expression(const Node& node);
  const Type* array_type(const Node& node);
  const Type* enum_type(const Node& node);
  const Type* checked(const Type* type) const;
  Value tensor_access(const Node& node);

  // conversions.cpp
  bool holds(const Value& number, const Type* type);
  std::optional<Value> coerce_number(const Value& value, const Type* type);
  Value coerce_parts(const Value& value, const Type* type);

  // operators.cpp
  Value unary(Operator op, const Value& value);
  Value compare(Operator op, Value a, Value b);
  Value shift(Operator op, const Value& a, const Value& b);
  std::optional<Value> folded(const Calculation& calculation, const Type* type, const Value& a,
                              const Value& b);

  // places.cpp
  Place pointee(const Value& pointer);
  Place part_of(Place whole, std::int64_t index);
  Place in_memory(const Place& place);

  // variables.cpp
  Place local_place(const Node& node, Access access);
  Place global_place(Module& module, int index, Access access);
  void assign(const Node& node);
  void declare(const Node& node);
  void bind(const Node& local, Value value) { now_->locals[local.slot] = {.value = std::move(value)}; }

  // memory.cpp
  Value* cell_at(const Value& address, const Type* type, bool changes);
  Value& change_part(Value& whole, std::int64_t index);
  Value reserve_in_frame(const Type* type, int alignment = 0);
  Value array_address(const Value& array);
  Value own(const Value& value);  // A copy that later stores do not change.
  void write_initial(const Value& value, std::int64_t offset, int symbol);

  // emit.cpp
  ir::Ref reference_to(const Value& value);
  void flatten(const Value& value, std::vector<Value>& leaves) const;
  Value assemble(const Type* type, const std::function<Value(const Type*)>& next_leaf);
  int new_variables(int count);
  void jump(int block);
  std::pair<int, int> branch(const Value& condition);

  // control.cpp
  Value leave(const Node* target, Value value, bool continues = false);
  Value gather(std::size_t mark, const Node& target, Value last, bool continues = false);
  Value merge(std::vector<Arrival>& arrivals);
  Value block(const Node& node);
  Value conditional(const Node& node);
  Value logical(const Node& node);
  Value choose(const Node& node);
  Value either(const Node& node, const Value& condition, const std::function<Value(bool)>& arm);

  // loops.cpp
  void count_unrolled(std::int64_t turns) const;
  Value while_loop(const Node& node);
  Value for_loop(const Node& node);
  bool turn(const Node& loop);
  void run_time_loop(const Node& loop, const std::function<Value()>& goes_on,
                     const std::function<void()>& body);
  void unrolled_for(const Node& node, const Value& sequence);
  void run_time_for(const Node& node, const Value& sequence);

  // calls.cpp
  Value call_function(const Function& function, std::vector<Value>& arguments);
  Value call_in_layout(const Function& function, std::vector<Value>& arguments);
  void bind_parameters(std::vector<Value>& arguments);
  Value expand(Activation& callee);
  Value emit_call(const Type* result, std::span<const Value> arguments, int instance);
  int instance_of(const Function& function, std::vector<Value> arguments, const Type* result);
  int root_instance(const Function& function);
  void write_instance(int instance);
  Value return_from(const Node& node);

  Activation* now_ = nullptr;
  const Node* node_;
  int call_depth_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t effects_ = 0;
  RememberedCalls remembered_;
  const char* stack_base_;
  std::deque<Module> modules_;
  std::deque<Storage> storages_;                             // Other than globals.
  std::map<const void*, std::pair<Parts, Storage*>> homes_;  // Of known arrays, by their parts.
  std::map<const Storage*, int> symbols_;
  std::vector<Storage*> symbol_storages_;
  std::deque<Instance> instances_;
  std::multimap<const Function*, int> instances_by_function_;
  ir::Function* function_ = nullptr;  // The one being written.
  int instance_ = -1;
  int block_ = 0;
};

}  // namespace wsesim::csl
