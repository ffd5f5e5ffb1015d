// The values that a stencil's program ends with: verifying them, and storing them.
#pragma once

#include "kernels/stencil/reference/reference.hpp"
#include "kernels/stencil/schedule/schedule.hpp"
#include "sim/run/report.hpp"

namespace wsesim::stencil {

class Outputs {
 public:
  // `work` is as written, with the steps of the whole job, and `steps` are those of the result.
  Outputs(const Workload& work, Triple order, const InitialValues& initial, const Schedule& schedule,
          const Result& result, int steps);

  // Returns how many steps are verified.
  int verify(Report& report) const;
  // The scalars and the traces, and on request the fields.
  void report_values(bool with_fields, Report& report) const;

 private:
  State first_state() const;
  State state_at(Moment moment) const;
  Dataset dataset(const char* folder, int field, const FieldReader& read) const;

  const Workload& work_;
  Triple order_;
  const InitialValues& initial_;
  const Schedule& schedule_;
  const Result& result_;
  int steps_;
  std::vector<float> traces_;
};

}  // namespace wsesim::stencil
