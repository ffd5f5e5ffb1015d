#include "kernels/collectives/chain.hpp"

namespace wsesim {

void Chain::route(Program& program) const {
  for (int position = 0; position < line.length; ++position) {
    PeBuilder pe = program.at(line.at(position));
    if (position + 1 < line.length) pe.route(outgoing(position), Ramp, line.forward);
    if (position > 0) pe.route(incoming(position), line.backward(), Ramp);
  }
}

Task Chain::reduce(Pe& pe, int position, Operand data, Opcode combine) const {
  if (line.length == 1) co_return;
  const Operand out =
      position + 1 < line.length ? send(outgoing(position), kLikeOtherOperands, data.type) : data;
  if (position == 0) {
    co_await pe.move(out, data);
  } else {
    co_await pe.apply(combine, out, data, receive(incoming(position), kLikeOtherOperands, data.type));
  }
}

}  // namespace wsesim
