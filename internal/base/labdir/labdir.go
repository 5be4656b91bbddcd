// Package labdir is a lab's folder: where its flash, keys and sockets are, and
// the lock that keeps a second lab out of it.
package labdir

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Variable names the folder when no flag does.
const Variable = "ISRSIM_DIR"

// maxSocketFolder leaves room for a name within the 104 bytes that every system allows a socket's path.
const maxSocketFolder = 80

// ownPlace is the sockets' folder within the lab's.
const ownPlace = "run"

// Dir is the absolute path of a lab's folder.
type Dir string

// Find returns the folder that the flag names, or else the environment, or else the user's default.
func Find(flag string) (Dir, error) {
	path := cmp.Or(flag, os.Getenv(Variable))
	if path == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if !filepath.IsAbs(state) {
			home, err := os.UserHomeDir()
			if err != nil {
				return "", fmt.Errorf("no folder for the lab: %w; give one with --dir", err)
			}
			state = filepath.Join(home, ".local", "state")
		}
		path = filepath.Join(state, "isrsim", "default")
	}
	path, err := filepath.Abs(path)
	return Dir(path), err
}

// Path returns the path of something in the folder.
func (d Dir) Path(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}

// Socket returns the path of one of the lab's Unix sockets. They lie in a folder that only the owner can enter.
func (d Dir) Socket(name string) string { return filepath.Join(d.socketFolder(), name) }

func (d Dir) socketFolder() string {
	// A lab and its clients may name the folder by paths of different lengths.
	if resolved, err := filepath.EvalSymlinks(string(d)); err == nil {
		d = Dir(resolved)
	}
	if inside := d.Path(ownPlace); len(inside) <= maxSocketFolder {
		return inside
	}
	// Not os.TempDir: it may be long too, and differ between the lab and its clients.
	digest := sha256.Sum256([]byte(d))
	return fmt.Sprintf("/tmp/isrsim-%d-%x", os.Getuid(), digest[:8])
}

// MakeSocketFolder makes sure that the sockets' folder exists, and is the user's alone.
func (d Dir) MakeSocketFolder() error {
	folder := d.socketFolder()
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if err := checkOwn(folder); err != nil {
		return err
	}
	return os.Chmod(folder, 0o700)
}

func checkOwn(folder string) error {
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	if stat, known := info.Sys().(*syscall.Stat_t); !info.IsDir() || known && int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of your own; choose another lab folder with --dir", folder)
	}
	return nil
}

// TrustedSocket is Socket for a client. Anyone could have made a folder in /tmp, so there it must be the user's own.
func (d Dir) TrustedSocket(name string) (string, error) {
	folder := d.socketFolder()
	path := filepath.Join(folder, name)
	if filepath.Base(folder) == ownPlace {
		return path, nil
	}
	return path, d.Explain(checkOwn(folder))
}

// Connect is labsocket.Dial for `isrsim exec`, which does without package net.
func (d Dir) Connect(name string) (*os.File, error) {
	path, err := d.TrustedSocket(name)
	if err != nil {
		return nil, err
	}
	// Not every system can make a socket and mark it close-on-exec in one call.
	syscall.ForkLock.RLock()
	descriptor, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(descriptor)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	err = syscall.Connect(descriptor, &syscall.SockaddrUnix{Name: path})
	if err == nil {
		return os.NewFile(uintptr(descriptor), path), nil
	}
	_ = syscall.Close(descriptor)
	return nil, d.Explain(&os.PathError{Op: "connect", Path: path, Err: err})
}

// Explain turns a failure to connect into a NotRunningError, if that is its cause.
func (d Dir) Explain(err error) error {
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTDIR) {
		return NotRunningError{d}
	}
	return err
}

// NotRunningError says that no lab answers in a folder.
type NotRunningError struct{ Dir Dir }

func (e NotRunningError) Error() string {
	return fmt.Sprintf("no lab is running in %s; start one with `isrsim up`", e.Dir)
}

// Lock claims the folder until unlock is called or the process ends, however it ends.
func (d Dir) Lock() (unlock func(), err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the lab's folder: %w; choose another with --dir", err)
	}
	file, err := os.OpenFile(d.Path("lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot use the lab's folder: %w; choose another with --dir", err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("a lab is already running in %s; stop it with `isrsim down`, or choose another folder with --dir", d)
		}
		return nil, fmt.Errorf("cannot lock %s: %w", d, err)
	}
	if file.Truncate(0) == nil {
		fmt.Fprintln(file, os.Getpid())
	}
	return func() {
		_ = os.Remove(d.socketFolder()) // only if nothing is left in it
		file.Close()
	}, nil
}
