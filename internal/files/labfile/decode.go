package labfile

import (
	"encoding/json"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// The keys are JSON's, because a chassis.Config is part of the format.
var dialect = yamlfile.Large()

func decode[T any](node *yaml.Node, into *T) error {
	return dialect.Decode(node, reflect.ValueOf(into).Elem())
}

func (n *named[T]) ReadYAML(node *yaml.Node) error {
	entries, err := yamlfile.Pairs(node)
	*n = make(named[T], len(entries))
	for index, p := range entries {
		item := &(*n)[index]
		item.Key, item.Line = p.Key.Value, p.Key.Line
		if err := decode(p.Value, &item.Value); err != nil {
			return err
		}
	}
	return err
}

func (l *located[T]) ReadYAML(node *yaml.Node) error {
	l.Line = node.Line
	return decode(node, &l.Value)
}

func (p *profile) ReadYAML(node *yaml.Node) error {
	p.node = node
	return nil
}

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
