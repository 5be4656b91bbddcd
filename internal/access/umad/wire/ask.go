package wire

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/isrsim/isrsim/internal/base/labdir"
)

// Refusal is the lab's answer to a greeting that it does not grant.
type Refusal struct {
	Errno  syscall.Errno
	Reason string
}

func (r Refusal) Error() string { return r.Reason }

// Host is a host of a lab, as its programs reach it. An empty name means the first.
type Host struct {
	Dir  labdir.Dir
	Name string
}

// Connect returns a connection on which the lab has granted an operation, and its answer.
func (h Host) Connect(operation Operation, hello Greeting) (*os.File, []byte, error) {
	connection, err := h.Dir.Connect(SocketName)
	if err != nil {
		return nil, nil, err
	}
	hello.Version = Version
	_, _ = connection.Write(Frame(operation, fmt.Appendf(Encode(&hello), "%.200s", h.Name))) // a failure shows in the read
	code, answer, err := ReadFrame(connection, MaxTextBytes)
	switch {
	case err != nil:
		err = labdir.NotRunningError{Dir: h.Dir}
	case code != 0:
		err = Refusal{syscall.Errno(code), string(answer)}
	default:
		return connection, answer, nil
	}
	connection.Close()
	return nil, nil, err
}

// Ask is for the operations that end with their answer.
func (h Host) Ask(operation Operation, hello Greeting) ([]byte, error) {
	connection, answer, err := h.Connect(operation, hello)
	if err == nil {
		connection.Close()
	}
	return answer, err
}

// Errno returns the value for a failure of Connect or Ask. A lab that has ended is a device that has gone.
func Errno(err error) syscall.Errno {
	if refused, answered := errors.AsType[Refusal](err); answered {
		return refused.Errno
	}
	return syscall.ENODEV
}
