package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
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

// transfer is an SSH channel on which files are to be sent.
type transfer struct {
	io.ReadWriter
	account chassis.Account
	// command is what scp asked for, such as "scp -t images".
	command string
}

// fileUser is one login's use of the file area.
type fileUser struct {
	*fileService
	account chassis.Account
}

var (
	errGuest   = errors.New("a guest cannot use the file area; log in as admin")
	errSecrets = errors.New("the file holds the switch's secrets; log in as enable to read or change it")
)

// read keeps an export from those who could not have made it.
func (u fileUser) read(name string) ([]byte, error) {
	data, err := u.area.Read(name)
	if u.account.Level != chassis.Privileged && chassis.HoldsSecrets(data) {
		return nil, errSecrets
	}
	return data, err
}

// mayChange keeps an export from being replaced, renamed or deleted by those who may not read it.
func (u fileUser) mayChange(names ...string) error {
	for _, name := range names {
		if _, err := u.read(name); errors.Is(err, errSecrets) {
			return err
		}
	}
	return nil
}

// admits says, before its data is sent, why a file cannot be stored.
func (u fileUser) admits(name string, bytes int64) error {
	return cmp.Or(u.mayChange(name), u.area.Admits(name, bytes))
}

// change does something to the named files, if the user may, and logs it as done.
func (u fileUser) change(done string, action func() error, names ...string) error {
	if err := u.mayChange(names...); err != nil {
		return err
	}
	if err := action(); err != nil {
		return err
	}
	sw := u.server.chassis
	_ = u.server.loop.Do(func() { sw.Record(event.Info, event.Config, sw.Name(), u.account.Name+": "+done) }) // a lab that has stopped has no log
	return u.area.Sync()
}

func (u fileUser) store(name string, data []byte) error {
	return u.change(fmt.Sprintf("uploaded %s, %d bytes", name, len(data)), func() error { return u.area.Write(name, data) }, name)
}

func (u fileUser) remove(name string) error {
	return u.change("deleted "+name, func() error { return u.area.Remove(name) }, name)
}

func (u fileUser) rename(from, to string, replace bool) error {
	return u.change("renamed "+from+" to "+to, func() error {
		if _, err := u.area.Read(to); err == nil && !replace {
			return fmt.Errorf("%s exists already; delete it first", to)
		}
		return u.area.Rename(from, to)
	}, from, to)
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

// fileNamed resolves a client's path as if the area were the root of all, and every user's home.
func fileNamed(clientPath string) string {
	if rest, fromHome := strings.CutPrefix(clientPath+"/", "~/"); fromHome {
		clientPath = rest
	}
	return strings.TrimPrefix(path.Clean("/"+clientPath), "/")
}
