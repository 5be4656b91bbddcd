package param

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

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
