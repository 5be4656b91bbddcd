//go:build linux && (amd64 || arm64)

package devices

import (
	"cmp"
	"encoding/binary"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
)

const deviceFolder = "/dev/infiniband"

// places stand for others in the host's folder. The lab keeps those that are live.
var places = []struct {
	path, withinHost string
	live             bool
}{
	{"/sys/class/infiniband", "/sys/class/infiniband", true},
	{"/sys/class/infiniband_mad", "/sys/class/infiniband_mad", true},
	{"/sys/devices/" + wire.PCIBus, "/sys/devices/" + wire.PCIBus, true},
	{deviceFolder, deviceFolder, true},
	{"/var/log/opensm.log", "/opensm.log", false},
	{"/var/cache/ibutils", "/ibutils", false},
}

// target is a file in the host's folder.
type target struct {
	path string
	live bool
	// minor is -1 unless it is a device.
	minor int
}

// locate returns where an absolute path leads, if that is in the host's folder.
func (s *supervisor) locate(named string) (t target, ours bool) {
	named = strings.TrimPrefix(named, s.files)
	// What follows a place may pass through links, so ".." is left for the kernel.
	for strings.Contains(named, "//") || strings.Contains(named, "/./") {
		named = strings.ReplaceAll(strings.ReplaceAll(named, "//", "/"), "/./", "/")
	}
	for _, place := range places {
		if rest, found := strings.CutPrefix(named, place.path); found && (rest == "" || rest[0] == '/') {
			t = target{s.files + place.withinHost + rest, place.live, -1}
			if place.path == deviceFolder {
				t.minor = minorOf(rest)
			}
			return t, true
		}
	}
	return t, false
}

func minorOf(name string) int {
	for kind, first := range map[string]int{"/umad": 0, "/issm": wire.FirstISSMMinor} {
		if digits, found := strings.CutPrefix(name, kind); found && len(digits) == 1 {
			if number, err := strconv.Atoi(digits); err == nil {
				return first + number
			}
		}
	}
	return -1
}

// within returns where a relative path leads from a folder. The folder has no links in it, so leading ".." can be worked out.
func within(folder, named string) string {
	for {
		first, rest, _ := strings.Cut(named, "/")
		if named == "" || first != "" && first != "." && first != ".." {
			return folder + "/" + named
		}
		folder, named = path.Join(folder, first), rest
	}
}

// onPath serves a call if the path at an address, counted from a folder's descriptor, is one of the host's.
func (s *supervisor) onPath(c *call, at int, address uint64, serve func(target) reply) reply {
	named, readable := c.text(address)
	if !readable || named == "" {
		return pass
	}
	if !path.IsAbs(named) {
		folder, err := os.Readlink(c.link(at))
		if err != nil {
			return pass
		}
		named = within(folder, named)
	}
	t, ours := s.locate(named)
	if !ours {
		return pass
	}
	return later(func() reply {
		if t.live {
			s.refresh()
		}
		return serve(t)
	})
}

func (s *supervisor) open(c *call, at int, address uint64, flags int, permissions uint64) reply {
	return s.onPath(c, at, address, func(t target) reply {
		if t.minor >= 0 && flags&unix.O_PATH == 0 {
			return s.openDevice(c, t, flags)
		}
		if t.live && flags&(unix.O_ACCMODE|unix.O_TRUNC|unix.O_CREAT) != 0 {
			// Not even root may write an attribute that only shows something, or make a file beside it.
			if err := unix.Access(t.path, unix.F_OK); err != nil && flags&unix.O_CREAT == 0 {
				return failure(err)
			}
			if path.Base(t.path) != "node_desc" {
				return failure(unix.EACCES)
			}
			flags &^= unix.O_CREAT
			s.markStale()
		}
		// A descriptor that is only a path cannot be handed over.
		fd, err := unix.Open(t.path, flags&^unix.O_PATH|unix.O_CLOEXEC, uint32(permissions))
		if err != nil {
			return failure(err)
		}
		_ = s.lacksPMA(t.path) // it is the read that fails
		return c.give(fd, flags)
	})
}

func (s *supervisor) openHow(c *call) reply {
	var how [16]byte
	if c.load(c.args[2], how[:]) != len(how) {
		return pass
	}
	return s.open(c, c.descriptor(0), c.args[1], int(binary.NativeEndian.Uint64(how[:])), binary.NativeEndian.Uint64(how[8:]))
}

const deviceMode = unix.S_IFCHR | 0o666

// onFile is onPath for the calls that may name an open file instead.
func (s *supervisor) onFile(c *call, at int, address uint64, flags int, serve func(target) reply) reply {
	if flags&unix.AT_EMPTY_PATH != 0 {
		if named, _ := c.text(address); named == "" {
			if d := s.deviceAt(c, at); d != nil {
				defer d.users.Done()
				return serve(target{path: os.DevNull, minor: d.minor})
			}
			return pass
		}
	}
	return s.onPath(c, at, address, serve)
}

func (s *supervisor) stat(c *call, at int, address, into uint64, flags int) reply {
	return s.onFile(c, at, address, flags, func(t target) reply {
		var status unix.Stat_t
		if err := unix.Fstatat(unix.AT_FDCWD, t.path, &status, flags); err != nil {
			return failure(err)
		}
		if t.minor >= 0 {
			status.Mode, status.Rdev = deviceMode, unix.Mkdev(wire.DeviceMajor, uint32(t.minor))
		}
		return result(0, storeValue(c, into, &status))
	})
}

func (s *supervisor) statx(c *call) reply {
	flags := int(c.args[2])
	return s.onFile(c, c.descriptor(0), c.args[1], flags, func(t target) reply {
		var status unix.Statx_t
		if err := unix.Statx(unix.AT_FDCWD, t.path, flags, int(c.args[3]), &status); err != nil {
			return failure(err)
		}
		if t.minor >= 0 {
			status.Mode, status.Rdev_major, status.Rdev_minor = deviceMode, wire.DeviceMajor, uint32(t.minor)
		}
		return result(0, storeValue(c, c.args[4], &status))
	})
}

func (s *supervisor) access(c *call, at int, address, mode uint64) reply {
	return s.onPath(c, at, address, func(t target) reply { return result(0, unix.Access(t.path, uint32(mode))) })
}

func (s *supervisor) readlink(c *call, at int, address, into, room uint64) reply {
	return s.onPath(c, at, address, func(t target) reply {
		content, err := os.Readlink(t.path)
		if err != nil {
			return failure(err)
		}
		content = content[:min(uint64(len(content)), room)]
		return result(len(content), c.store(into, []byte(content)))
	})
}

// attribute and attributes say that a file has no extended attributes, which `ls -l` and `cp -a` ask.
func (s *supervisor) attribute(c *call) reply {
	return s.onPath(c, unix.AT_FDCWD, c.args[0], func(t target) reply {
		return failure(cmp.Or(unix.Access(t.path, unix.F_OK), error(unix.ENODATA)))
	})
}

func (s *supervisor) attributes(c *call) reply {
	return s.access(c, unix.AT_FDCWD, c.args[0], unix.F_OK)
}

func (s *supervisor) statfs(c *call) reply {
	return s.onPath(c, unix.AT_FDCWD, c.args[0], func(t target) reply {
		var status unix.Statfs_t
		if err := unix.Statfs(t.path, &status); err != nil {
			return failure(err)
		}
		return result(0, storeValue(c, c.args[1], &status))
	})
}

func makeFolder(path string) error { return unix.Mkdir(path, 0o755) }

func (s *supervisor) change(c *call, at int, address uint64, change func(string) error) reply {
	return s.onPath(c, at, address, func(t target) reply {
		if t.live {
			return failure(unix.EPERM)
		}
		return result(0, change(t.path))
	})
}

// reread refreshes a file that is held open, before it is read from its start again.
func (s *supervisor) reread(c *call) reply {
	if c.number == unix.SYS_LSEEK && c.args[2] != unix.SEEK_SET {
		return pass
	}
	held, _ := os.Readlink(c.link(c.descriptor(0)))
	if !strings.HasPrefix(held, s.files+"/sys/") {
		return pass
	}
	return later(func() reply {
		s.refresh()
		if s.lacksPMA(held) && c.number == unix.SYS_PREAD64 {
			return failure(unix.EINVAL)
		}
		return pass
	})
}

// readFile fails the read of a counter that the PMA does not give, as Linux does.
func (s *supervisor) readFile(c *call) reply {
	if !s.metNoPMA.Load() {
		return pass
	}
	held, _ := os.Readlink(c.link(c.descriptor(0)))
	if s.lacksPMA(held) {
		return failure(unix.EINVAL)
	}
	return pass
}

// lacksPMA reports whether a file is such a counter, and notes that one has been met.
func (s *supervisor) lacksPMA(file string) bool {
	if !strings.HasPrefix(file, s.files+"/sys/") || !strings.Contains(file, "/counters/") {
		return false
	}
	if content, _ := os.ReadFile(file); string(content) != wire.NoPMA {
		return false
	}
	s.metNoPMA.Store(true)
	return true
}
