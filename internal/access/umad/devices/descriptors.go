//go:build linux && (amd64 || arm64)

package devices

import "golang.org/x/sys/unix"

// maxLinks is how many links are kept open. It covers a program's threads, each with a few devices.
const maxLinks = 256

// descriptor is one as a thread knows it.
type descriptor struct {
	thread uint32
	fd     int
}

// links keeps open the links in /proc of the descriptors that were devices, since finding one by its
// path would be a sixth of a MAD's time. An open link still tells what its descriptor is now, and
// fails once its thread has gone. Reading it asks no file server, which could hold every program up.
type links map[descriptor]int

// pipeName returns what /proc calls a pipe, such as "pipe:[1234]". Any other name may be cut short.
func pipeName(at int, link string) (string, error) {
	var name [32]byte
	size, err := unix.Readlinkat(at, link, name[:])
	return string(name[:max(size, 0)]), err
}

// name returns the pipeName of the caller's descriptor, or "".
func (l links) name(c *call, fd int) string {
	key := descriptor{c.thread, fd}
	if link, kept := l[key]; kept {
		if name, err := pipeName(link, ""); err == nil {
			return name
		}
		l.forget(key)
	}
	name, _ := pipeName(unix.AT_FDCWD, c.link(fd))
	return name
}

func (l links) keep(c *call, fd int) {
	key := descriptor{c.thread, fd}
	if _, kept := l[key]; kept {
		return
	}
	if len(l) == maxLinks {
		for old := range l {
			l.forget(old)
		}
	}
	if link, err := unix.Open(c.link(fd), unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0); err == nil {
		l[key] = link
	}
}

func (l links) forget(key descriptor) {
	unix.Close(l[key])
	delete(l, key)
}
