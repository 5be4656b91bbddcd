package yamlfile

import (
	"encoding"
	"encoding/base64"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Custom is a type that reads itself from a node that is neither null nor an alias.
type Custom interface {
	ReadYAML(node *yaml.Node) error
}

// Decode lays a node over a value. Structs are merged, lists and maps are replaced
// whole, and null zeroes. What a pointer points to is copied first, as it may be shared.
// A struct whose first field is an untagged Line gets the line that it starts on.
func (d Dialect) Decode(node *yaml.Node, into reflect.Value) error {
	return d.decode(node, into, &noField)
}

// noField stands for the field of a value that is in no struct.
var noField Field

func (d Dialect) decode(node *yaml.Node, into reflect.Value, f *Field) error {
	node = resolved(node)
	if IsNull(node) {
		into.SetZero()
		return nil
	}
	switch target := into.Addr().Interface().(type) {
	case **yaml.Node:
		*target = node
		return nil
	case Custom:
		return target.ReadYAML(node)
	case encoding.TextUnmarshaler:
		return d.decodeScalar(node, into, f)
	}
	switch into.Kind() {
	case reflect.Pointer:
		own := reflect.New(into.Type().Elem())
		if !into.IsNil() {
			own.Elem().Set(into.Elem())
		}
		into.Set(own)
		return d.decode(node, own.Elem(), f)
	case reflect.Struct:
		return d.decodeStruct(node, into)
	case reflect.Slice, reflect.Array:
		return d.decodeList(node, into)
	case reflect.Map:
		return d.decodeMap(node, into)
	default:
		return d.decodeScalar(node, into, f)
	}
}

func (d Dialect) decodeMap(node *yaml.Node, into reflect.Value) error {
	entries, err := Pairs(node)
	into.Set(reflect.MakeMap(into.Type()))
	for _, p := range entries {
		if err := d.decodeEntry(p, into); err != nil {
			return err
		}
	}
	return err
}

func (d Dialect) decodeEntry(p Pair, into reflect.Value) error {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	if err := d.Decode(p.Key, key); err != nil {
		return err
	}
	err := d.Decode(p.Value, value)
	into.SetMapIndex(key, value)
	return err
}

func (d Dialect) decodeList(node *yaml.Node, into reflect.Value) error {
	items := node.Content
	switch {
	case node.Kind == yaml.ScalarNode && into.Type().Elem().Kind() == reflect.String:
		items = []*yaml.Node{node}
	case node.Kind == yaml.ScalarNode && into.Type() == reflect.TypeFor[[]byte]():
		data, err := base64.StdEncoding.DecodeString(node.Value)
		into.SetBytes(data)
		return At(node.Line, err)
	case node.Kind != yaml.SequenceNode:
		return Errorf(node.Line, "expected a list here, in brackets or with a dash before each item")
	}
	if into.Kind() == reflect.Slice {
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	}
	if len(items) != into.Len() {
		return Errorf(node.Line, "this list takes %d items", into.Len())
	}
	for index, item := range items {
		if IsNull(resolved(item)) {
			return Errorf(item.Line, "this item of the list is empty")
		}
		if err := d.Decode(item, into.Index(index)); err != nil {
			return err
		}
	}
	return nil
}

func (d Dialect) decodeStruct(node *yaml.Node, into reflect.Value) error {
	fields := d.Fields(into.Type())
	if first := into.Type().Field(0); first.Name == "Line" && first.Tag == "" {
		into.Field(0).SetInt(int64(node.Line))
	}
	if node.Kind == yaml.ScalarNode && len(fields) > 0 && fields[0].Short {
		return d.decode(node, into.FieldByIndex(fields[0].Index), &fields[0])
	}
	entries, err := Pairs(node)
	if err != nil {
		return err
	}
	for _, p := range entries {
		f, err := FieldFor(fields, p.Key)
		switch {
		case err != nil:
		case f.Rest:
			err = d.decodeEntry(p, into.FieldByIndex(f.Index))
		default:
			err = d.decode(p.Value, into.FieldByIndex(f.Index), f)
		}
		if err != nil {
			return err
		}
	}
	for _, f := range fields {
		if f.Required && !slices.ContainsFunc(entries, func(p Pair) bool { return p.Key.Value == f.Key && !IsNull(p.Value) }) {
			return Errorf(node.Line, "%s is missing", f.Key)
		}
	}
	return nil
}
