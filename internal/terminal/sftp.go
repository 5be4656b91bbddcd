package terminal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkg/sftp"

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

// ServeFiles turns SFTP and scp on. Call it before the server takes logins.
func (s *Server) ServeFiles() {
	files := &fileService{server: s, area: s.chassis.Files()}
	s.SFTP, s.SCP = files.serveSFTP, files.serveSCP
}

// fileUser is one login's use of the file area.
type fileUser struct {
	*fileService
	name string
}

var errGuest = errors.New("a guest cannot use the file area; log in as admin")

func (u fileUser) record(text string) {
	sw := u.server.chassis
	_ = u.server.loop.Do(func() { sw.Record(event.Info, event.Config, sw.Name(), u.name+": "+text) })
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

func (f *fileService) serveSFTP(_ context.Context, transfer Transfer) error {
	if transfer.Account.Level == chassis.Guest {
		return errGuest
	}
	user := &sftpUser{fileUser: fileUser{f, transfer.Account.Name}}
	// The channel has to outlive the request server, to carry the exit status.
	stream := struct {
		io.ReadWriter
		io.Closer
	}{transfer, io.NopCloser(nil)}
	if err := sftp.NewRequestServer(stream, sftp.Handlers{FileGet: user, FilePut: user, FileCmd: user, FileList: user}).Serve(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

type sftpUser struct{ fileUser }

func sftpError(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return sftp.ErrSSHFxNoSuchFile
	}
	return err
}

type download struct {
	*bytes.Reader
	release func()
}

func (d download) Close() error {
	d.release()
	return nil
}

func (u *sftpUser) Fileread(request *sftp.Request) (io.ReaderAt, error) {
	release, err := u.reserve()
	if err != nil {
		return nil, err
	}
	data, err := u.area.Read(fileNamed(request.Filepath))
	if err != nil {
		release()
		return nil, sftpError(err)
	}
	return download{bytes.NewReader(data), release}, nil
}

func (u *sftpUser) Filewrite(request *sftp.Request) (io.WriterAt, error) {
	name := fileNamed(request.Filepath)
	if err := u.area.Admits(name, 0); err != nil {
		return nil, err
	}
	release, err := u.reserve()
	if err != nil {
		return nil, err
	}
	file := &upload{user: u.fileUser, name: name, release: release}
	if request.Pflags().Append {
		file.data, _ = u.area.Read(name) // a new file starts empty
	}
	return file, nil
}

// upload reaches flash when it is closed, and only if nothing has gone wrong.
type upload struct {
	user    fileUser
	name    string
	release func()
	mutex   sync.Mutex
	data    []byte
	failure error
}

func (u *upload) WriteAt(data []byte, offset int64) (int, error) {
	if offset < 0 || offset > flash.MaxFileBytes-int64(len(data)) {
		u.TransferError(flash.ErrTooLarge)
		return 0, flash.ErrTooLarge
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.data = append(u.data, make([]byte, max(int(offset)+len(data)-len(u.data), 0))...)
	return copy(u.data[offset:], data), nil
}

// TransferError is also how the library tells of a connection that broke.
func (u *upload) TransferError(err error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.failure = err
}

func (u *upload) Close() error {
	defer u.release()
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.failure != nil {
		return u.failure
	}
	return u.user.store(u.name, u.data)
}

func (u *sftpUser) Filecmd(request *sftp.Request) (err error) {
	name := fileNamed(request.Filepath)
	var done string
	switch request.Method {
	case "Setstat":
		return nil // the area keeps no modes or times, and an upload sets the size
	case "Remove":
		done, err = "deleted "+name, u.area.Remove(name)
	case "Rename":
		done, err = "renamed "+name+" to "+fileNamed(request.Target), u.area.Rename(name, fileNamed(request.Target))
	default:
		return sftp.ErrSSHFxOpUnsupported
	}
	if err == nil {
		u.record(done)
	}
	return sftpError(err)
}

func (u *sftpUser) Filelist(request *sftp.Request) (sftp.ListerAt, error) {
	name := fileNamed(request.Filepath)
	if name == "" && request.Method == "Stat" {
		return listing{{Name: "/"}}, nil
	}
	entries, err := u.area.List()
	if err != nil || name == "" && request.Method == "List" {
		return listing(entries), err
	}
	for _, entry := range entries {
		if entry.Name == name && request.Method == "Stat" {
			return listing{entry}, nil
		}
	}
	return nil, sftp.ErrSSHFxNoSuchFile
}

type listing []flash.Entry

func (l listing) ListAt(into []fs.FileInfo, offset int64) (count int, _ error) {
	for ; count < len(into); count++ {
		if int(offset)+count >= len(l) {
			return count, io.EOF
		}
		into[count] = fileInfo{l[int(offset)+count]}
	}
	return count, nil
}

type fileInfo struct{ entry flash.Entry }

func (i fileInfo) Name() string       { return i.entry.Name }
func (i fileInfo) Size() int64        { return i.entry.Bytes }
func (i fileInfo) ModTime() time.Time { return i.entry.Modified }
func (i fileInfo) IsDir() bool        { return i.entry.Name == "/" }
func (i fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir | 0o755
	}
	return 0o644
}
