// Package labsocket opens a lab's Unix sockets. It is apart from labdir so that
// `isrsim exec` need not wait for package net to be initialised.
package labsocket

import (
	"errors"
	"net"
	"os"

	"github.com/isrsim/isrsim/internal/base/labdir"
)

// Listen opens a socket, in place of any that a killed lab left. The caller holds the folder's lock.
func Listen(dir labdir.Dir, name string) (net.Listener, error) {
	path := dir.Socket(name)
	if err := dir.MakeSocketFolder(); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(path); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Dial connects to a socket of the lab that runs in a folder.
func Dial(dir labdir.Dir, name string) (net.Conn, error) {
	path, err := dir.TrustedSocket(name)
	if err != nil {
		return nil, err
	}
	connection, err := net.Dial("unix", path)
	return connection, dir.Explain(err)
}
