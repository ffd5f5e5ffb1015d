#include "kernels/gnn/mappings/bands/line_sum.hpp"

namespace wsesim::layers {

LineSum::LineSum(Direction forward, int length, Color first_color, Type type)
    : forward_(forward),
      length_(length),
      chain_colors_{first_color, color_number(index_of(first_color) + 1)},
      back_color_(color_number(index_of(first_color) + 2)),
      type_(type) {}

Route LineSum::way_back(Coord at, bool delivers) const {
  Route route{position(at) == 0 ? Ramp : opposite(forward_)};
  if (!is_far_end(at)) route.outputs |= forward_;
  if (delivers || is_far_end(at)) route.outputs |= Ramp;
  return route;
}

void LineSum::route(Program& program, Coord first) const {
  chain(first).route(program);
  for (int index = 0; index < length_; ++index) {
    const Coord at = neighbor(first, forward_, index);
    program.at(at).route(back_color_, Routing{{way_back(at, false)}});
  }
}

Reroute LineSum::prepare(PeBuilder& pe, Share share) const {
  const int per_wavelet = 4 / bytes_of(type_);
  const int period = share.period / per_wavelet;
  Routing routing{{way_back(pe.at(), share.count > 0)}};
  if (share.count > 0 && share.count < share.period)
    routing.filter =
        Filter::counter(period, share.count / per_wavelet, (period - share.first / per_wavelet) % period);
  return pe.allow_reroute(back_color_, routing);
}

Operand LineSum::received(Color color, int values) const {
  return receive(color, values, type_).packed(type_ == Type::F16);
}

Operand LineSum::sent(Coord at, int values) const {
  return send(position(at) == 0 ? back_color_ : outgoing(at), values, type_).packed(type_ == Type::F16);
}

Task LineSum::open(Pe& pe, const Reroute& routing, Operand to, Pending& arrival) const {
  const Coord at = pe.at();
  if (position(at) == 0) {
    if (!is_far_end(at)) co_await pe.receive_word(incoming(at));
  } else if (is_far_end(at)) {
    co_await pe.send_word(outgoing(at), 0);
  } else {
    co_await pe.move(send(outgoing(at), 1, Type::U32), receive(incoming(at), 1, Type::U32));
  }
  co_await pe.reroute(routing);
  // It outranks the main thread, or one PE's arithmetic would hold up the whole line's results.
  if (to.size() > 0)
    arrival = co_await pe.move(to, received(back_color_)).async({.priority = Priority::High});
}

Issue LineSum::add(Pe& pe, const Operand& partial) const {
  if (is_far_end(pe.at())) return pe.move(sent(pe.at()), partial);
  return pe.add(sent(pe.at()), partial, received(incoming(pe.at())));
}

Issue LineSum::pass_on(Pe& pe, int values) const {
  if (is_far_end(pe.at())) return pe.move(sent(pe.at(), values), 0.0F);
  return pe.move(sent(pe.at(), values), received(incoming(pe.at())));
}

}  // namespace wsesim::layers
