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

	"github.com/isrsim/isrsim/internal/base/yamlfile"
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

// encoder turns values into nodes. It uses the same nodes again after reset, or a large lab would leave a million as garbage.
type encoder struct {
	nodes []*yaml.Node
	used  int
}

func (e *encoder) reset() { e.used = 0 }

func (e *encoder) node(kind yaml.Kind, tag, value string) *yaml.Node {
	if e.used == len(e.nodes) {
		e.nodes = append(e.nodes, &yaml.Node{})
	}
	node := e.nodes[e.used]
	e.used++
	*node = yaml.Node{Kind: kind, Tag: tag, Value: value, Content: node.Content[:0]}
	return node
}

func (e *encoder) plain(value string) *yaml.Node { return e.node(yaml.ScalarNode, "", value) }

// text is quoted wherever it could be taken for something else.
func (e *encoder) text(value string) *yaml.Node { return e.node(yaml.ScalarNode, textTag, value) }

func isNamed(t reflect.Type) bool { return t.Implements(reflect.TypeFor[interface{ isNamed() }]()) }

// encode is the reverse of decode. It leaves out what is zero, and uses the short forms.
func (e *encoder) encode(value reflect.Value) *yaml.Node {
	switch value.Type() {
	case reflect.TypeFor[uint64]():
		return e.plain(strconv.FormatUint(value.Uint(), 10))
	case reflect.TypeFor[profile]():
		written, _ := reflect.TypeAssert[profile](value)
		return written.node
	case reflect.TypeFor[settings]():
		var document yaml.Node
		_ = yaml.Unmarshal(value.Bytes(), &document) // JSON is YAML
		return inBlocks(document.Content[0])
	case reflect.TypeFor[time.Time]():
		date, _ := reflect.TypeAssert[time.Time](value)
		return e.text(date.Format(time.RFC3339Nano))
	case reflect.TypeFor[hex16](), reflect.TypeFor[hex24]():
		return e.plain(fmt.Sprintf("%#04x", value.Uint()))
	}
	switch value.Kind() {
	case reflect.Pointer:
		return e.encode(value.Elem())
	case reflect.Struct:
		return e.encodeStruct(value)
	case reflect.Slice:
		if isNamed(value.Type()) {
			return e.encodeNamed(value)
		}
		list := e.node(yaml.SequenceNode, "", "")
		for index := range value.Len() {
			list.Content = append(list.Content, e.encode(value.Index(index)))
		}
		return compact(list)
	case reflect.String:
		return e.text(value.String())
	default:
		return e.plain(fmt.Sprint(value.Interface()))
	}
}

func (e *encoder) encodeNamed(entries reflect.Value) *yaml.Node {
	mapping := e.node(yaml.MappingNode, "", "")
	for index := range entries.Len() {
		key, value := e.encodeEntry(entries.Index(index))
		mapping.Content = append(mapping.Content, key, value)
	}
	if entries.Type() == reflect.TypeFor[named[uint64]]() {
		return compact(mapping)
	}
	return mapping
}

func (e *encoder) encodeEntry(entry reflect.Value) (key, value *yaml.Node) {
	key = e.text(entry.Field(entryKey).String())
	if key.Value[0] <= '9' {
		if _, err := strconv.Atoi(key.Value); err == nil {
			key.Tag = ""
		}
	}
	return key, e.encode(entry.Field(entryValue))
}

func (e *encoder) encodeStruct(value reflect.Value) *yaml.Node {
	mapping, fields := e.node(yaml.MappingNode, "", ""), dialect.Fields(value.Type())
	for _, f := range fields {
		switch member := value.FieldByIndex(f.Index); {
		case member.IsZero():
		case f.Rest:
			params, _ := reflect.TypeAssert[map[string]string](member)
			for _, key := range slices.Sorted(maps.Keys(params)) {
				mapping.Content = append(mapping.Content, e.text(key), e.text(params[key]))
			}
		default:
			mapping.Content = append(mapping.Content, e.plain(f.Key), e.encode(member))
		}
	}
	if len(mapping.Content) == 2 && mapping.Content[0].Value == fields[0].Key && fields[0].Has("short") {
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
