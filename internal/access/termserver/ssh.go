package termserver

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"syscall"

	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

// maxChannels is how many sessions one connection may have at once, as in OpenSSH.
const maxChannels = 10

// linuxQuickAck is TCP_QUICKACK, for which other systems have no name.
const linuxQuickAck = 12

// ServeSSH takes logins until the listener is closed.
func (s *Server) ServeSSH(listener Listener, keys *HostKeys) {
	s.cli.Describe(cli.HostKeys, keys.fingerprints)
	s.accept(listener, networkGate, func(c *connection) {
		client := sshClient{c}
		login, channels, requests, err := ssh.NewServerConn(client, client.config(keys, c.state.config.Access.LegacySSH))
		if err != nil {
			return
		}
		c.loggedIn()
		go ssh.DiscardRequests(requests)
		var open atomic.Int32
		for request := range channels {
			switch {
			case request.ChannelType() != "session":
				_ = request.Reject(ssh.UnknownChannelType, "unsupported channel type")
			case open.Load() == maxChannels:
				_ = request.Reject(ssh.ResourceShortage, fmt.Sprintf("at most %d sessions on one connection", maxChannels))
			default:
				open.Add(1)
				go func() {
					defer open.Add(-1)
					// That is the name whose credentials were checked, even if the client gave another in an earlier attempt.
					client.serveChannel(login.User(), request)
				}()
			}
		}
	})
}

type sshClient struct{ *connection }

// Read notices a hang-up, which the library does not pass on while a password is being checked.
func (c sshClient) Read(p []byte) (int, error) {
	n, err := c.connection.Read(p)
	// Twice in a login OpenSSH holds a packet back until the one before it is acknowledged, which Linux would delay by 40 ms.
	if runtime.GOOS == "linux" {
		c.setOption(syscall.IPPROTO_TCP, linuxQuickAck)
	}
	if err != nil {
		c.cancel()
	}
	return n, err
}

// config is made for each connection, because the keys and algorithms follow the switch's settings.
func (c sshClient) config(keys *HostKeys, legacy bool) *ssh.ServerConfig {
	offered, signers := ssh.SupportedAlgorithms(), keys.Signers()
	if legacy {
		old := ssh.InsecureAlgorithms()
		offered.KeyExchanges = append(offered.KeyExchanges, old.KeyExchanges...)
		offered.Ciphers = append(offered.Ciphers, old.Ciphers...)
		offered.MACs = append(offered.MACs, old.MACs...)
		offered.PublicKeyAuths = append(offered.PublicKeyAuths, old.PublicKeyAuths...)
		signers = append([]ssh.Signer{keys.rsa()}, signers...)
	}
	config := &ssh.ServerConfig{
		Config:                  ssh.Config{KeyExchanges: offered.KeyExchanges, Ciphers: offered.Ciphers, MACs: offered.MACs},
		ServerVersion:           "SSH-2.0-isrsim",
		PublicKeyAuthAlgorithms: offered.PublicKeyAuths,
		PasswordCallback:        c.checkPassword,
		PublicKeyCallback:       c.checkKey,
		// An agent offers every key that it has before the password gets its turn.
		MaxAuthTries: 20,
	}
	for _, signer := range signers {
		config.AddHostKey(signer)
	}
	return config
}

func (c sshClient) checkPassword(login ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
	return nil, c.server.cli.Authenticate(c.ctx, login.User(), string(password), c.origin("ssh"))
}

func (c sshClient) checkKey(login ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
	for _, line := range c.server.account(login.User()).Keys {
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err == nil && bytes.Equal(key.Marshal(), offered.Marshal()) {
			return &ssh.Permissions{}, nil
		}
	}
	return nil, errors.New("the account does not have this key")
}

func (s *Server) account(user string) chassis.Account {
	state, _ := s.look() // a lab that has stopped has no accounts
	account, _ := state.config.Access.Account(user)
	return account
}
