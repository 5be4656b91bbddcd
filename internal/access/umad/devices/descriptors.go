//go:build linux && (amd64 || arm64)

package devices

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxRecognised covers a program's threads, each with a few devices.
const maxRecognised = 256

// descriptor is one as a thread knows it.
type descriptor struct {
	thread uint32
	fd     int
}

// pipeName returns what /proc calls a pipe, such as "pipe:[1234]". Any other name may be cut short.
// Reading it asks no file server, which could hold every program up.
func pipeName(link string) (string, error) {
	var name [32]byte
	size, err := unix.Readlink(link, name[:])
	return string(name[:max(size, 0)]), err
}

// deviceAt returns nil unless the caller's descriptor is a device. The caller ends its use with users.Done.
func (s *supervisor) deviceAt(c *call, fd int) *device {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.devices) == 0 {
		return nil
	}
	key := descriptor{c.thread, fd}
	d := s.recognised[key]
	if d == nil || !d.pipe.isLentAs(key) {
		name, _ := pipeName(c.link(fd))
		d = s.devices[name]
		if d == nil {
			return nil
		}
		if len(s.recognised) == maxRecognised {
			clear(s.recognised)
		}
		s.recognised[key] = d
	}
	d.users.Add(1)
	return d
}

var ownProcess = os.Getpid()

// isLentAs reports that a descriptor is the file that the program was given. That takes a third of the time of asking /proc.
// Supervising close would spare even this, but a signal could then keep a file from being closed.
// Where the system refuses kcmp, the answer is no.
func (p *pipe) isLentAs(d descriptor) bool {
	const fileInEpollSet = 7
	result, _, errno := unix.RawSyscall6(unix.SYS_KCMP, uintptr(d.thread), uintptr(ownProcess), fileInEpollSet, uintptr(d.fd), uintptr(unsafe.Pointer(&p.lent)), 0)
	return errno == 0 && result == 0
}
