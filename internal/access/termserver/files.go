package termserver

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
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// maxOpenFiles bounds a switch's memory for transfers, since an open file is held whole.
const maxOpenFiles = 16

// fileService is a switch's file area as SFTP and scp show it: one folder, which is the root.
type fileService struct {
	server *Server
	area   *flash.Area
	open   atomic.Int32
	// submit is called on the model's goroutine.
	submit func(input.Source, fileChange) error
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
	errGuest   = errors.New("a guest cannot use the file area; use an account of a higher level")
	errSecrets = errors.New("the file holds the switch's secrets; only a privileged account may read or change it")
)

// read keeps an export from those who could not have made it.
func (u fileUser) read(name string) ([]byte, error) {
	data, err := u.area.Read(name)
	if u.account.Level != chassis.Privileged && redact.HoldsSecrets(data) {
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

// fileChange is an input: a file is stored, or deleted, or renamed.
type fileChange struct {
	User   string `json:"user"`
	Name   string `json:"name"`
	Data   []byte `json:"data,omitempty"`
	Delete bool   `json:"delete,omitempty"`
	To     string `json:"to,omitempty"`
}

func (f *fileService) apply(change fileChange, note *input.Note) (err error) {
	var done string
	switch {
	case change.Delete:
		done, err = "deleted "+change.Name, f.area.Remove(change.Name)
	case change.To != "":
		done, err = "renamed "+change.Name+" to "+change.To, f.area.Rename(change.Name, change.To)
	default:
		done, err = fmt.Sprintf("uploaded %s, %d bytes", change.Name, len(change.Data)), f.area.Write(change.Name, change.Data)
	}
	note.Unchanged = err != nil
	if err != nil {
		return err
	}
	sw := f.server.chassis
	sw.Record(event.Info, event.Config, sw.Name(), change.User+": "+done)
	note.Text, note.Action = sw.Name()+": "+done, true
	if public, differs := redact.File(change.Data); differs {
		change.Data = public
		input.Conceal(note, change)
	}
	return nil
}

// change makes a change if the user may, and returns when it is on the disk.
func (u fileUser) change(change fileChange) error {
	if err := u.mayChange(change.Name, change.To); err != nil {
		return err
	}
	change.User = u.account.Name
	_, err := loop.Get(u.server.loop, func() (struct{}, error) { return struct{}{}, u.submit("ssh", change) })
	return cmp.Or(err, u.area.Sync())
}

func (u fileUser) store(name string, data []byte) error {
	return u.change(fileChange{Name: name, Data: data})
}

func (u fileUser) rename(from, to string, replace bool) error {
	if err := cmp.Or(u.mayChange(from, to), flash.CheckName(to)); err != nil {
		return err
	}
	if _, err := u.area.Read(to); err == nil && !replace {
		return fmt.Errorf("%s exists already; delete it first", to)
	}
	return u.change(fileChange{Name: from, To: to})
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
