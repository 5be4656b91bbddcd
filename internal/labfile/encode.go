package labfile

import (
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/yamlfile"
)

func isText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// Most beginnings of a lab file are lab files too, so a saved one says at its top how it ends.
const (
	savedHeading = "# Saved by isrsim. The file is whole if it has its closing comment."
	savedEnding  = "# End of the saved lab."
)

// checkWhole refuses a saved lab that has lost its end.
func checkWhole(source string) error {
	if strings.Contains(source, savedHeading) && !strings.Contains(source, savedEnding) {
		return yamlfile.Errorf(strings.Count(strings.TrimRight(source, "\n"), "\n")+1,
			"this saved lab is cut short: it lacks its last line, %q; get the whole file, or add that line if you cut it on purpose", savedEnding)
	}
	return nil
}

const textTag = "!!str"

func plainNode(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// textNode is quoted wherever it could be taken for something else.
func textNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: textTag, Value: value}
}

// encode is the reverse of decode. It leaves out what is zero, and uses the short forms.
func encode(value reflect.Value) *yaml.Node {
	if value.Type() == reflect.TypeFor[uint64]() { // a counter, as most values are
		return plainNode(strconv.FormatUint(value.Uint(), 10))
	}
	switch value := value.Interface().(type) {
	case profile:
		return value.node
	case settings:
		var document yaml.Node
		_ = yaml.Unmarshal(value, &document) // JSON is YAML
		return inBlocks(document.Content[0])
	case mad.GUID, mad.Width, mad.Speed:
		return plainNode(fmt.Sprint(value))
	case time.Time:
		return textNode(value.Format(time.RFC3339Nano))
	case *hex16, *hex24:
		return encode(reflect.ValueOf(value).Elem())
	case hex16, hex24:
		return plainNode(fmt.Sprintf("%#04x", value))
	case interface{ isNamed() }:
		return encodeNamed(reflect.ValueOf(value))
	}
	switch value.Kind() {
	case reflect.Pointer:
		return encode(value.Elem())
	case reflect.Struct:
		return encodeStruct(value)
	case reflect.Slice:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for index := range value.Len() {
			list.Content = append(list.Content, encode(value.Index(index)))
		}
		return compact(list)
	case reflect.String:
		return textNode(value.String())
	default:
		return plainNode(fmt.Sprint(value.Interface()))
	}
}

func encodeNamed(entries reflect.Value) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode, Content: make([]*yaml.Node, 0, 2*entries.Len())}
	for index := range entries.Len() {
		key, value := encodeEntry(entries.Index(index))
		mapping.Content = append(mapping.Content, key, value)
	}
	if entries.Type() == reflect.TypeFor[named[uint64]]() {
		return compact(mapping)
	}
	return mapping
}

func encodeEntry(e reflect.Value) (key, value *yaml.Node) {
	key = textNode(e.Field(entryKey).String())
	if key.Value[0] <= '9' {
		if _, err := strconv.Atoi(key.Value); err == nil {
			key.Tag = ""
		}
	}
	return key, encode(e.Field(entryValue))
}

func encodeStruct(value reflect.Value) *yaml.Node {
	mapping, fields := &yaml.Node{Kind: yaml.MappingNode}, dialect.Fields(value.Type())
	for _, f := range fields {
		switch member := value.FieldByIndex(f.Index); {
		case member.IsZero():
		case f.Rest:
			params, _ := reflect.TypeAssert[map[string]string](member)
			for _, key := range slices.Sorted(maps.Keys(params)) {
				mapping.Content = append(mapping.Content, textNode(key), textNode(params[key]))
			}
		default:
			mapping.Content = append(mapping.Content, plainNode(f.Key), encode(member))
		}
	}
	if len(mapping.Content) == 2 && fields[0].Has("short") && mapping.Content[0].Value == fields[0].Key {
		return mapping.Content[1]
	}
	return compact(mapping)
}

// compact puts a collection of single values on one line.
func compact(node *yaml.Node) *yaml.Node {
	if !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return child.Kind != yaml.ScalarNode }) {
		node.Style = yaml.FlowStyle
	}
	return node
}

func inBlocks(node *yaml.Node) *yaml.Node {
	node.Style = 0
	for _, child := range node.Content {
		inBlocks(child)
	}
	return node
}
