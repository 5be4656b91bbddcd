package termserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/accept"
	"github.com/isrsim/isrsim/internal/base/wake"
)

// maxPortClients is how many clients can share the console's line.
const maxPortClients = 8

// sharedPort is a terminal server's end of the console cable. All its clients see the output, and any may type.
// With no client the output is lost, and a login outlasts the connection that made it, as on a real line.
type sharedPort struct {
	*io.PipeReader
	keys *io.PipeWriter
	line Line

	mutex   sync.Mutex
	clients []*portClient
}

type portClient struct {
	socket net.Conn
	stream io.ReadWriter
}

// ServePort puts the console on a line of the kind TCP or RFC2217, until ctx ends and the listener is closed.
func (s *Server) ServePort(ctx context.Context, listener Listener, line Line) {
	shared := &sharedPort{line: line}
	shared.PipeReader, shared.keys = io.Pipe()
	go s.serveConsole(ctx, line.pace(shared), "serial", true)
	for socket := range accept.All(listener) {
		ctx, cancel := context.WithCancel(ctx)
		context.AfterFunc(ctx, func() { socket.Close() })
		go func() {
			defer cancel()
			defer recoverFrom("serving "+socket.RemoteAddr().String(), func() {})
			if !listener.NeedsOwnPasswords || s.whileSecured(ctx, cancel) {
				shared.serve(ctx, socket)
			}
		}()
	}
}

// whileSecured reports whether no account has its factory password, and calls end once one has, as a rewind may bring about.
func (s *Server) whileSecured(ctx context.Context, end func()) bool {
	secured := make(chan struct{}, 1)
	go func() {
		defer end()
		defer close(secured)
		for server := range s.lives(ctx) {
			state, err := server.look()
			if err != nil {
				continue
			}
			if !state.secured.isOpen() {
				return
			}
			wake.Notify(secured)
			select {
			case <-server.ctx.Done():
			case <-state.secured.open.Done():
				return
			case <-ctx.Done():
			}
		}
	}()
	_, isSecured := <-secured
	return isSecured
}

// serve passes a client's keys on until it hangs up.
func (p *sharedPort) serve(ctx context.Context, socket net.Conn) {
	client, err := p.join(socket)
	if err != nil {
		return
	}
	defer p.leave(client)
	buffer := make([]byte, 1024)
	for first := true; ; first = false {
		n, err := client.stream.Read(buffer)
		// Any web page can send a POST, with keys of its choice as the body.
		if ctx.Err() != nil || first && bytes.HasPrefix(buffer[:n], []byte("POST /")) {
			return
		}
		if _, closed := p.keys.Write(buffer[:n]); closed != nil {
			return
		}
		// A client that closed only its sending side still gets the answers, unless another needs its place.
		if errors.Is(err, io.EOF) && len(p.present()) <= maxPortClients/2 {
			wake.After(ctx, lingering)
		}
		if err != nil {
			return
		}
	}
}

func (p *sharedPort) join(socket net.Conn) (client *portClient, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	client = &portClient{socket, deadlineWriter{socket}}
	if len(p.clients) == maxPortClients {
		_, _ = io.WriteString(client.stream, "The port has too many clients.\r\n") // it is closed in any case
		return nil, errors.New("too many clients")
	}
	if p.line.Device == RFC2217 {
		client.stream, err = newComPort(client.stream, p.line)
		if err != nil {
			return nil, err
		}
	}
	p.clients = append(p.clients, client)
	return client, nil
}

func (p *sharedPort) leave(client *portClient) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.clients = slices.DeleteFunc(p.clients, func(other *portClient) bool { return other == client })
}

func (p *sharedPort) present() []*portClient {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.clients)
}

// Write drops a client that has stopped reading.
func (p *sharedPort) Write(data []byte) (int, error) {
	for _, client := range p.present() {
		if _, err := client.stream.Write(data); err != nil {
			client.socket.Close()
			p.leave(client)
		}
	}
	return len(data), nil
}

// deadlineWriter fails a write that finds no room in time.
type deadlineWriter struct{ net.Conn }

func (p deadlineWriter) Write(data []byte) (int, error) {
	if err := p.SetWriteDeadline(time.Now().Add(unheard)); err != nil {
		return 0, err
	}
	return p.Conn.Write(data)
}
