package termserver

import (
	"bytes"
	"io"
	"sync"
)

// screen is the one place where LF becomes the line end that the far side wants.
type screen struct {
	out     io.Writer
	lineEnd string

	mutex   sync.Mutex
	midLine bool
	// notices are the firmware's own lines, which go out ahead of anything else.
	notices chan string
}

func (s *screen) Write(p []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var all []byte
	for len(s.notices) > 0 {
		if s.midLine {
			all = append(all, '\n')
		}
		all, s.midLine = append(all, <-s.notices+"\n"...), false
	}
	all = append(all, p...)
	if len(all) == 0 {
		return 0, nil
	}
	s.midLine = all[len(all)-1] != '\n'
	if _, err := s.out.Write(bytes.ReplaceAll(all, []byte("\n"), []byte(s.lineEnd))); err != nil {
		return 0, errHungUp
	}
	return len(p), nil
}

// print ignores a failure: the next read finds the line dead too.
func (s *screen) print(text string) { _, _ = io.WriteString(s, text) }

// freshLine ends the line that the cursor is on, unless that is empty.
func (s *screen) freshLine() {
	s.mutex.Lock()
	midLine := s.midLine
	s.mutex.Unlock()
	if midLine {
		s.print("\n")
	}
}
