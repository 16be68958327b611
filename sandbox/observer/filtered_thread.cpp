#include "sandbox/observer/filtered_thread.hpp"

#include <unistd.h>

#include <thread>

#include "sandbox/observer/filter.hpp"
#include "support/error.hpp"

namespace assay {

FilteredThread& FilteredThread::instance() {
  static FilteredThread thread;
  return thread;
}

FilteredThread::FilteredThread() {
  try {
    std::thread([this] {
      take_filter();
      serve();
    }).detach();
  } catch (const std::system_error& error) {
    throw SystemError(error.code().value(), "cannot start a thread");
  }
  await_work();
}

void FilteredThread::await_work() const {
  char sign = 0;
  read_some(done_.reader.get(), {&sign, 1});
}

void FilteredThread::post(const std::function<void()>& work) {
  work_ = &work;
  write_all(bell_.writer.get(), "!");
}

void FilteredThread::take_filter() {
  for (const Interception interception : interceptions()) {
    try {
      listener_ = install_filter(interception);
      obstacle_.clear();
      return;
    } catch (const Error& error) {
      obstacle_ = error.what();
    }
  }
}

void FilteredThread::serve() {
  for (char ring = 0;;) {
    write_all(done_.writer.get(), "!");
    read_some(bell_.reader.get(), {&ring, 1});
    (*work_)();
  }
}

}  // namespace assay
