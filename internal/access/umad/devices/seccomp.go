//go:build linux && (amd64 || arm64)

package devices

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. Both architectures have an argument's low half first.
const numberAt, architectureAt, argumentsAt = 0, 4, 16

// condition narrows a call to those whose argument, under a mask, equals a value, or with above exceeds it.
type condition struct {
	argument, mask, value uint32
	above                 bool
}

const anyBits = 1<<32 - 1

var (
	beyondStreams = condition{0, anyBits, 2, true}
	conditions    = map[uint32]condition{
		unix.SYS_READ: beyondStreams, unix.SYS_WRITE: beyondStreams, unix.SYS_READV: beyondStreams, unix.SYS_WRITEV: beyondStreams,
		unix.SYS_FSTAT: beyondStreams,
		unix.SYS_IOCTL: {1, 0xff00, 0x1b00, false},
		// Only a read from the start works an attribute out afresh.
		unix.SYS_LSEEK: {1, anyBits, 0, false}, unix.SYS_PREAD64: {3, anyBits, 0, false},
	}
)

func filter() (program []unix.SockFilter) {
	const load, equal, leave = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_RET
	allow, notify := unix.SockFilter{Code: leave, K: unix.SECCOMP_RET_ALLOW}, unix.SockFilter{Code: leave, K: unix.SECCOMP_RET_USER_NOTIF}
	program = append(program, unix.SockFilter{Code: load, K: architectureAt}, unix.SockFilter{Code: equal, K: architecture, Jt: 1}, allow,
		unix.SockFilter{Code: load, K: numberAt})
	for number := range handlers {
		verdict := []unix.SockFilter{notify}
		if c, narrowed := conditions[number]; narrowed {
			test := unix.SockFilter{Code: equal, K: c.value, Jf: 1}
			if c.above {
				test.Code = unix.BPF_JMP | unix.BPF_JGT
			}
			verdict = []unix.SockFilter{{Code: load, K: argumentsAt + 8*c.argument}, {Code: unix.BPF_ALU | unix.BPF_AND, K: c.mask}, test, notify, allow}
		}
		program = append(append(program, unix.SockFilter{Code: equal, K: number, Jf: uint8(len(verdict))}), verdict...)
	}
	return append(program, allow)
}

// listener is where filtered calls arrive.
type listener uintptr

// installFilter filters the calling thread and all that it starts.
func installFilter() (listener, error) {
	if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); bytes.HasPrefix(scope, []byte("3")) || bytes.HasPrefix(scope, []byte("2")) && os.Geteuid() != 0 {
		return 0, errors.New("kernel.yama.ptrace_scope forbids reading a child's memory")
	}
	var probe [1]byte
	if (&call{thread: uint32(os.Getpid())}).load(uint64(uintptr(unsafe.Pointer(&probed))), probe[:]) != len(probe) {
		return 0, errors.New("the system refuses process_vm_readv")
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	program := filter()
	// Without WAIT_KILLABLE_RECV a signal could restart a write that has been carried out.
	fd, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})))
	switch errno {
	case 0:
		// This only saves time, and needs Linux 6.6.
		_, _, _ = unix.RawSyscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
		return listener(fd), nil
	case unix.EBUSY:
		return 0, errors.New("its system calls have a supervisor already, such as an `isrsim exec` around this one")
	case unix.EINVAL:
		return 0, errors.New("that needs the seccomp notifications of Linux 5.19 or later")
	default:
		return 0, fmt.Errorf("the system refuses a seccomp filter (%w)", errno)
	}
}

// probed is memory that stays where it is.
var probed byte

func control[T any](l listener, request uintptr, argument *T) (uintptr, unix.Errno) {
	for {
		if result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(unsafe.Pointer(argument))); errno != unix.EINTR {
			return result, errno
		}
	}
}

// call is a system call that waits for its reply. It begins as struct seccomp_notif.
type call struct {
	id        uint64
	thread, _ uint32
	number, _ uint32
	_         uint64
	args      [6]uint64

	listener listener
}

// reply is how a call ends. The zero value lets the kernel carry it out.
type reply struct {
	answered bool
	value    int
	errno    unix.Errno
	// later, if set, works out the reply, which may take a while.
	later func() reply
}

var pass reply

func result(value int, err error) reply {
	if err == nil {
		return reply{answered: true, value: value}
	}
	errno, known := errors.AsType[unix.Errno](err)
	if !known {
		errno = unix.EIO
	}
	return reply{answered: true, errno: errno}
}

func failure(err error) reply       { return result(0, err) }
func later(work func() reply) reply { return reply{later: work} }

func (c *call) finish(r reply) {
	response := struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}{id: c.id, value: int64(r.value), errno: -int32(r.errno)}
	if !r.answered {
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_, _ = control(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response) // the caller may have been killed
}

// waits reports whether the caller is still there, and so whether its thread's number is still its own.
func (c *call) waits() bool {
	_, errno := control(c.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &c.id)
	return errno == 0
}

// give moves a descriptor to the caller, as the result of its open.
func (c *call) give(fd, flags int) reply {
	defer unix.Close(fd)
	request := struct {
		id                              uint64
		flags, source, target, newFlags uint32
	}{id: c.id, source: uint32(fd), newFlags: uint32(flags & unix.O_CLOEXEC)}
	given, errno := control(c.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &request)
	if errno != 0 {
		return failure(errno)
	}
	return result(int(given), nil)
}

// descriptor returns an argument that is one.
func (c *call) descriptor(argument int) int { return int(int32(c.args[argument])) }

func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name }

// link returns the link that leads to the caller's descriptor.
func (c *call) link(fd int) string {
	if fd == unix.AT_FDCWD {
		return c.proc("cwd")
	}
	return c.proc("fd/" + strconv.Itoa(fd))
}

func vectors(address uint64, buffer []byte) ([]unix.Iovec, []unix.RemoteIovec) {
	return []unix.Iovec{{Base: unsafe.SliceData(buffer), Len: uint64(len(buffer))}}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}
}

// load returns how much of the caller's memory it could read.
func (c *call) load(address uint64, buffer []byte) int {
	local, remote := vectors(address, buffer)
	count, _ := unix.ProcessVMReadv(int(c.thread), local, remote, 0)
	return max(count, 0)
}

func (c *call) store(address uint64, content []byte) error {
	if !c.waits() {
		return unix.ESRCH
	}
	local, remote := vectors(address, content)
	if count, _ := unix.ProcessVMWritev(int(c.thread), local, remote, 0); count != len(content) {
		return unix.EFAULT
	}
	return nil
}

func storeValue[T unix.Stat_t | unix.Statx_t | unix.Statfs_t | uint32](c *call, address uint64, value *T) error {
	return c.store(address, unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value)))
}

// text returns the string at an address, and whether there is one of a length that a host's file could have.
func (c *call) text(address uint64) (string, bool) {
	var buffer [1024]byte
	text, _, ended := bytes.Cut(buffer[:c.load(address, buffer[:])], []byte{0})
	return string(text), ended
}
