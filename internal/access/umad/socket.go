package umad

import (
	"errors"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
)

// socket is a connection that Go's poller does not watch. A watched one wakes a
// thread for every message in either direction, which then competes for a core
// with the program and its reader. Whoever has to sleep asks for a watched copy.
type socket struct {
	file *os.File
	raw  syscall.RawConn
}

func onSocket(socket *net.UnixConn, f func(fd int) error) (result error) {
	raw, err := socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { result = f(int(fd)) })
	}
	return errors.Join(err, result)
}

// unwatched copies a connection. The poller lets go of it when the original is closed.
func unwatched(connection *net.UnixConn) (s socket, err error) {
	var fd int
	err = onSocket(connection, func(original int) (err error) {
		fd, err = unix.FcntlInt(uintptr(original), unix.F_DUPFD_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return s, err
	}
	// NewFile hands the poller any descriptor that does not block.
	failure := syscall.SetNonblock(fd, false)
	s.file = os.NewFile(uintptr(fd), "port")
	s.raw, err = s.file.SyscallConn()
	err = errors.Join(failure, err, syscall.SetNonblock(fd, true))
	if err != nil {
		s.file.Close()
	}
	return s, err
}

// receivePipe reads the byte that carries a pipe's descriptor.
func receivePipe(connection *net.UnixConn) (*os.File, error) {
	_ = connection.SetDeadline(time.Now().Add(greetingTimeout))
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := connection.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if len(messages) != 1 {
		return nil, wire.ErrBadFrame
	}
	descriptors, _ := unix.ParseUnixRights(&messages[0])
	if len(descriptors) == 0 {
		return nil, wire.ErrBadFrame
	}
	for _, extra := range descriptors[1:] {
		unix.Close(extra)
	}
	// The model writes to it, and must never wait.
	_ = syscall.SetNonblock(descriptors[0], true)
	return os.NewFile(uintptr(descriptors[0]), "pipe"), nil
}

// watched returns a copy to sleep on, or nil after a pause that lets a shortage of descriptors pass.
func (s socket) watched() *net.UnixConn {
	connection, _ := net.FileConn(s.file)
	copied, made := connection.(*net.UnixConn)
	if !made {
		time.Sleep(shortagePause)
	}
	return copied
}

// hangUp ends both directions, and so wakes those who sleep on a copy.
func (s socket) hangUp() {
	_ = s.raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_RDWR) })
}

// transferNow reads or writes without waiting. It does not tell the scheduler, which would wake its monitor thread.
func transferNow(call, fd uintptr, buffer []byte) (count int, errno syscall.Errno) {
	done, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), uintptr(len(buffer)))
	if errno != 0 {
		return 0, errno
	}
	return int(done), 0
}
