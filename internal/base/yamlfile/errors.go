package yamlfile

import (
	"errors"
	"fmt"
)

// lineError is a mistake on one line of the file being read.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }
func (e *lineError) Unwrap() error { return e.err }

// At gives an error a line, unless it has one or is nil.
func At(line int, err error) error {
	if _, has := errors.AsType[*lineError](err); err == nil || has {
		return err
	}
	return &lineError{max(line, 1), err}
}

// Errorf returns a new error about a line.
func Errorf(line int, format string, args ...any) error { return At(line, fmt.Errorf(format, args...)) }

// InFile puts a file's name, and the line if there is one, in front of an error that is not nil.
func InFile(name string, err error) error {
	if located, has := errors.AsType[*lineError](err); has {
		return fmt.Errorf("%s:%d: %w", name, located.line, located.err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
