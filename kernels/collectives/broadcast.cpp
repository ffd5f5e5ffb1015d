#include "kernels/collectives/broadcast.hpp"

namespace wsesim {

void Broadcast::route(Program& program) const {
  if (line.length == 1) return;
  for (int position = 0; position < line.length; ++position) {
    Directions outputs;
    if (position != root) outputs |= Ramp;
    if (position >= root && position + 1 < line.length) outputs |= line.forward;
    if (position <= root && position > 0) outputs |= line.backward();
    const Direction input = position == root ? Ramp : position > root ? line.backward() : line.forward;
    program.at(line.at(position)).route(color, input, outputs);
  }
}

Task Broadcast::run(Pe& pe, Operand data) const {
  if (line.length == 1) co_return;
  if (pe.at() == line.at(root)) {
    co_await pe.move(send(color, kLikeOtherOperands, data.type), data);
  } else {
    co_await pe.move(data, receive(color, kLikeOtherOperands, data.type));
  }
}

}  // namespace wsesim
