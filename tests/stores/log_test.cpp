#include "stores/log.hpp"

#include "support/encoding.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

Log short_sample_log() {
  LogWriter writer;
  writer.append({Stream::out, Duration(5), std::string_view("one\0\r\n", 6)});
  writer.append({Stream::err, Duration(9), "two"});
  return writer.finish();
}

std::string all_bytes_of(LogReader reader) {
  std::string bytes;
  while (const auto frame = reader.next()) {
    bytes += frame->bytes;
  }
  return bytes;
}

}  // namespace

TEST_CASE("a log keeps bytes, streams, chunks and times") {
  LogReader reader(short_sample_log());

  const Frame first = reader.next().value_or(Frame());
  CHECK(first.bytes == std::string_view("one\0\r\n", 6));
  CHECK(first.stream == Stream::out);
  CHECK(first.at == Duration(5));

  CHECK(reader.next().value_or(Frame()).stream == Stream::err);
  CHECK_FALSE(reader.next());
  CHECK(reader.finished());
}

TEST_CASE("a log that is cut or changed at any byte is not whole") {
  const std::string frames = short_sample_log().frames;
  for (std::size_t at = 0; at < frames.size(); ++at) {
    CHECK_THROWS_AS(LogReader({.frames = frames.substr(0, at)}).verify(), DecodeError);

    std::string changed = frames;
    changed[at] ^= 1;
    CHECK_THROWS_AS(LogReader({.frames = changed}).verify(), DecodeError);
  }
}

TEST_CASE("a long log goes to a file, which can be read while it grows") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/log";
  const std::string large(3'000'000, 'x');

  LogWriter writer([&] { return std::string(path); });
  writer.append({Stream::out, {}, "start"});
  CHECK(writer.path().empty());
  writer.append({Stream::out, {}, large});
  CHECK(all_bytes_of(LogReader({.path = path})) == "start" + large);

  writer.append({Stream::err, {}, "end"});
  LogReader reader(writer.finish());
  reader.verify();
  const std::string bytes = all_bytes_of(std::move(reader));
  CHECK(bytes == "start" + large + "end");
}

TEST_CASE("a log that is never finished leaves no file") {
  const TemporaryFolder folder;
  LogWriter([&] { return folder.path() + "/log"; }).append({Stream::out, {}, std::string(100'000, 'x')});
  CHECK(list_folder(folder.path()).empty());
}

}  // namespace assay::test
