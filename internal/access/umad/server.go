// Package umad lets unmodified host tools use a lab's hosts. It plays the
// kernel's part behind isrsim's own libibumad, and on request behind ibsim's.
//
// As on Linux, a bad registration fails, and a class version matches only itself. A request fails with EINVAL while
// another with its transaction ID is unanswered. A message that does not fit the buffer stays queued, and the descriptor
// stays readable. A program that implements RMPP itself receives segments as its ACKs open the window.
package umad

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/base/accept"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const (
	// greetingTimeout frees connections that never say what they want.
	greetingTimeout = 30 * time.Second
	// shortagePause lets a shortage of descriptors pass.
	shortagePause = 50 * time.Millisecond
	// A program that has just let go of something may not have been noticed yet,
	// so a claim to it is tried a few times.
	claimAttempts = 10
	claimPause    = 25 * time.Millisecond
	// A call on a file waits this often, and this long each time, for the writes before it.
	catchUpAttempts = 5000
	catchUpPause    = time.Millisecond
)

// Server serves isrsim's libibumad on a Unix socket in the lab's folder.
type Server struct {
	readers readers
	*model
	listener net.Listener
	sysfs    sysfs
	running  sync.WaitGroup
	// life ends at Close.
	life context.Context
	end  context.CancelFunc

	// These belong to the model's goroutine.
	sessions    map[uint64]*file
	lastSession uint64
}

// Serve starts a server. The caller holds the folder's lock.
func Serve(l *lab.Lab, owner *loop.Loop, dir labdir.Dir) (*Server, error) {
	// A release left the folder open to others.
	if err := os.Chmod(dir.Path(hostsFolder), privateFolder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := labsocket.Listen(dir, wire.SocketName)
	if err != nil {
		return nil, err
	}
	s := &Server{
		model: &model{lab: l, loop: owner}, listener: listener, sessions: map[uint64]*file{},
		// A program that outlives a lab must not name a session of the next one.
		lastSession: uint64(time.Now().UnixNano()),
	}
	s.sysfs = sysfs{dir: dir, server: s, copies: map[string]*hostCopy{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.running.Go(s.accept)
	s.running.Go(func() { wake.Every(s.life, watchInterval, s.sysfs.takeWrites) })
	return s, nil
}

// Close ends every connection, and waits for that.
func (s *Server) Close() {
	s.listener.Close()
	s.end()
	s.running.Wait()
	s.sysfs.withdraw()
}

func (s *Server) accept() {
	for accepted := range accept.All(s.listener) {
		connection, _ := accepted.(*net.UnixConn) // a Unix listener gives no other kind
		s.running.Go(func() {
			defer connection.Close()
			release := context.AfterFunc(s.life, func() { connection.Close() })
			defer release()
			if err := s.serve(connection); err != nil {
				explain(connection, err)
			}
		})
	}
}

func explain(connection net.Conn, err error) {
	reason := []byte(err.Error())
	_, _ = connection.Write(wire.Frame(cmp.Or(codeOf(err), errIO), reason[:min(len(reason), wire.MaxTextBytes)]))
}

// grant answers a greeting. If the program has gone, the next read says so.
func grant(connection net.Conn, answer []byte) {
	_ = connection.SetDeadline(time.Time{})
	_, _ = connection.Write(wire.Frame(errno(0), answer))
}

// serve runs one connection. It returns an error only if it has not answered the greeting.
func (s *Server) serve(connection *net.UnixConn) error {
	_ = connection.SetDeadline(time.Now().Add(greetingTimeout))
	code, body, err := wire.ReadFrame(connection, wire.MaxTextBytes)
	if err != nil {
		return err
	}
	var hello wire.Greeting
	used, err := binary.Decode(body, native, &hello)
	if err != nil || hello.Version != wire.Version {
		return refuse(errProtocol, "this lab was started by another release of isrsim; use that one, or restart the lab")
	}
	name, answer := string(body[used:]), []byte(nil)
	s.sysfs.takeWrites()
	switch wire.Operation(code) {
	case wire.Name:
		answer, err = s.admit(name)
	case wire.Describe:
		var described adapter
		err = s.onHost(name, described.read)
		if err == nil {
			answer = wire.Encode(described.encoded())
			s.readers.note(described.host, false)
		}
	case wire.RefreshSysfs:
		err = s.sysfs.refresh(name)
		if err == nil {
			s.readers.note(name, true)
		}
	case wire.Ioctl:
		answer, err = s.ioctl(&hello)
	case wire.CheckSend:
		err = s.onFile(&hello, func(f *file) error {
			m := decodeMessage(hello.Argument[:])
			if code := f.refuses(&m, int(hello.Length)); code != 0 {
				return refusal{code: code}
			}
			return nil
		})
	case wire.OpenPort, wire.OpenPipedPort:
		return s.openPort(connection, name, &hello, wire.Operation(code) == wire.OpenPipedPort)
	case wire.BeSM:
		return s.beSM(connection, name, int(hello.Port))
	default:
		err = wire.ErrBadFrame
	}
	if err == nil {
		grant(connection, answer)
	}
	return err
}

// admit readies a host for a program of exec. The lab makes the host's folder, because it
// writes there too, and could not if root had made it for a lab that runs as a service.
func (s *Server) admit(name string) (answer []byte, err error) {
	if err := s.onHost(name, func(host *lab.Host) error {
		name = host.Name
		if !host.Powered() {
			return refuse(errNoDevice, "%s is switched off; use `isrsim power on %[1]s`, or choose another host with --host", host.Name)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	folder := hostFolder(name)
	return []byte(name + "\x00" + folder), os.MkdirAll(s.sysfs.dir.Path(folder, "ibutils"), privateFolder)
}

// claim tries take again while it is refused what only one program may have.
func claim(take func() error) error {
	for attempt := 1; ; attempt++ {
		err := take()
		if codeOf(err) != errAgain || attempt == claimAttempts {
			return err
		}
		time.Sleep(claimPause)
	}
}

func (s *Server) onHost(name string, use func(*lab.Host) error) error {
	return s.run(func() error {
		if len(s.lab.Hosts()) == 0 {
			return refuse(errNoDevice, "the lab has no host to run a program on; add one to its lab file")
		}
		host, err := s.lab.Host(name)
		if err != nil {
			return refuse(errNoDevice, "%v", err)
		}
		return use(host)
	})
}

// onFile runs use on the model's goroutine, after the writes that came before the greeting.
func (s *Server) onFile(hello *wire.Greeting, use func(*file) error) error {
	for attempt := 1; ; attempt++ {
		behind := false
		err := s.run(func() error {
			f := s.sessions[hello.Session]
			if f == nil {
				return refuse(errInvalid, "the port is not open")
			}
			behind = f.served < hello.Sent && attempt < catchUpAttempts && s.life.Err() == nil
			if behind {
				return nil
			}
			return use(f)
		})
		if !behind {
			return err
		}
		time.Sleep(catchUpPause)
	}
}

func (s *Server) ioctl(hello *wire.Greeting) ([]byte, error) {
	var outcome wire.Outcome
	err := claim(func() error {
		return s.onFile(hello, func(f *file) (conflict error) {
			outcome, conflict = f.ioctl(hello.Request, hello.Argument)
			return conflict
		})
	})
	if codeOf(err) == errAgain {
		err = nil // the outcome tells of it
	}
	return wire.Encode(&outcome), err
}

func (s *Server) openPort(connection *net.UnixConn, name string, hello *wire.Greeting, piped bool) error {
	stream, err := newStream(connection)
	if err != nil {
		return err
	}
	defer stream.file.Close()
	defer context.AfterFunc(s.life, stream.hangUp)()
	c := &file{pkeyIndexes: hello.Request == wire.EnablePKey}
	var session uint64
	if err := s.onHost(name, func(host *lab.Host) (err error) {
		c.client, err = attach(s.model, host, int(hello.Port), stream)
		if err == nil {
			s.lastSession++
			session, s.sessions[s.lastSession] = s.lastSession, c
		}
		return err
	}); err != nil {
		return err
	}
	var writer sync.WaitGroup
	defer writer.Wait()
	defer func() {
		_ = s.Do(func() {
			delete(s.sessions, session)
			c.close()
		})
	}()
	grant(connection, native.AppendUint64(nil, session))
	// The port has no agent yet, so no message can come before the pipe.
	if piped && !stream.divert(connection) {
		return nil
	}
	connection.Close()
	writer.Go(stream.write)
	stream.read(c)
	return nil
}

// beSM shows IsSM on a port for as long as the connection, which the program takes for the issm device, is open.
func (s *Server) beSM(connection *net.UnixConn, name string, number int) error {
	var c *client
	take := func(host *lab.Host) (err error) {
		c, err = attach(s.model, host, number, nil)
		if err != nil {
			return err
		}
		err = c.setIsSM(true)
		if err != nil {
			c.close()
		}
		return err
	}
	if err := claim(func() error { return s.onHost(name, take) }); err != nil {
		return err
	}
	grant(connection, nil)
	_, _ = io.CopyN(io.Discard, connection, 1)
	_ = s.Do(c.close)
	return nil
}
