package labfile

import (
	"encoding"
	"encoding/json"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// settings is part of a chassis.Config, as JSON.
type settings []byte

func (s *settings) ReadYAML(node *yaml.Node) (err error) {
	*s, err = overlay(node, reflect.TypeFor[chassis.Config]())
	return err
}

// overlay checks a node against a type, and returns as JSON only the keys that it gives.
func overlay(node *yaml.Node, t reflect.Type) ([]byte, error) {
	t = asWritten(t)
	value := reflect.New(t)
	if isText(t) || t.Kind() != reflect.Struct {
		if err := dialect.Decode(node, value.Elem()); err != nil {
			return nil, err
		}
		return json.Marshal(value.Interface())
	}
	entries, err := yamlfile.Pairs(node)
	if err != nil {
		return nil, err
	}
	object := map[string]json.RawMessage{}
	for _, p := range entries {
		f, err := yamlfile.FieldFor(dialect.Fields(t), p.Key)
		if err == nil && !yamlfile.IsNull(p.Value) {
			object[f.Key], err = overlay(p.Value, f.Type)
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(object)
}

// asWritten returns the type that has the shape of a setting's JSON.
func asWritten(t reflect.Type) reflect.Type {
	if t == reflect.TypeFor[sm.Thresholds]() {
		return reflect.TypeFor[map[string]uint16]()
	}
	return t
}

// merge lays one JSON value over another, key by key where both are objects.
func merge(under, over []byte) []byte {
	var lower, upper map[string]json.RawMessage
	if json.Unmarshal(under, &lower) != nil || json.Unmarshal(over, &upper) != nil || lower == nil || upper == nil {
		return over
	}
	for key, value := range upper {
		lower[key] = merge(lower[key], value)
	}
	merged, _ := json.Marshal(lower) // all of it has just been read as JSON
	return merged
}

// difference returns as JSON the settings that are not the factory's, or nil.
func difference(factory, current reflect.Value) []byte {
	if reflect.DeepEqual(factory.Interface(), current.Interface()) {
		return nil
	}
	switch kind := current.Kind(); {
	case kind == reflect.Struct && !isText(current.Type()):
		object := map[string]json.RawMessage{}
		for _, f := range dialect.Fields(current.Type()) {
			if changed := difference(factory.FieldByIndex(f.Index), current.FieldByIndex(f.Index)); changed != nil {
				object[f.Key] = changed
			}
		}
		current = reflect.ValueOf(object)
	case kind == reflect.Slice && current.Len() == 0:
		return []byte("[]")
	case kind == reflect.Map && current.Len() == 0:
		return []byte("{}")
	}
	text, _ := json.Marshal(current.Interface()) // flash keeps the same values as JSON
	return text
}

func isText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
