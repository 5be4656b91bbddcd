package termserver

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	sftpOpen = 3
	// sftpPathAt is where an open request has its path: after the length, the type, the ID and the path's own length.
	sftpPathAt     = 13
	maxSFTPRequest = 1 << 20
)

// folderGuard passes SFTP requests on. The library drops the slash from a path such as nodir/, and would then
// make a file of what the user meant as a folder. So that slash becomes a backslash, which no file's name may have.
type folderGuard struct {
	stream  io.Reader
	pending []byte
}

func (g *folderGuard) Read(p []byte) (int, error) {
	if len(g.pending) == 0 {
		request := make([]byte, 4)
		if _, err := io.ReadFull(g.stream, request); err != nil {
			return 0, err
		}
		size := binary.BigEndian.Uint32(request)
		if size > maxSFTPRequest {
			return 0, errors.New("an SFTP request is too long")
		}
		request = append(request, make([]byte, size)...)
		if _, err := io.ReadFull(g.stream, request[4:]); err != nil {
			return 0, err
		}
		if len(request) > sftpPathAt && request[4] == sftpOpen {
			if last := sftpPathAt - 1 + int64(binary.BigEndian.Uint32(request[sftpPathAt-4:])); last > sftpPathAt && last < int64(len(request)) && request[last] == '/' {
				request[last] = '\\'
			}
		}
		g.pending = request
	}
	n := copy(p, g.pending)
	g.pending = g.pending[n:]
	return n, nil
}
