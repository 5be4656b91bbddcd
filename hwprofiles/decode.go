package hwprofiles

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/suggest"
)

// lineError is a mistake on one line of a file.
type lineError struct {
	line int
	err  error
}

func errorAt(node *yaml.Node, format string, args ...any) *lineError {
	return &lineError{node.Line, fmt.Errorf(format, args...)}
}

// decode lays a node over a value. Groups of keys are merged, and lists are replaced whole.
// What the value points to is copied first, because another model shares it.
func decode(node *yaml.Node, into reflect.Value) *lineError {
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := into.Kind(); {
	case node.Kind == yaml.AliasNode:
		return errorAt(node, "profiles have no YAML aliases; start a model from another with \"like\"")
	case into.Type() == reflect.TypeFor[*yaml.Node]():
		into.Set(reflect.ValueOf(node))
	case node.ShortTag() == "!!null":
		into.SetZero()
	case kind == reflect.Pointer:
		own := reflect.New(into.Type().Elem())
		if !into.IsNil() {
			own.Elem().Set(into.Elem())
		}
		into.Set(own)
		return decode(node, own.Elem())
	case kind == reflect.Struct || kind == reflect.Map:
		return decodeKeys(node, into)
	case kind == reflect.Slice || kind == reflect.Array:
		return decodeList(node, into)
	case node.Kind != yaml.ScalarNode:
		return errorAt(node, "expected a single value here")
	case isText:
		if err := node.Decode(into.Addr().Interface()); err != nil {
			return &lineError{node.Line, err}
		}
	default:
		return decodeScalar(node, into)
	}
	return nil
}

func decodeKeys(node *yaml.Node, into reflect.Value) *lineError {
	if node.Kind != yaml.MappingNode {
		return errorAt(node, "expected keys with values here, such as \"name: value\"")
	}
	var keys []string
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
	} else {
		for field := range into.Type().Fields() {
			keys = append(keys, field.Tag.Get("yaml"))
		}
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if seen[key.Value] {
			return errorAt(key, "the key %.40q is given twice", key.Value)
		}
		seen[key.Value] = true
		var failure *lineError
		switch index := slices.Index(keys, key.Value); {
		case into.Kind() == reflect.Map:
			item := reflect.New(into.Type().Elem()).Elem()
			failure = decode(value, item)
			into.SetMapIndex(reflect.ValueOf(key.Value), item)
		case index < 0 || key.Value == "":
			failure = &lineError{key.Line, suggest.Unknown("key", key.Value, slices.Values(slices.DeleteFunc(keys, func(k string) bool { return k == "" })))}
		default:
			failure = decode(value, into.Field(index))
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

func decodeList(node *yaml.Node, into reflect.Value) *lineError {
	switch {
	case node.Kind != yaml.SequenceNode:
		return errorAt(node, "expected a list here, in brackets or with a dash before each item")
	case into.Kind() == reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	case len(node.Content) != into.Len():
		return errorAt(node, "this list takes %d items", into.Len())
	}
	for index, item := range node.Content {
		if failure := decode(item, into.Index(index)); failure != nil {
			return failure
		}
	}
	return nil
}

// wholeNumber leaves out a leading zero, which YAML would take for octal.
var wholeNumber = regexp.MustCompile(`^[-+]?(0|[1-9][0-9]*|0[xX][0-9a-fA-F]+)$`)

func decodeScalar(node *yaml.Node, into reflect.Value) *lineError {
	if into.Kind() != reflect.String {
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value, Line: node.Line} // quotes around a number change nothing
	}
	wanted, plausible := "text", true
	switch {
	case into.Type() == reflect.TypeFor[time.Duration]():
		wanted = "a time such as 2s"
	case into.CanInt() || into.CanUint():
		wanted, plausible = fmt.Sprintf("a whole number of %d bits, in decimal or after 0x", into.Type().Bits()), wholeNumber.MatchString(node.Value)
	case into.CanFloat():
		wanted, plausible = "a number such as 40 or 2.5", node.ShortTag() != "!!int" || wholeNumber.MatchString(node.Value)
	case into.Kind() == reflect.Bool:
		wanted = "true or false"
	}
	if !plausible || node.Decode(into.Addr().Interface()) != nil {
		return errorAt(node, "%.40q is not %s", node.Value, wanted)
	}
	return nil
}

var parserMessage = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// syntaxError takes the line out of the parser's message, and quotes it so that tabs and odd spaces show.
func syntaxError(err error, content []byte) *lineError {
	line, reason := 1, parserMessage.ReplaceAllString(err.Error(), "")
	if match := parserMessage.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		line, _ = strconv.Atoi(match[1])
	}
	if lines := strings.Split(string(content), "\n"); line >= 1 && line <= len(lines) {
		reason += fmt.Sprintf(", in %+.60q", lines[line-1])
	}
	return &lineError{line, errors.New("this is not YAML: " + reason)}
}

// follow goes along a path such as panel.ports.3 as far as the file has it. It
// returns the line that it came to, and the node if that is the path's end.
func follow(node *yaml.Node, path string) (line int, end *yaml.Node) {
	line = node.Line
	for step := range strings.SplitSeq(path, ".") {
		var next *yaml.Node
		if index, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
			next, line = node.Content[index], node.Content[index].Line
		} else if node.Kind == yaml.MappingNode {
			for pair := range slices.Chunk(node.Content, 2) {
				if pair[0].Value == step {
					next, line = pair[1], pair[0].Line
				}
			}
		}
		if node = next; node == nil {
			break
		}
	}
	return line, node
}
