// A shell that only starts one program doubles the cost of a small job. So, as in make, such a command runs without it.
#pragma once

#include "sandbox/supervisor/messages.hpp"

namespace assay {

/// The words of `/bin/sh -c TEXT`, if the shell would do nothing but look up the first and run it. Otherwise none.
Arguments words_of_plain_command(const Order& order);

}  // namespace assay
