package termserver

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/pkg/sftp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash"
)

func (f *fileService) serveSFTP(channel transfer) error {
	if channel.account.Level == chassis.Guest {
		return errGuest
	}
	user := &sftpUser{fileUser: fileUser{f, channel.account}, uploads: map[string]*upload{}}
	// The channel has to outlive the request server, to carry the exit status.
	stream := struct {
		io.Reader
		io.Writer
		io.Closer
	}{&folderGuard{stream: channel}, channel, io.NopCloser(nil)}
	if err := sftp.NewRequestServer(stream, sftp.Handlers{FileGet: user, FilePut: user, FileCmd: user, FileList: user}).Serve(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

type sftpUser struct {
	fileUser
	mutex sync.Mutex
	// uploads are the files that are open for writing, by name.
	uploads map[string]*upload
}

func sftpError(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return sftp.ErrSSHFxNoSuchFile
	case errors.Is(err, errSecrets):
		return sftp.ErrSSHFxPermissionDenied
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
	data, err := u.read(fileNamed(request.Filepath))
	if err != nil {
		release()
		return nil, sftpError(err)
	}
	return download{bytes.NewReader(data), release}, nil
}

func (u *sftpUser) Filecmd(request *sftp.Request) error {
	switch name := fileNamed(request.Filepath); request.Method {
	case "Setstat":
		if attributes := request.Attributes(); attributes != nil && request.AttrFlags().Size {
			return sftpError(u.resize(name, attributes.Size))
		}
		return nil // the area keeps no modes or times
	case "Remove":
		return sftpError(u.change(fileChange{Name: name, Delete: true}))
	case "Rename":
		return sftpError(u.rename(name, fileNamed(request.Target), false))
	default:
		return sftp.ErrSSHFxOpUnsupported
	}
}

// PosixRename is OpenSSH's extension. Unlike the protocol's own rename, it replaces a file of the new name.
func (u *sftpUser) PosixRename(request *sftp.Request) error {
	return sftpError(u.rename(fileNamed(request.Filepath), fileNamed(request.Target), true))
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
