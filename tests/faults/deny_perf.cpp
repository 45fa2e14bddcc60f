// deny_perf ERRNO|kill|trap COMMAND...: runs the command with perf_event_open denied by seccomp.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstdio>
#include <string>

int main(int argc, char** argv) {
  if (argc < 3) return 125;
  const std::string how = argv[1];
  const unsigned action = how == "kill" ? SECCOMP_RET_KILL_PROCESS
                          : how == "trap"
                              ? SECCOMP_RET_TRAP
                              : SECCOMP_RET_ERRNO | static_cast<unsigned>(std::stoul(how));
  std::array<sock_filter, 4> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                     BPF_STMT(BPF_RET | BPF_K, action),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{filter.size(), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0) {
    execvp(argv[2], argv + 2);
  }
  std::perror("deny_perf");
  return 125;
}
