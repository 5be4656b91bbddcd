package umad

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/lab"
)

const (
	// watchInterval is how soon a write to node_desc is noticed if no program calls on the lab.
	watchInterval = 100 * time.Millisecond
	// truncationTime is how long an empty node_desc is left alone, for its writer to fill.
	truncationTime   = time.Second
	descriptionBytes = 64

	// hostsFolder is closed to other users, because programs choose the modes of what
	// they write there: OpenSM leaves its M_Keys in a file that anybody could read.
	hostsFolder   = "hosts"
	privateFolder = 0o700
)

// sysfs keeps a copy of each host's /sys and /dev, which is refreshed whenever a program is about to read there.
type sysfs struct {
	dir    labdir.Dir
	server *Server

	mutex  sync.Mutex
	copies map[string]*hostCopy
}

// hostCopy is what one host's folder holds.
type hostCopy struct {
	root    string
	adapter adapter
	written tree
	// touched is the time of node_desc as last seen.
	touched time.Time
}

func (s *sysfs) refresh(name string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var a adapter
	if err := s.server.onHost(name, a.read); err != nil {
		return err
	}
	c := s.copies[a.host]
	if c == nil {
		c = &hostCopy{root: s.dir.Path(hostFolder(a.host))}
	}
	if reflect.DeepEqual(&c.adapter, &a) {
		return nil
	}
	delete(s.copies, a.host)
	if err := c.write(a); err != nil {
		return fmt.Errorf("cannot write %s's sysfs: %w", a.host, err)
	}
	s.copies[a.host] = c
	return nil
}

func (c *hostCopy) write(a adapter) error {
	// What lies below stays readable, for a container that mounts sys and runs as another user.
	if err := os.MkdirAll(c.root, privateFolder); err != nil {
		return err
	}
	wanted := a.tree()
	if len(c.written) != len(wanted) || c.adapter.device() != a.device() {
		// An earlier lab's, or another kind of adapter's.
		if err := c.empty(); err != nil {
			return err
		}
	}
	for path, e := range wanted {
		if old, exists := c.written[path]; !exists || old != e {
			if err := e.write(filepath.Join(c.root, path), exists); err != nil {
				return err
			}
		}
	}
	c.adapter, c.written = a, wanted
	return nil
}

// empty leaves sys itself, which a container may have mounted.
func (c *hostCopy) empty() error {
	c.written = nil
	for _, name := range []string{"dev", "sys/class", "sys/devices", "sys/infiniband", "sys/infiniband_mad"} {
		if err := os.RemoveAll(filepath.Join(c.root, name)); err != nil {
			return err
		}
	}
	return nil
}

// write changes a file in place, so that those who hold it open see the new value.
func (e entry) write(path string, exists bool) error {
	if !exists {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
	}
	if e.mode == os.ModeSymlink {
		return os.Symlink(e.content, path)
	}
	_ = os.Chmod(path, 0o644) // it may not exist
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	old, err := file.Stat()
	if err != nil {
		return err
	}
	// One write covers all of the old value, so that a reader never finds its tail behind a shorter one.
	excess := max(0, int(old.Size())-len(e.content))
	if _, err := file.WriteString(e.content + strings.Repeat("\n", min(excess, 4096))); err != nil {
		return err
	}
	if excess > 0 {
		if err := file.Truncate(int64(len(e.content))); err != nil {
			return err
		}
	}
	return file.Chmod(e.mode)
}

// takeWrites gives the adapters what programs have written to node_desc.
func (s *sysfs) takeWrites() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for name, c := range s.copies {
		if text, written := c.newDescription(); written {
			a := c.adapter
			_ = s.server.onHost(name, func(host *lab.Host) error { // the lab may have stopped
				if text != "" {
					s.server.lab.Programs.Describe(host, text)
				}
				return a.read(host)
			})
			c.written[c.adapter.descriptionFile()] = entry{}
			if c.write(a) != nil {
				delete(s.copies, name) // the next refresh starts afresh, and reports the cause
			}
		}
	}
}

// newDescription returns what has been written, cut as the kernel cuts it. A final newline is part of it there too.
func (c *hostCopy) newDescription() (text string, written bool) {
	path := filepath.Join(c.root, c.adapter.descriptionFile())
	info, err := os.Stat(path)
	if err != nil {
		return "", false
	}
	// A file's time is coarse, so only one that has been quiet for a while is known by it.
	recent := time.Since(info.ModTime()) < truncationTime
	if info.ModTime().Equal(c.touched) || info.Size() == 0 && recent {
		return "", false
	}
	if !recent {
		c.touched = info.ModTime()
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	content := make([]byte, 2*descriptionBytes)
	size, _ := file.Read(content)
	if string(content[:size]) == c.written[c.adapter.descriptionFile()].content || size == 0 && recent {
		return "", false
	}
	return cString(content[:min(size, descriptionBytes)]), true
}

// withdraw takes the adapters away when the lab ends, so that no program goes on reading old values.
func (s *sysfs) withdraw() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, c := range s.copies {
		_ = c.empty() // the next lab tries again
	}
	clear(s.copies)
}

// hostFolder, inside the lab's, holds what a real host has under /sys, /dev and /var.
func hostFolder(host string) string {
	return filepath.Join(hostsFolder, strings.ReplaceAll(url.PathEscape(host), ".", "%2E"))
}
