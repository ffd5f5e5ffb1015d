// Answers a host script. A request is a message of a word and its arguments, with numbers in decimal. A reply
// begins with an exit code. After 0 come a value, and the number and data of each stream out that has ended.
// After any other comes the error. cerebras/sdk/_simulator.py is the other side.
#pragma once

#include "kernels/csl/runtime/job.hpp"
#include "kernels/csl/runtime/message.hpp"
#include "sim/core/error.hpp"

namespace wsesim::csl {

// From the script's load() to its stop(), whose reply it gives back unsent. It gives nothing if the script
// goes away first. A request that is wrong is refused, and the script may go on. Any other error is thrown.
std::optional<Message> answer_until_stop(Job& job, const Channel& script);

Message reply_of(const Error& error);

}  // namespace wsesim::csl
