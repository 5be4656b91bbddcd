package labfile

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/suggest"
)

// field is one key of a struct in the format.
type field struct {
	key string
	reflect.StructField
}

func (f field) has(tag string) bool {
	_, has := f.Tag.Lookup(tag)
	return has
}

// inline marks the map that takes all keys that no other field has.
func (f field) inline() bool { return f.Tag.Get("json") == ",inline" }

var fieldCache sync.Map

func fieldsOf(t reflect.Type) []field {
	cached, _ := fieldCache.Load(t)
	if fields, known := cached.([]field); known {
		return fields
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if tag := f.Tag.Get("json"); tag != "" && tag != "-" {
			key, _, _ := strings.Cut(tag, ",")
			fields = append(fields, field{key, f})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func fieldFor(fields []field, key *yaml.Node) (field, error) {
	if index := slices.IndexFunc(fields, func(f field) bool { return f.key == key.Value || f.inline() }); index >= 0 {
		return fields[index], nil
	}
	keys := make([]string, len(fields))
	for index, f := range fields {
		keys[index] = f.key
	}
	return field{}, at(key.Line, suggest.Unknown("key", key.Value, slices.Values(keys)))
}

// decode fills a value of the format from a node. Unlike a YAML library's own
// decoder it keeps lines and order, takes short forms, and suggests keys.
func decode(node *yaml.Node, into reflect.Value, tag reflect.StructTag) error {
	if node = resolved(node); isNull(node) {
		return nil
	}
	switch target := into.Addr().Interface().(type) {
	case *profile:
		target.node = node
		return nil
	case *settings:
		var err error
		*target, err = overlay(node, reflect.TypeFor[chassis.Config]())
		return err
	case interface{ isNamed() }:
		return decodeNamed(node, into)
	case interface{ isLocated() }:
		into.FieldByName("Line").SetInt(int64(node.Line))
		return decode(node, into.FieldByName("Value"), tag)
	case encoding.TextUnmarshaler:
		if node.Kind != yaml.ScalarNode {
			return errorAt(node.Line, "expected a single value here")
		}
		return at(node.Line, target.UnmarshalText([]byte(node.Value)))
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(node, into.Elem(), tag)
	case reflect.Struct:
		return decodeStruct(node, into)
	case reflect.Slice, reflect.Array:
		return decodeList(node, into)
	case reflect.Map:
		return decodeMap(node, into)
	default:
		return at(node.Line, decodeScalar(node, into, tag))
	}
}

func decodeNamed(node *yaml.Node, into reflect.Value) error {
	entries, err := pairs(node)
	into.Set(reflect.MakeSlice(into.Type(), len(entries), len(entries)))
	for index, p := range entries {
		item := into.Index(index)
		item.Field(entryKey).SetString(p.key.Value)
		item.Field(entryLine).SetInt(int64(p.key.Line))
		if err := decode(p.value, item.Field(entryValue), ""); err != nil {
			return err
		}
	}
	return err
}

func decodeMap(node *yaml.Node, into reflect.Value) error {
	entries, err := pairs(node)
	for _, p := range entries {
		if err := decodeEntry(p, into); err != nil {
			return err
		}
	}
	return err
}

func decodeEntry(p pair, into reflect.Value) error {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	if err := decode(p.key, key, ""); err != nil {
		return err
	}
	err := decode(p.value, value, "")
	into.SetMapIndex(key, value)
	return err
}

func decodeList(node *yaml.Node, into reflect.Value) error {
	items := node.Content
	switch {
	case node.Kind == yaml.ScalarNode && into.Type().Elem().Kind() == reflect.String:
		items = []*yaml.Node{node}
	case node.Kind == yaml.ScalarNode && into.Type() == reflect.TypeFor[[]byte]():
		data, err := base64.StdEncoding.DecodeString(node.Value)
		into.SetBytes(data)
		return at(node.Line, err)
	case node.Kind != yaml.SequenceNode:
		return errorAt(node.Line, "expected a list here, each item after a dash")
	}
	if into.Kind() == reflect.Slice {
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	}
	if len(items) > into.Len() {
		return errorAt(node.Line, "this list takes at most %d items", into.Len())
	}
	for index, item := range items {
		if isNull(resolved(item)) {
			return errorAt(item.Line, "this item of the list is empty")
		}
		if err := decode(item, into.Index(index), ""); err != nil {
			return err
		}
	}
	return nil
}

func decodeStruct(node *yaml.Node, into reflect.Value) error {
	fields := fieldsOf(into.Type())
	if first := into.Type().Field(0); first.Name == "Line" && first.Tag == "" {
		into.Field(0).SetInt(int64(node.Line))
	}
	if node.Kind == yaml.ScalarNode && len(fields) > 0 && fields[0].has("short") {
		return decode(node, into.FieldByIndex(fields[0].Index), fields[0].Tag)
	}
	entries, err := pairs(node)
	if err != nil {
		return err
	}
	for _, p := range entries {
		f, err := fieldFor(fields, p.key)
		switch {
		case err != nil:
		case f.inline():
			err = decodeEntry(p, into.FieldByIndex(f.Index))
		default:
			err = decode(p.value, into.FieldByIndex(f.Index), f.Tag)
		}
		if err != nil {
			return err
		}
	}
	for _, f := range fields {
		if f.has("required") && !slices.ContainsFunc(entries, func(p pair) bool { return p.key.Value == f.key && !isNull(p.value) }) {
			return errorAt(node.Line, "%s is missing", f.key)
		}
	}
	return nil
}

// bounds returns the least and the most that a number can be.
func bounds(t reflect.Type, tag reflect.StructTag) (least, most float64) {
	least, most = -math.MaxFloat64, math.MaxFloat64
	switch zero := reflect.Zero(t); {
	case zero.CanUint():
		least, most = 0, math.Ldexp(1, t.Bits())-1
	case zero.CanInt():
		least, most = -math.Ldexp(1, t.Bits()-1), math.Ldexp(1, t.Bits()-1)-1
	}
	if given, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil {
		least = given
	}
	if given, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil {
		most = given
	}
	return least, most
}

func decodeScalar(node *yaml.Node, into reflect.Value, tag reflect.StructTag) error {
	if node.Kind != yaml.ScalarNode {
		return errorAt(node.Line, "expected a single value here")
	}
	switch into.Kind() {
	case reflect.Bool:
		if node.Decode(into.Addr().Interface()) != nil {
			return fmt.Errorf("%.40q is neither true nor false", node.Value)
		}
		return nil
	case reflect.String:
		into.SetString(node.Value)
		if word, limited := reflect.TypeAssert[choice](into); limited {
			if into.SetString(strings.ToLower(node.Value)); !slices.Contains(word.choices(), into.String()) {
				return fmt.Errorf("%.40q is not %s", node.Value, suggest.Or(word.choices()))
			}
		}
		if longest, err := strconv.Atoi(tag.Get("max")); err == nil && len(node.Value) > longest {
			return fmt.Errorf("%.40q… is longer than %d bytes", node.Value, longest)
		}
		return nil
	default:
		return decodeNumber(node.Value, into, tag)
	}
}

// decodeNumber reads decimal or 0x hex. A leading zero does not mean octal.
func decodeNumber(text string, into reflect.Value, tag reflect.StructTag) error {
	digits, base := text, 10
	if hex, isHex := strings.CutPrefix(strings.ToLower(text), "0x"); isHex {
		digits, base = hex, 16
	}
	var number float64
	var err error
	what := "whole number"
	switch {
	case into.CanUint():
		var whole uint64
		whole, err = strconv.ParseUint(digits, base, into.Type().Bits())
		into.SetUint(whole)
		number = float64(whole)
	case into.CanInt():
		var whole int64
		whole, err = strconv.ParseInt(digits, base, into.Type().Bits())
		into.SetInt(whole)
		number = float64(whole)
	default:
		number, err = strconv.ParseFloat(text, 64)
		into.SetFloat(number)
		what = "number"
	}
	if least, most := bounds(into.Type(), tag); err != nil || math.IsNaN(number) || number < least || number > most {
		return fmt.Errorf("%.40q is not a %s from %.10g to %.10g", text, what, least, most)
	}
	return nil
}

// overlay checks a node against a type, and returns as JSON only the keys that it gives.
func overlay(node *yaml.Node, t reflect.Type) ([]byte, error) {
	value := reflect.New(t)
	if isText(t) || t.Kind() != reflect.Struct {
		if err := decode(node, value.Elem(), ""); err != nil {
			return nil, err
		}
		return json.Marshal(value.Interface())
	}
	entries, err := pairs(node)
	if err != nil {
		return nil, err
	}
	object := map[string]json.RawMessage{}
	for _, p := range entries {
		f, err := fieldFor(fieldsOf(t), p.key)
		if err == nil && !isNull(p.value) {
			object[f.key], err = overlay(p.value, f.Type)
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(object)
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
