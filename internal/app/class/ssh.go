package class

import (
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/accept"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/flash"
)

const (
	loginTimeout = time.Minute
	// wrongPrefixDelay slows down guessing.
	wrongPrefixDelay = time.Second
)

// doorKeys returns the host keys that a seat's trainee sees. On loopback that used to be the switch's own, which their ssh may know.
func doorKeys(seat labdir.Dir) *termserver.HostKeys {
	folder := seat.Path("door-keys")
	if os.Mkdir(folder, 0o700) == nil {
		known, _ := fs.Glob(os.DirFS(seat.Path("keys")), "ssh-host-*")
		for _, name := range known {
			_ = os.Link(seat.Path("keys", name), filepath.Join(folder, name)) // or else a new one is made
		}
	}
	return termserver.NewHostKeys(flash.Folder(folder))
}

// serveSSH leads each connection to the seat's switch, if it has the seat's prefix. That holds on loopback too, where every local user can connect.
func (s *seat) serveSSH(ctx context.Context, listener net.Listener) {
	open := make(chan struct{}, maxLogins)
	for client := range accept.All(listener) {
		select {
		case open <- struct{}{}:
			go func() {
				guardSSH(client, s.keys, s.SSHPrefix, func() (net.Conn, error) { return s.dial(ctx, app.SeatSSHSocket) })
				client.Close()
				<-open
			}()
		default:
			client.Close()
		}
	}
}

// guardSSH takes a password that starts with prefix, logs in to the switch with the rest of it, and relays the sessions.
func guardSSH(client net.Conn, keys *termserver.HostKeys, prefix string, dial func() (net.Conn, error)) {
	var far ssh.Conn
	config := &ssh.ServerConfig{PasswordCallback: func(login ssh.ConnMetadata, password []byte) (_ *ssh.Permissions, err error) {
		if subtle.ConstantTimeCompare(password[:min(len(prefix), len(password))], []byte(prefix)) != 1 {
			time.Sleep(wrongPrefixDelay)
			return nil, errors.New("wrong password")
		}
		far, err = logIn(dial, login.User(), string(password[len(prefix):]))
		return nil, err
	}}
	for _, key := range keys.Signers() {
		config.AddHostKey(key)
	}
	_ = client.SetDeadline(time.Now().Add(loginTimeout))
	near, channels, requests, err := ssh.NewServerConn(client, config)
	if far != nil {
		defer far.Close()
	}
	if err != nil {
		return
	}
	_ = client.SetDeadline(time.Time{})
	go ssh.DiscardRequests(requests)
	go func() {
		_ = far.Wait()
		// The last output and the exit status may still be on their way.
		time.AfterFunc(time.Second, func() { near.Close() })
	}()
	for asked := range channels {
		go relayChannel(asked, far)
	}
}

func logIn(dial func() (net.Conn, error), user, password string) (ssh.Conn, error) {
	socket, err := dial()
	if err != nil {
		return nil, err
	}
	far, channels, requests, err := ssh.NewClientConn(socket, "seat", &ssh.ClientConfig{
		User: user, Auth: []ssh.AuthMethod{ssh.Password(password)},
		HostKeyCallback: ssh.InsecureIgnoreHostKey(), //nolint:gosec // the socket lies in the class's own folder
	})
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(far, channels, requests), nil
}

func relayChannel(asked ssh.NewChannel, to ssh.Conn) {
	far, farRequests, err := to.OpenChannel(asked.ChannelType(), asked.ExtraData())
	if err != nil {
		_ = asked.Reject(ssh.Prohibited, err.Error())
		return
	}
	defer far.Close()
	near, nearRequests, err := asked.Accept()
	if err != nil {
		return
	}
	// answering keeps the channel open until a request that the switch has answered has its answer.
	var answering sync.Mutex
	go func() {
		for request := range nearRequests {
			answering.Lock()
			relayRequest(request, far)
			answering.Unlock()
		}
		far.Close()
	}()
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.CloseWrite()
	}()
	var output sync.WaitGroup
	output.Go(func() { _, _ = io.Copy(near, far) })
	output.Go(func() { _, _ = io.Copy(near.Stderr(), far.Stderr()) })
	for request := range farRequests {
		relayRequest(request, near)
	}
	output.Wait()
	answering.Lock()
	defer answering.Unlock()
	near.Close()
}

func relayRequest(request *ssh.Request, to ssh.Channel) {
	granted, _ := to.SendRequest(request.Type, request.WantReply, request.Payload)
	_ = request.Reply(granted, nil)
}
