//go:build linux && (amd64 || arm64)

package devices

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// chdir is the one call that cannot be made for the caller. Its own call goes ahead with another path
// in its memory, and ptrace stops it on its way back until the old path has been restored.
func (s *supervisor) chdir(c *call) reply {
	named, _ := c.text(c.args[0])
	start := named
	if !path.IsAbs(named) {
		start, _ = os.Readlink(c.link(unix.AT_FDCWD))
	}
	// From inside the host's folder the kernel finds the way by itself.
	if strings.HasPrefix(start, s.files+"/") {
		return pass
	}
	return s.onPath(c, unix.AT_FDCWD, c.args[0], func(t target) reply {
		folder, err := unix.Open(t.path, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return failure(err)
		}
		defer unix.Close(folder)
		other := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), folder)
		if len(other) > len(named) {
			other, err = shortLink(other, len(named))
			if err != nil {
				return failure(err)
			}
			defer os.Remove(other)
		}
		// Unlike store, this file can change a string constant.
		memory, err := os.OpenFile(c.proc("mem"), os.O_WRONLY, 0)
		if err != nil {
			return failure(err)
		}
		defer memory.Close()
		if !c.waits() {
			return failure(unix.ESRCH)
		}
		runtime.LockOSThread() // and the thread's end ends the tracing, whatever fails
		if err := unix.PtraceSeize(int(c.thread)); err != nil {
			return failure(err)
		}
		if err := unix.PtraceInterrupt(int(c.thread)); err != nil {
			return failure(err)
		}
		if _, err := memory.WriteAt([]byte(other+"\x00"), int64(c.args[0])); err != nil {
			return failure(err)
		}
		c.finish(pass)
		for c.stillTraced() {
			time.Sleep(100 * time.Microsecond)
		}
		_, _ = memory.WriteAt([]byte(named + "\x00")[:len(other)+1], int64(c.args[0])) // the caller may have been killed
		_ = unix.PtraceDetach(int(c.thread))
		return pass // which comes too late to have an effect
	})
}

// shortLink makes a symbolic link whose path fits in the place of a short one, such as "infiniband".
// That leaves no room for $TMPDIR. The link is made only where there is none, and leads nowhere for other users.
func shortLink(to string, room int) (link string, err error) {
	const folder, attempts = "/tmp/", 100
	for range attempts {
		link = folder + rand.Text()
		link = link[:min(len(link), max(room, len(folder)))]
		err = unix.Symlink(to, link)
		if !errors.Is(err, unix.EEXIST) {
			break
		}
	}
	return link, err
}

// stillTraced reports whether the caller is this thread's tracee, and has yet to stop.
func (c *call) stillTraced() bool {
	_, err := unix.PtraceGetEventMsg(int(c.thread))
	return err != nil && c.field("status", "TracerPid", 10) == uint64(unix.Gettid())
}
