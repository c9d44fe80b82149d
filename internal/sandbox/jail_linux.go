package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// harmless lists the system calls that reach nothing but the process itself and the descriptors that it has.
// Landlock decides which files it may open; alone, that would still allow fork, chmod and sockets.
const harmless = `read readv pread64 write writev lseek close dup dup2 dup3 getdents64 getcwd
	fstat stat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat
	brk mmap munmap mremap mprotect madvise futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity
	rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
	clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage poll ppoll select pselect6
	getpid gettid getuid geteuid getgid getegid getrlimit getrandom uname exit exit_group`

// jailFilter returns the seccomp program that boot.py installs, or why the kernel cannot jail a script.
func jailFilter() ([]byte, error) {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 {
		return nil, fmt.Errorf("the jail needs Landlock, which Linux has since 5.13: %w", errno)
	}
	if !seccomp.Supported() {
		return nil, errors.New("the jail needs seccomp, and this kernel has none")
	}
	machine, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	absent := func(name string) bool { _, ok := machine.SyscallNames[name]; return !ok }
	when := func(name string, argument uint32, test seccomp.Operation, value uint64) seccomp.NameWithConditions {
		return seccomp.NameWithConditions{Name: name, Conditions: []seccomp.Condition{{Argument: argument, Operation: test, Value: value}}}
	}
	const modifies = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	conditional := []seccomp.NameWithConditions{
		when("open", 1, seccomp.BitsNotSet, modifies),
		when("openat", 2, seccomp.BitsNotSet, modifies),
		when("clone", 0, seccomp.BitsSet, unix.CLONE_THREAD),
		when("prlimit64", 2, seccomp.Equal, 0), // reads a limit
		when("ioctl", 1, seccomp.Equal, unix.TCGETS),
		when("fcntl", 1, seccomp.LessOrEqual, unix.F_SETFL),
		when("fcntl", 1, seccomp.Equal, unix.F_DUPFD_CLOEXEC),
	}
	policy := seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{{
		Action:             seccomp.ActionAllow,
		Names:              slices.DeleteFunc(strings.Fields(harmless), absent),
		NamesWithCondtions: slices.DeleteFunc(conditional, func(c seccomp.NameWithConditions) bool { return absent(c.Name) }),
	}}}
	instructions, err := policy.Assemble()
	if err != nil {
		return nil, err
	}
	// A filter cannot read the flags of clone3. Told that it does not exist, libc makes its threads with clone.
	raw, err := bpf.Assemble(append([]bpf.Instruction{
		bpf.LoadAbsolute{Off: 0, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: unix.SYS_CLONE3, SkipFalse: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}, instructions...))
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, raw)
}
