package twin

import (
	"encoding/json"
	"strings"

	"github.com/isrsim/isrsim/internal/lab/spec"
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
		if s.named[name] == nil {
			s.named[name] = &settings{}
		}
		s = s.named[name]
	}
	s.value = value
}

func (s *settings) MarshalJSON() ([]byte, error) {
	if s.value != nil {
		return s.value, nil
	}
	return json.Marshal(s.named)
}

func (b *builder) settingsOf(c *spec.Chassis) *settings {
	if b.settings[c] == nil {
		b.settings[c] = &settings{}
	}
	return b.settings[c]
}
