package labfile

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/yamlfile"
)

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

// writer is the reverse of decode. It leaves out what is zero, and uses the short forms.
// The YAML library keeps every event of a document until its end, which takes a gigabyte for a large lab.
// So the layout is made here, and the library writes only profiles, settings and any value that may need quotes.
type writer struct{ err error }

// written is a value as YAML. Its first line has no indentation yet, and its last no line end.
type written struct {
	text   string
	layout layout
}

type layout uint8

const (
	single layout = iota
	inBrackets
	block
)

const (
	step    = "  "
	textTag = "!!str"
)

func write(f *file) ([]byte, error) {
	var w writer
	body := w.value(reflect.ValueOf(f), "")
	return []byte(savedHeading + "\n" + body.text + "\n" + savedEnding + "\n"), w.err
}

// value starts each line of a block but the first with indent.
func (w *writer) value(v reflect.Value, indent string) written {
	switch v.Type() {
	case reflect.TypeFor[uint64]():
		return written{text: strconv.FormatUint(v.Uint(), 10)}
	case reflect.TypeFor[hex16](), reflect.TypeFor[hex24]():
		return written{text: fmt.Sprintf("%#04x", v.Uint())}
	case reflect.TypeFor[time.Time]():
		date, _ := reflect.TypeAssert[time.Time](v)
		return w.scalar(date.Format(time.RFC3339Nano), textTag)
	case reflect.TypeFor[profile]():
		own, _ := reflect.TypeAssert[profile](v)
		return written{w.byLibrary(own.node, indent), block}
	case reflect.TypeFor[settings]():
		var document yaml.Node
		_ = yaml.Unmarshal(v.Bytes(), &document) // JSON is YAML
		return written{w.byLibrary(inBlocks(document.Content[0]), indent), block}
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return w.value(v.Elem(), indent)
	case kind == reflect.Struct:
		return w.fields(v, indent)
	case kind == reflect.Slice && v.Type().Implements(reflect.TypeFor[interface{ isNamed() }]()):
		return w.entries(v, indent)
	case kind == reflect.Slice || kind == reflect.Array:
		return w.list(v, indent)
	case kind == reflect.String:
		return w.scalar(v.String(), textTag)
	default:
		return w.scalar(fmt.Sprint(v.Interface()), "")
	}
}

// list stands on one line if it has only single values.
func (w *writer) list(v reflect.Value, indent string) written {
	items, nested := make([]string, v.Len()), false
	for index := range items {
		item := w.value(v.Index(index), indent+step)
		items[index], nested = item.text, nested || item.layout != single
	}
	if nested {
		return written{"- " + strings.Join(items, "\n"+indent+"- "), block}
	}
	return written{"[" + strings.Join(items, ", ") + "]", inBrackets}
}

// mapping gathers entries. It stands on one line if it has only single values.
type mapping struct {
	indent  string
	entries []string
	nested  bool
}

func (m *mapping) add(key string, value written) {
	gap := ": "
	if value.layout == block {
		gap = ":\n" + m.indent + step
	}
	m.entries, m.nested = append(m.entries, key+gap+value.text), m.nested || value.layout != single
}

func (m *mapping) written() written {
	if m.nested {
		return written{strings.Join(m.entries, "\n"+m.indent), block}
	}
	return written{"{" + strings.Join(m.entries, ", ") + "}", inBrackets}
}

// entries gives each entry of a named a line of its own, except for counters.
func (w *writer) entries(v reflect.Value, indent string) written {
	m, inner := mapping{indent, make([]string, 0, v.Len()), v.Type() != reflect.TypeFor[named[uint64]]()}, indent+step
	for index := range v.Len() {
		key := v.Index(index).Field(entryKey).String()
		if isPortNumber := strings.Trim(key, "0123456789") == ""; !isPortNumber {
			key = w.scalar(key, textTag).text
		}
		m.add(key, w.value(v.Index(index).Field(entryValue), inner))
	}
	return m.written()
}

func (w *writer) fields(v reflect.Value, indent string) written {
	m, inner, fields := mapping{indent: indent}, indent+step, dialect.Fields(v.Type())
	for _, f := range fields {
		switch member := v.FieldByIndex(f.Index); {
		case member.IsZero():
		case f.Rest:
			params, _ := reflect.TypeAssert[map[string]string](member)
			for _, key := range slices.Sorted(maps.Keys(params)) {
				m.add(w.scalar(key, textTag).text, w.scalar(params[key], textTag))
			}
		default:
			m.add(f.Key, w.value(member, inner))
		}
	}
	if first := v.FieldByIndex(fields[0].Index); fields[0].Short && len(m.entries) == 1 && !first.IsZero() {
		return w.value(first, indent)
	}
	return m.written()
}

// scalar quotes text wherever it could be taken for something else.
func (w *writer) scalar(value, tag string) written {
	if needsNoQuotes(value, tag == textTag) {
		return written{text: value}
	}
	// Quoted as in a list on one line, a value can stand anywhere.
	list := w.byLibrary(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Tag: tag, Value: value}}}, "")
	return written{text: strings.TrimSuffix(strings.TrimPrefix(list, "["), "]")}
}

// needsNoQuotes accepts the names and numbers that make up nearly all of a lab file.
func needsNoQuotes(value string, isText bool) bool {
	for index := range len(value) {
		switch c := value[index]; {
		case c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z':
		case c >= '0' && c <= '9' && (index > 0 || !isText):
		case index > 0 && index < len(value)-1 && strings.IndexByte(" ./_-", c) >= 0:
		default:
			return false
		}
	}
	isKeyword := strings.EqualFold(value, "true") || strings.EqualFold(value, "false") || strings.EqualFold(value, "null")
	return value != "" && (!isText || !isKeyword)
}

func (w *writer) byLibrary(node *yaml.Node, indent string) string {
	var out strings.Builder
	library := yaml.NewEncoder(&out)
	library.SetIndent(len(step))
	w.err = cmp.Or(w.err, library.Encode(escaped(node)), library.Close())
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\n", "\n"+indent)
}

// escaped keeps each value on one line, with nothing in it that cannot be seen.
func escaped(node *yaml.Node) *yaml.Node {
	if strings.ContainsFunc(node.Value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		escaped(child)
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
