// Questions about the addresses in an `Observation`: `127.0.0.1:80`, `[::1]:80`, a Unix socket's path, or `@name`.
#pragma once

#include <string>

namespace assay {

/// Whether something on this machine listens there now, by TCP or UDP if it is an IP address. Nothing is contacted.
bool is_answered(const std::string& address);

/// Whether a call to `address` is meant for `listener`, an entry of some job's `listening`: it is the same Unix name,
/// or an address of this machine with the same port, in either IP version.
bool leads_to(const std::string& address, const std::string& listener);

}  // namespace assay
