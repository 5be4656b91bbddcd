//go:build linux

package main

import "fmt"

// failure is the panic that ends a measurement. Nearly every step of one can fail, and
// all that is to be done then is to stop what it has started and to say why.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func require(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

// try returns the error with which work has failed, or nil.
func try(work func()) (err error) {
	defer func() {
		cause := recover()
		failed, ours := cause.(failure)
		if cause != nil && !ours {
			panic(cause)
		}
		err = failed.error
	}()
	work()
	return nil
}

// within puts a place in front of work's failure.
func within(place string, work func()) {
	err := try(work)
	require(err == nil, "%s: %w", place, err)
}
