package twin

import (
	"encoding/json"
	"strings"
)

// settings is a part of a chassis's configuration: a value in JSON, or a group of settings by name.
type settings struct {
	value json.RawMessage
	named map[string]*settings
}

// set takes a path such as sm.priority.
func (s *settings) set(path string, value json.RawMessage) {
	for name := range strings.SplitSeq(path, ".") {
		if s.named == nil {
			s.named = map[string]*settings{}
		}
		s = entryOf(s.named, name)
	}
	s.value = value
}

func (s *settings) MarshalJSON() ([]byte, error) {
	if s.value != nil {
		return s.value, nil
	}
	return json.Marshal(s.named)
}
