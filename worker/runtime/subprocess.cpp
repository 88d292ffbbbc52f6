#include "worker/runtime/subprocess.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <optional>
#include <system_error>

#include "common/runtime/descriptor.h"

namespace freshet::worker {
namespace {

constexpr std::size_t kOutputKept = 2000;
constexpr int kHeartbeatMs = 50;

template <typename Number>
Number checked(Number result, const char* call) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), call);
  }
  return result;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](const std::string& s) { return const_cast<char*>(s.c_str()); });
  return pointers;
}

/// The leader of a new process group. `posix_spawn` cannot tie a child's life to its parent's, and an orphan would
/// overlap the attempt that takes its work over.
class Child {
 public:
  Child(const Program& program, int input, int output) {
    const std::vector<char*> arguments = pointers_to(program.arguments);
    const std::vector<char*> environment = pointers_to(program.environment);
    const std::string failure = "cannot run " + program.arguments[0] + ": ";
    const pid_t parent = getpid();
    pid_ = checked(fork(), "fork");
    if (pid_ > 0) {
      setpgid(pid_, pid_);
      return;
    }
    // Other threads may have held locks at the fork, so nothing here allocates.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    signal(SIGPIPE, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    if (getppid() == parent && chdir(program.folder.c_str()) == 0) {
      execvpe(arguments[0], arguments.data(), environment.data());
    }
    for (const char* text : {failure.c_str(), strerrordesc_np(errno)}) {
      [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text, std::strlen(text));
    }
    _exit(127);
  }

  ~Child() {
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// It is left unreaped, so that the group's id cannot pass to another before the destructor's kill.
  std::optional<siginfo_t> ending() const {
    siginfo_t info{};
    checked(waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT), "waitid");
    return info.si_pid == 0 ? std::nullopt : std::optional(info);
  }

 private:
  pid_t pid_;
};

/// Keeps the end of what the pipe holds. Returns false once all its writers have closed it.
bool read_output(int pipe, int wait_ms, std::string& output) {
  pollfd readable{.fd = pipe, .events = POLLIN};
  if (poll(&readable, 1, wait_ms) <= 0) {
    return true;
  }
  std::array<char, 65536> buffer;
  const ssize_t size = checked(read(pipe, buffer.data(), buffer.size()), "read");
  output.append(buffer.data(), size);
  output.erase(0, output.size() - std::min(output.size(), kOutputKept));
  return size > 0;
}

}  // namespace

Program read_program(const ConfigValue& command, const std::filesystem::path& folder, const std::string& primary_url) {
  if (!command.is_array() || command.strings().empty()) {
    command.fail(R"(must list a program and its arguments, such as ["python3", "job.py"])");
  }
  const std::string url_variable = "FRESHET_PRIMARY_URL=";
  Program program{.arguments = command.strings(), .folder = folder, .environment = {url_variable + primary_url}};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with(url_variable)) {
      program.environment.emplace_back(*variable);
    }
  }
  return program;
}

std::string run_program(const Program& program, std::string_view input, const Heartbeat& heartbeat) {
  // A file, unlike a pipe, takes input of any size whether or not the program reads it.
  const Descriptor file(memfd_create("input", MFD_CLOEXEC), "memfd_create");
  for (std::size_t done = 0; done < input.size();) {
    done += checked(pwrite(file.get(), input.data() + done, input.size() - done, static_cast<off_t>(done)), "write");
  }
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  const Descriptor pipe(ends[0], "pipe");
  const Child child(program, file.get(), Descriptor(ends[1], "pipe").get());

  std::string output;
  std::optional<siginfo_t> ending;
  for (int nap_ms = 1; !(ending = child.ending());) {
    heartbeat();
    if (!read_output(pipe.get(), kHeartbeatMs, output)) {
      poll(nullptr, 0, nap_ms);
      nap_ms = std::min(nap_ms * 2, kHeartbeatMs);
    }
  }
  read_output(pipe.get(), 0, output);

  if (ending->si_code != CLD_EXITED || ending->si_status != 0) {
    throw std::runtime_error(fmt::format("{} {}{}{}",
                                         ending->si_code == CLD_EXITED ? "exit status" : "killed by signal",
                                         ending->si_status, output.empty() ? "" : ": ", output));
  }
  return output;
}

}  // namespace freshet::worker
