package termserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// unheard is how long output waits for room in a pty before it is lost, as on a line with nothing attached.
const unheard = 2 * time.Second

// ptyPort is the switch's end of a pseudo-terminal.
type ptyPort struct {
	*os.File
	// far is held open, or reads would fail whenever no program has it.
	far *os.File
	// deaf says that the last output was lost. The next does not wait as long again.
	deaf bool
}

func openPTY() (*ptyPort, error) {
	near, far, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("no pty for the console: %w", err)
	}
	defer near.Close()
	// A descriptor of our own that does not block, so that Close and deadlines can interrupt it.
	descriptor, err := unix.FcntlInt(near.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, errors.Join(err, far.Close())
	}
	// Raw, or what the switch prints would come back as input.
	_, err = term.MakeRaw(int(far.Fd()))
	err = errors.Join(err, unix.SetNonblock(descriptor, true))
	port := &ptyPort{File: os.NewFile(uintptr(descriptor), "pty"), far: far}
	if err != nil {
		return nil, errors.Join(err, port.Close())
	}
	return port, nil
}

func (p *ptyPort) Write(data []byte) (int, error) {
	patience := unheard
	if p.deaf {
		patience = time.Millisecond
	}
	_ = p.SetWriteDeadline(time.Now().Add(patience)) // where a pty has no deadlines, output waits instead
	n, err := p.File.Write(data)
	p.deaf = errors.Is(err, os.ErrDeadlineExceeded)
	if p.deaf {
		return len(data), nil
	}
	return n, err
}

func (p *ptyPort) Close() error { return errors.Join(p.File.Close(), p.far.Close()) }

// LinkPTY makes link a name for a pty, and returns what removes it. It replaces only a link to another pty, as a killed lab leaves one.
func LinkPTY(link, pty string) (remove func(), err error) {
	remove = func() {
		if target, _ := os.Readlink(link); target == pty {
			_ = os.Remove(link) // the next lab replaces one that stays
		}
	}
	switch target, _ := os.Readlink(link); {
	case target == pty:
		return remove, nil
	case filepath.Dir(target) == filepath.Dir(pty):
		_ = os.Remove(link) // a failure shows below
	}
	if err := os.Symlink(pty, link); errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("%s exists, and is no link to a pty; remove it or choose another path", link)
	} else if err != nil {
		return nil, fmt.Errorf("cannot make the link %s: %w", link, errors.Unwrap(err))
	}
	return remove, nil
}
