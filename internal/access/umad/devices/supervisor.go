//go:build linux && (amd64 || arm64)

package devices

import (
	"maps"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/base/labdir"
)

// supervisor answers the calls of one program and its descendants.
type supervisor struct {
	host  wire.Host
	files string

	refreshing sync.Mutex
	refreshed  time.Time
	// stale is set when the program itself may have changed the adapter since.
	stale atomic.Bool
	// metNoPMA is set once the program has come upon a counter that cannot be read. Until then no read needs looking at.
	metNoPMA atomic.Bool

	mutex sync.Mutex
	// devices are those that are open, by the name of their pipe.
	devices map[string]*device
	// recognised has what each descriptor was when it was last a device.
	recognised map[descriptor]*device
}

func newSupervisor(o Order) *supervisor {
	return &supervisor{host: wire.Host{Dir: labdir.Dir(o.Lab), Name: o.Host}, files: o.Files, devices: map[string]*device{}, recognised: map[descriptor]*device{}}
}

// A handler must not wait, because every other call would. It leaves that to reply.later.
type handler func(*supervisor, *call) reply

var handlers = allHandlers()

func allHandlers() map[uint32]handler {
	access := func(s *supervisor, c *call) reply { return s.access(c, c.descriptor(0), c.args[1], c.args[2]) }
	all := map[uint32]handler{
		unix.SYS_OPENAT: func(s *supervisor, c *call) reply {
			return s.open(c, c.descriptor(0), c.args[1], int(c.args[2]), c.args[3])
		},
		unix.SYS_OPENAT2: (*supervisor).openHow,
		unix.SYS_NEWFSTATAT: func(s *supervisor, c *call) reply {
			return s.stat(c, c.descriptor(0), c.args[1], c.args[2], int(c.args[3]))
		},
		unix.SYS_FSTAT: func(s *supervisor, c *call) reply {
			return s.stat(c, c.descriptor(0), 0, c.args[1], unix.AT_EMPTY_PATH)
		},
		unix.SYS_STATX:      (*supervisor).statx,
		unix.SYS_FACCESSAT:  access,
		unix.SYS_FACCESSAT2: access,
		unix.SYS_READLINKAT: func(s *supervisor, c *call) reply {
			return s.readlink(c, c.descriptor(0), c.args[1], c.args[2], c.args[3])
		},
		unix.SYS_UNLINKAT:        func(s *supervisor, c *call) reply { return s.change(c, c.descriptor(0), c.args[1], os.Remove) },
		unix.SYS_MKDIRAT:         func(s *supervisor, c *call) reply { return s.change(c, c.descriptor(0), c.args[1], makeFolder) },
		unix.SYS_CHDIR:           (*supervisor).chdir,
		unix.SYS_GETXATTR:        (*supervisor).attribute,
		unix.SYS_LGETXATTR:       (*supervisor).attribute,
		unix.SYS_LSEEK:           (*supervisor).reread,
		unix.SYS_PREAD64:         (*supervisor).reread,
		unix.SYS_LISTXATTR:       (*supervisor).attributes,
		unix.SYS_LLISTXATTR:      (*supervisor).attributes,
		unix.SYS_COPY_FILE_RANGE: (*supervisor).readFile,
		unix.SYS_STATFS:          (*supervisor).statfs,
		unix.SYS_IOCTL:           onDevice((*device).ioctl, unsupervised),
		unix.SYS_READ:            onDevice((*device).read, (*supervisor).readFile),
		unix.SYS_WRITE:           onDevice((*device).write, unsupervised),
		unix.SYS_READV:           onDevice(firstVector((*device).read), (*supervisor).readFile),
		unix.SYS_WRITEV:          onDevice(firstVector((*device).write), unsupervised),
	}
	maps.Copy(all, olderCalls)
	return all
}

func (s *supervisor) serve(l listener) {
	for {
		c := &call{listener: l}
		if _, errno := control(l, unix.SECCOMP_IOCTL_NOTIF_RECV, c); errno != 0 {
			continue // the caller has been interrupted or killed
		}
		r := handlers[c.number](s, c)
		if r.later != nil {
			go func() { c.finish(r.later()) }()
		} else {
			c.finish(r)
		}
	}
}

// freshness is how long one refresh serves. A tool reads hundreds of files in a row.
const freshness = 2 * time.Millisecond

// refresh has the lab bring the host's folder up to date. Without a lab the folder has no adapter.
func (s *supervisor) refresh() {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	stale, asked := s.stale.Swap(false), time.Now()
	if stale || asked.Sub(s.refreshed) > freshness {
		_, _ = s.host.Ask(wire.RefreshSysfs, wire.Greeting{})
		s.refreshed = asked
	}
}

func (s *supervisor) markStale() { s.stale.Store(true) }
