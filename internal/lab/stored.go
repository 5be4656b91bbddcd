package lab

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Stored is an action of any type, in a form that JSON can hold.
type Stored struct{ Action }

type storedAction struct {
	Verb  string          `json:"verb"`
	Value json.RawMessage `json:"value"`
}

// MarshalJSON writes the action's verb beside its fields.
func (s Stored) MarshalJSON() ([]byte, error) {
	value, err := json.Marshal(s.Action)
	if err != nil {
		return nil, err
	}
	return json.Marshal(storedAction{VerbOf(s.Action).Name, value})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Stored) UnmarshalJSON(data []byte) (err error) {
	var stored storedAction
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	index := slices.IndexFunc(verbs, func(v *Verb) bool { return v.Name == stored.Verb })
	if index < 0 {
		return fmt.Errorf("there is no action %.40q", stored.Verb)
	}
	s.Action, err = verbs[index].Decode(stored.Value)
	return err
}
