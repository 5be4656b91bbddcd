package terminal

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/flash"
)

// maxOpenFiles bounds a switch's memory for transfers, since an open file is held whole.
const maxOpenFiles = 16

// fileService is a switch's file area as SFTP and scp show it: one folder, which is the root.
type fileService struct {
	server *Server
	area   *flash.Area
	open   atomic.Int32
}

// fileUser is one login's use of the file area.
type fileUser struct {
	*fileService
	account chassis.Account
}

var (
	errGuest   = errors.New("a guest cannot use the file area; log in as admin")
	errSecrets = errors.New("the file holds the switch's secrets; log in as enable to read it")
)

// read keeps an export from those who could not have made it.
func (u fileUser) read(name string) ([]byte, error) {
	data, err := u.area.Read(name)
	if u.account.Level != chassis.Privileged && chassis.HoldsSecrets(data) {
		return nil, errSecrets
	}
	return data, err
}

func (u fileUser) record(text string) {
	sw := u.server.chassis
	_ = u.server.loop.Do(func() { sw.Record(event.Info, event.Config, sw.Name(), u.account.Name+": "+text) })
}

func (u fileUser) store(name string, data []byte) error {
	err := u.area.Write(name, data)
	if err == nil {
		u.record(fmt.Sprintf("uploaded %s, %d bytes", name, len(data)))
	}
	return err
}

// reserve takes one of the places for open files.
func (f *fileService) reserve() (release func(), err error) {
	release = sync.OnceFunc(func() { f.open.Add(-1) })
	if f.open.Add(1) > maxOpenFiles {
		release()
		return nil, fmt.Errorf("%d files are open already; wait for a transfer to end", maxOpenFiles)
	}
	return release, nil
}

// fileNamed resolves a client's path as if the area were the root of all.
func fileNamed(clientPath string) string { return strings.TrimPrefix(path.Clean("/"+clientPath), "/") }
