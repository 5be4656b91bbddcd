package umad

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// The control messages of ibsim 0.10: magic, client, type and length, then the payload.
const (
	controlSize  = 80
	controlMagic = 0xdeadbeef
	payloadAt    = 16

	controlFailed     = 0
	controlConnect    = 1
	controlDisconnect = 2
	controlVendor     = 4
	controlNodeInfo   = 7
	controlPortInfo   = 8
	controlSetIsSM    = 9
	controlPKeys      = 10
)

const (
	maxShims = 1024
	// reapInterval is how often the server looks for programs that died without a word.
	reapInterval = 200 * time.Millisecond
	// maxSocketName leaves room for ":out" and a number within an abstract address.
	maxSocketName = 80
)

// ibsimServer speaks to libumad2sim, the shim that ibsim-run preloads. One goroutine owns it.
type ibsimServer struct {
	*model
	name    string
	control *net.UnixConn
	shims   map[uint32]*shim
	lastID  uint32
	running sync.WaitGroup
}

// ServeIbsim answers programs that run under ibsim-run with IBSIM_SOCKNAME set to name.
func (server *Server) ServeIbsim(name string) (stop func(), err error) {
	if len(name) > maxSocketName {
		return nil, fmt.Errorf("--ibsim takes a name of at most %d bytes", maxSocketName)
	}
	s := &ibsimServer{model: server.model, name: name, shims: map[uint32]*shim{}}
	s.control, err = s.listen("ctl")
	if err != nil {
		return nil, fmt.Errorf("cannot serve ibsim's protocol as %q (%w); choose another name with --ibsim=NAME, and give it to the tools in IBSIM_SOCKNAME", name, errors.Unwrap(err))
	}
	s.running.Go(s.run)
	return func() {
		s.control.Close()
		s.running.Wait()
	}, nil
}

// address returns an abstract name. The shim counts the NUL at its end.
func (s *ibsimServer) address(role string) string { return "@" + s.name + ":" + role + "\x00" }

func (s *ibsimServer) listen(role string) (*net.UnixConn, error) {
	socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: s.address(role)})
	if err != nil {
		return nil, err
	}
	if err := onSocket(socket, func(fd int) error { return syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_PASSCRED, 1) }); err != nil {
		socket.Close()
		return nil, err
	}
	return socket, nil
}

// readDatagram also reports whether the lab's own user sent it: abstract sockets have no permissions.
func readDatagram(socket *net.UnixConn, buffer []byte) (size int, from *net.UnixAddr, ours bool, err error) {
	// Room for the credentials alone, so that nobody can pass descriptors in.
	extra := make([]byte, syscall.CmsgSpace(syscall.SizeofUcred))
	size, extraSize, _, from, err := socket.ReadMsgUnix(buffer, extra)
	if err != nil {
		return 0, nil, false, err
	}
	if parts, _ := syscall.ParseSocketControlMessage(extra[:extraSize]); len(parts) == 1 {
		sender, _ := syscall.ParseUnixCredentials(&parts[0])
		ours = sender != nil && int(sender.Uid) == os.Getuid()
	}
	return size, from, ours, nil
}

func (s *ibsimServer) run() {
	defer func() {
		for id := range s.shims {
			s.drop(id)
		}
	}()
	buffer := make([]byte, controlSize+1)
	for {
		s.reap()
		_ = s.control.SetReadDeadline(time.Now().Add(reapInterval))
		for {
			size, from, ours, err := readDatagram(s.control, buffer)
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				break
			}
			request := buffer[:size]
			if size != controlSize || from == nil || native.Uint32(request) != controlMagic {
				continue
			}
			// A stranger is told no, because the shim would wait for ever.
			if !ours || s.serve(native.Uint32(request[4:]), native.Uint32(request[8:]), request[payloadAt:]) != nil {
				native.PutUint32(request[8:], controlFailed)
			}
			_ = onSocket(s.control, func(fd int) error {
				return syscall.Sendto(fd, request, syscall.MSG_DONTWAIT, &syscall.SockaddrUnix{Name: from.Name + "\x00"})
			})
		}
	}
}

// serve fills in the payload of a control message.
func (s *ibsimServer) serve(id, kind uint32, payload []byte) error {
	sh := s.shims[id]
	switch {
	case kind == controlConnect:
		return s.connect(payload)
	case sh == nil:
		return wire.ErrBadFrame
	case kind == controlDisconnect:
		s.drop(id)
		return nil
	case kind == controlSetIsSM:
		s.reap()
		return s.model.run(func() error { return sh.setIsSM(native.Uint32(payload) != 0) })
	default:
		return s.model.run(func() error { return describeToShim(sh.client, kind, payload) })
	}
}

func describeToShim(c *client, kind uint32, payload []byte) error {
	if c.port() == nil {
		return wire.ErrBadFrame
	}
	clear(payload)
	switch chip := c.host.Chip(); kind {
	case controlVendor:
		native.PutUint32(payload[0:], chip.Identity.VendorID)
		native.PutUint32(payload[4:], uint32(chip.Identity.DeviceID))
		native.PutUint32(payload[8:], chip.Identity.Revision)
		version := mad.FirmwareVersion(chip.Identity.Firmware)
		native.PutUint64(payload[16:], uint64(version[0])<<32|uint64(version[1])<<16|uint64(version[2]))
	case controlNodeInfo:
		chip.ReadNodeInfo(c.port(), payload)
	case controlPortInfo:
		chip.ReadPortInfo(c.port(), payload)
	case controlPKeys:
		for index := range mad.PKeyBlockSize {
			mad.Words(payload).Set(index, uint16(c.port().PKey(index)))
		}
	default:
		return wire.ErrBadFrame
	}
	return nil
}

// connect takes a process ID, a QP, whether it is an SM, and a host's name.
func (s *ibsimServer) connect(payload []byte) (err error) {
	if len(s.shims) >= maxShims {
		return wire.ErrBadFrame
	}
	for s.lastID++; s.shims[s.lastID%maxShims] != nil; {
		s.lastID++
	}
	id, name := s.lastID%maxShims, cString(payload[12:44])
	sh := &shim{unsent: make(chan []byte, shimQueue), unregistered: native.Uint32(payload[8:]) != 0}
	sh.peer = &syscall.SockaddrUnix{Name: s.address(fmt.Sprint("in", native.Uint32(payload)))}
	sh.socket, err = s.listen(fmt.Sprint("out", id))
	if err != nil {
		return err
	}
	err = sh.reach()
	if err == nil {
		err = s.model.run(func() error {
			host, err := s.host(name)
			if err == nil {
				sh.client, err = attach(s.model, host, cabledPort(host), sh)
			}
			return err
		})
	}
	if err != nil {
		sh.socket.Close()
		return err
	}
	s.shims[id] = sh
	s.running.Go(sh.read)
	s.running.Go(sh.write)
	native.PutUint32(payload, id)
	if name == "" {
		setCString(payload[12:44], sh.client.host.Name)
	}
	return nil
}

// host also knows a host as ibsim does: by its node description, or its ID in ibnetdiscover's output.
func (s *ibsimServer) host(name string) (*lab.Host, error) {
	for _, host := range s.lab.Hosts() {
		identity := &host.Chip().Identity
		if name == "" || strings.EqualFold(name, host.Name) || name == identity.Description ||
			strings.HasPrefix(name, "H-") && name[2:] == identity.NodeGUID.String()[2:] {
			return host, nil
		}
	}
	// The protocol carries no reason, so the log has to.
	s.lab.Programs.Warn(withheld, "ibsim", fmt.Sprintf("SIM_HOST=%q is no host, so the program was refused; tools run on hosts, and not on switches", name))
	return nil, wire.ErrBadFrame
}

// cabledPort chooses the one port that the shim can show.
func cabledPort(host *lab.Host) int {
	for port := range host.Chip().Node().Ports {
		if port.Link() != nil {
			return int(port.Number())
		}
	}
	return 1
}

func (s *ibsimServer) reap() {
	for id, sh := range s.shims {
		if sh.reach() != nil {
			s.drop(id)
		}
	}
}

func (s *ibsimServer) drop(id uint32) {
	sh := s.shims[id]
	delete(s.shims, id)
	// Once the client is closed or the model has stopped, nothing is queued any more.
	_ = s.Do(sh.client.close)
	close(sh.unsent)
	sh.socket.Close()
}
