package termserver

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/pkg/sftp"

	"github.com/isrsim/isrsim/internal/flash"
)

// upload is a file that SFTP has open for writing. It reaches flash when it is closed, and only if nothing has gone wrong.
type upload struct {
	user    *sftpUser
	name    string
	release func()
	mutex   sync.Mutex
	data    []byte
	failure error
}

func (u *sftpUser) Filewrite(request *sftp.Request) (io.WriterAt, error) {
	name := fileNamed(request.Filepath)
	if err := u.admits(name, 0); err != nil {
		return nil, sftpError(err)
	}
	data, err := u.startingData(name, request.Pflags())
	if err != nil {
		return nil, sftpError(err)
	}
	release, err := u.reserve()
	if err != nil {
		return nil, err
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.uploads[name] = &upload{user: u, name: name, release: release, data: data}
	return u.uploads[name], nil
}

// startingData returns what a file holds once it is opened with some flags.
func (u *sftpUser) startingData(name string, flags sftp.FileOpenFlags) ([]byte, error) {
	data, err := u.read(name)
	switch {
	case err == nil && flags.Excl:
		return nil, fmt.Errorf("%s exists already", name)
	case flags.Trunc, flags.Creat && errors.Is(err, fs.ErrNotExist):
		return nil, nil
	}
	return data, err
}

// resize acts on the open file of the name, if there is one: scp writes over the old data, and cuts off the rest.
func (u *sftpUser) resize(name string, size uint64) error {
	if size > flash.MaxFileBytes {
		return flash.ErrTooLarge
	}
	u.mutex.Lock()
	open := u.uploads[name]
	u.mutex.Unlock()
	if open != nil {
		open.mutex.Lock()
		defer open.mutex.Unlock()
		open.data = padded(open.data, int(size))[:size]
		return nil
	}
	data, err := u.read(name)
	if err != nil || len(data) == int(size) {
		return err
	}
	return u.store(name, padded(data, int(size))[:size])
}

// padded adds zeros to data that is shorter than size.
func padded(data []byte, size int) []byte {
	return append(data, make([]byte, max(size-len(data), 0))...)
}

func (u *upload) WriteAt(data []byte, offset int64) (int, error) {
	if offset < 0 || offset > flash.MaxFileBytes-int64(len(data)) {
		u.TransferError(flash.ErrTooLarge)
		return 0, flash.ErrTooLarge
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.data = padded(u.data, int(offset)+len(data))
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
	u.user.mutex.Lock()
	if u.user.uploads[u.name] == u {
		delete(u.user.uploads, u.name)
	}
	u.user.mutex.Unlock()
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.failure != nil {
		return u.failure
	}
	return sftpError(u.user.store(u.name, u.data))
}
