// Package param reads the key=value settings of faults and flows.
package param

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim"
)

// maxSpan bounds every time that a fault or flow is given.
const maxSpan = 365 * text.Day

// Param describes one key=value setting of a fault or a flow.
type Param struct {
	Name string `json:"name"`
	// Default is empty where leaving the setting out has no value of its own.
	Default string `json:"default"`
	Help    string `json:"help"`
}

// SettingError refuses a setting that could never be right, whatever the lab's state.
type SettingError struct{ error }

func Invalid(err error) error { return &SettingError{err} }

// Values are settings as they are written on a command line, by key. In JSON each may also be a number.
type Values map[string]string

// UnmarshalJSON takes a number as it is written.
func (v *Values) UnmarshalJSON(data []byte) error {
	var written map[string]json.RawMessage
	if err := json.Unmarshal(data, &written); err != nil || written == nil {
		return err
	}
	*v = Values{}
	for key, value := range written {
		var text string
		var number json.Number
		if json.Unmarshal(value, &text) != nil {
			if json.Unmarshal(value, &number) != nil {
				return fmt.Errorf("the setting %.40q must be a string or a number", key)
			}
			text = number.String()
		}
		(*v)[key] = text
	}
	return nil
}

// Words returns key=value for each, in the order of the keys.
func (v Values) Words() (words []string) {
	for _, key := range slices.Sorted(maps.Keys(v)) {
		words = append(words, key+"="+v[key])
	}
	return words
}

// Setting is a Param with the variable that gets its value.
type Setting struct {
	Param
	store func(text string) error
}

// New makes a setting whose value, as parse reads it, goes into a variable.
func New[V any](name, usual, help string, into *V, parse func(string) (V, error)) Setting {
	return Setting{Param{name, usual, help}, func(text string) (err error) {
		*into, err = parse(text)
		return err
	}}
}

func Describe(settings []Setting) (params []Param) {
	for _, s := range settings {
		params = append(params, s.Param)
	}
	return params
}

// Read stores what is given in the settings of owner. It returns all of them as text, with the defaults filled in.
func Read(owner string, settings []Setting, given map[string]string) (map[string]string, error) {
	var names []string
	for _, s := range settings {
		names = append(names, s.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, key) {
			return nil, &SettingError{fmt.Errorf("%s has no setting %.40q; it takes %s", owner, key, suggest.Or(names))}
		}
	}
	full := map[string]string{}
	for _, s := range settings {
		text, chosen := given[s.Name]
		if !chosen {
			text = s.Default
			if text == "" {
				continue
			}
		}
		if err := s.store(text); err != nil {
			return nil, &SettingError{fmt.Errorf("%s cannot be %.40q: %w", s.Name, text, err)}
		}
		full[s.Name] = text
	}
	return full, nil
}

// Format writes settings as key=value words, in the order of the keys.
func Format(params Values) string { return strings.Join(params.Words(), " ") }

func SpanFrom(least time.Duration) func(string) (time.Duration, error) {
	return SpanWithin(least, maxSpan)
}

func SpanWithin(least, most time.Duration) func(string) (time.Duration, error) {
	return func(written string) (time.Duration, error) {
		span, valid := text.ParseDuration(written)
		if !valid || span < least || span > most {
			return 0, fmt.Errorf("give a time with its unit, such as 30s, from %v to %v", least, most)
		}
		return span, nil
	}
}

func NumberWithin(least, most float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		if number, err := strconv.ParseFloat(text, 64); err == nil && number >= least && number <= most {
			return number, nil
		}
		return 0, fmt.Errorf("give a number from %s to %s", strconv.FormatFloat(least, 'f', -1, 64), strconv.FormatFloat(most, 'f', -1, 64))
	}
}

func WholeWithin(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		if number, err := strconv.Atoi(text); err == nil && number >= least && number <= most {
			return number, nil
		}
		return 0, fmt.Errorf("give a whole number from %d to %d", least, most)
	}
}

// Share reads 0.3 or 30%.
func Share(text string) (float64, error) {
	whole := 1.0
	digits, percent := strings.CutSuffix(text, "%")
	if percent {
		whole = 100
	}
	share, err := NumberWithin(0, whole)(digits)
	if err != nil || share == 0 {
		return 0, errors.New("give a share above 0 and up to 1, such as 0.3 or 30%")
	}
	return share / whole, nil
}

func OneOf[V any](choices map[string]V) func(string) (V, error) {
	return func(text string) (value V, err error) {
		names := slices.Sorted(maps.Keys(choices))
		for _, name := range names {
			if strings.EqualFold(name, text) {
				return choices[name], nil
			}
		}
		return value, errors.New("give " + suggest.Or(names))
	}
}

func TimeLeft(now, until sim.Time) string {
	return max(until.Sub(now).Round(time.Millisecond), time.Millisecond).String()
}
