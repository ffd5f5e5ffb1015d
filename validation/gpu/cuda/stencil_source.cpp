#include "validation/gpu/cuda/stencil_source.hpp"

#include <algorithm>
#include <compare>
#include <map>
#include <sstream>

namespace wsesim::gpu {
namespace {

int round_up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

// A line of float4 along the first axis, relative to a thread's own.
struct Column {
  int field = 0;
  int row = 0;
  int packet = 0;

  auto operator<=>(const Column&) const = default;
};

// The planes of a column that are held in registers, relative to the one being computed.
struct Window {
  int id = 0;
  int first = 0;
  int last = 0;
};

Column column_of(const Term& load, int row, int lane) {
  return {load.field, row + load.offset[1], (lane + load.offset[2]) >> 2};
}

class SourceWriter {
 public:
  SourceWriter(const StencilWork& work, StencilShape shape) : work_(work), shape_(shape), layout_(work) {
    for (const FieldUpdate& update : work.updates) {
      if (!work.rotates(update)) updates_.push_back(update);
    }
    for (const Term& term : work.terms) {
      if (term.kind == Term::Load) hold(term);
    }
    for (auto& [column, window] : windows_) {
      if (is_own(column)) window.last += shape.ahead;
    }
  }

  std::string source() {
    write_opening();
    for (const auto& [column, window] : windows_) {
      out_ << "  float4 w" << window.id << '[' << window.last - window.first + 1 << "];\n";
      for (int plane = window.first; plane < window.last; ++plane) write_load(column, window, plane);
    }
    out_ << "#pragma unroll 2\n  for (; x < x_end; ++x, at += " << layout_.plane << "LL) {\n";
    for (const auto& [column, window] : windows_) write_load(column, window, window.last);
    for (const auto& [column, window] : windows_) {
      if (shape_.prefetch > 0 && is_own(column)) write_prefetch(column, window.last + shape_.prefetch);
    }
    for (int row = 0; row < shape_.rows; ++row) write_row(row);
    for (const auto& [column, window] : windows_) {
      for (int k = 0; k < window.last - window.first; ++k) {
        out_ << "    w" << window.id << '[' << k << "] = w" << window.id << '[' << k + 1 << "];\n";
      }
    }
    out_ << "  }\n}\n";
    return out_.str();
  }

 private:
  // Any other column is some other thread's own, which brings it into the cache.
  bool is_own(const Column& column) const {
    return column.packet == 0 && column.row >= 0 && column.row < shape_.rows;
  }

  void hold(const Term& load) {
    const int plane = load.offset[0];
    for (int row = 0; row < shape_.rows; ++row) {
      for (int lane = 0; lane < 4; ++lane) {
        const Window fresh{static_cast<int>(windows_.size()), plane, plane};
        Window& window = windows_.try_emplace(column_of(load, row, lane), fresh).first->second;
        window.first = std::min(window.first, plane);
        window.last = std::max(window.last, plane);
      }
    }
  }

  void write_opening() {
    out_ << "extern \"C\" __global__ void __launch_bounds__(" << kStencilBlockThreads << ") step(";
    for (int field = 0; field < work_.fields; ++field) out_ << "const float* __restrict__ f" << field << ", ";
    for (std::size_t k = 0; k < updates_.size(); ++k) out_ << "float* __restrict__ out" << k << ", ";
    out_ << "int planes) {\n"
         << "  const int z = 4 * (blockIdx.x * blockDim.x + threadIdx.x);\n"
         << "  const int y = " << shape_.rows << " * (blockIdx.y * blockDim.y + threadIdx.y);\n"
         << "  int x = blockIdx.z * planes;\n"
         << "  const int x_end = min(x + planes, " << work_.grid[0] << ");\n"
         << "  if (z >= " << layout_.row_cells << " || y >= " << work_.grid[1] << ") return;\n"
         << "  long long at = " << layout_.origin << "LL + x * " << layout_.plane << "LL + y * "
         << layout_.row << "LL + z;\n";
  }

  void write_load(const Column& column, const Window& window, int plane) {
    out_ << "    w" << window.id << '[' << plane - window.first << "] = __ldg((const float4*)(f"
         << column.field << " + at + " << layout_.at(plane, column.row, 4 * column.packet) - layout_.origin
         << "LL));\n";
  }

  void write_prefetch(const Column& column, int plane) {
    out_ << "    if (x + " << shape_.prefetch
         << " < x_end) asm volatile(\"prefetch.global.L2 [%0];\" :: \"l\"(f" << column.field << " + at + "
         << layout_.at(plane, column.row, 0) - layout_.origin << "LL));\n";
  }

  // From registers where the cell is held there.
  void write_value(const Term& load, int row, int lane) {
    const auto found = windows_.find(column_of(load, row, lane));
    const int plane = load.offset[0];
    if (found != windows_.end() && found->second.first <= plane && plane <= found->second.last) {
      const Window& window = found->second;
      out_ << 'w' << window.id << '[' << plane - window.first << "]." << "xyzw"[(lane + load.offset[2]) & 3];
    } else {
      out_ << 'f' << load.field << "[at + " << row * layout_.row + lane << ']';
    }
  }

  void write_term(std::size_t index, int row, int lane) {
    const Term& term = work_.terms[index];
    out_ << "        const float t" << index << " = ";
    if (term.kind == Term::Constant) {
      out_ << std::hexfloat << term.constant << 'f';
    } else if (term.kind == Term::Load) {
      write_value(term, row, lane);
    } else if (term.kind == Term::Negate) {
      out_ << "-t" << term.left;
    } else if (term.kind == Term::Divide && work_.terms[term.right].kind == Term::Constant) {
      out_ << 't' << term.left << " * (1.0f / t" << term.right << ')';
    } else {
      out_ << 't' << term.left << ' ' << static_cast<char>(term.kind) << " t" << term.right;
    }
    out_ << ";\n";
  }

  void write_row(int row) {
    out_ << "    {\n";
    for (std::size_t k = 0; k < updates_.size(); ++k) out_ << "      float4 r" << k << ";\n";
    for (int lane = 0; lane < 4; ++lane) {
      out_ << "      {\n";
      for (std::size_t index = 0; index < work_.terms.size(); ++index) write_term(index, row, lane);
      for (std::size_t k = 0; k < updates_.size(); ++k) {
        const FieldUpdate& update = updates_[k];
        const Cell shift{0, row, lane};
        out_ << "        r" << k << '.' << "xyzw"[lane] << " = ";
        for (int axis = 0; axis < 3; ++axis) {
          out_ << (axis > 0 ? " & " : "") << "(unsigned(" << "xyz"[axis] << " + "
               << shift[axis] - update.begin[axis] << ") < "
               << std::max(0, update.end[axis] - update.begin[axis]) << "u)";
        }
        out_ << " ? t" << update.term << " : z + " << lane << " >= " << work_.grid[2] << " ? 0.0f : ";
        write_value({.kind = Term::Load, .field = update.field}, row, lane);
        out_ << ";\n";
      }
      out_ << "      }\n";
    }
    for (std::size_t k = 0; k < updates_.size(); ++k) {
      out_ << "      if (y + " << row << " < " << work_.grid[1] << ") *(float4*)(out" << k << " + at + "
           << row * layout_.row << ") = r" << k << ";\n";
    }
    out_ << "    }\n";
  }

  const StencilWork& work_;
  StencilShape shape_;
  FieldLayout layout_;
  std::vector<FieldUpdate> updates_;
  std::map<Column, Window> windows_;
  std::ostringstream out_;
};

}  // namespace

FieldLayout::FieldLayout(const StencilWork& work) : row_cells(round_up(work.grid[2], 8)) {
  Cell reach{};
  for (const Term& term : work.terms) {
    for (int axis = 0; axis < 3; ++axis) reach[axis] = std::max(reach[axis], std::abs(term.offset[axis]));
  }
  // The zeros after one row or plane are also those before the next.
  row = round_up(row_cells + round_up(reach[2], 4), 32);
  plane = row * (work.grid[1] + reach[1]);
  const long long guard = (reach[0] + 2) * plane + (reach[1] + kMostRows + 1) * row;
  origin = guard;
  size = work.grid[0] * plane + 2 * guard;
}

std::string stencil_source(const StencilWork& work, StencilShape shape) {
  return SourceWriter(work, shape).source();
}

}  // namespace wsesim::gpu
