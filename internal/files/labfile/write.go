package labfile

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// writer lays out a lab file. The YAML library keeps every event of a document until its end,
// which takes a gigabyte for a large lab. So the chassis, hosts and cables are laid out here,
// one at a time. The library writes the other sections, and any value that may need quotes.
type writer struct {
	bytes.Buffer
	encoder
	err error
}

const indentStep = 2

func write(f *file) ([]byte, error) {
	var w writer
	w.WriteString(savedHeading + "\n")
	whole := reflect.ValueOf(f).Elem()
	for _, field := range dialect.Fields(whole.Type()) {
		section := whole.FieldByIndex(field.Index)
		if section.IsZero() {
			continue
		}
		if !isNamed(section.Type()) {
			w.Write(w.marshal(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{w.plain(field.Key), w.encode(section)}}))
			continue
		}
		w.WriteString(field.Key + ":\n")
		for index := range section.Len() {
			w.reset()
			key, value := w.encodeEntry(section.Index(index))
			w.indent(indentStep)
			w.pair(key, value, indentStep)
		}
	}
	w.WriteString(savedEnding + "\n")
	return w.Bytes(), w.err
}

func (w *writer) marshal(node *yaml.Node) []byte {
	var out bytes.Buffer
	library := yaml.NewEncoder(&out)
	library.SetIndent(indentStep)
	w.err = errors.Join(w.err, library.Encode(node), library.Close())
	return out.Bytes()
}

func (w *writer) indent(column int) {
	for range column {
		w.WriteByte(' ')
	}
}

func fitsOneLine(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode || node.Style == yaml.FlowStyle || len(node.Content) == 0
}

// pair writes a key and its value. The line has been indented to column.
func (w *writer) pair(key, value *yaml.Node, column int) {
	w.scalar(key)
	if fitsOneLine(value) {
		w.WriteString(": ")
	} else {
		w.WriteString(":\n")
		w.indent(column + indentStep)
	}
	w.block(value, column+indentStep)
}

// block writes a node and ends its last line. The first line has been indented to column.
func (w *writer) block(node *yaml.Node, column int) {
	if fitsOneLine(node) {
		w.flow(node)
		w.WriteByte('\n')
		return
	}
	for index := 0; index < len(node.Content); index++ {
		if index > 0 {
			w.indent(column)
		}
		if node.Kind == yaml.SequenceNode {
			w.WriteString("- ")
			w.block(node.Content[index], column+indentStep)
		} else {
			w.pair(node.Content[index], node.Content[index+1], column)
			index++
		}
	}
}

func (w *writer) flow(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		w.scalar(node)
		return
	}
	brackets := "[]"
	if node.Kind == yaml.MappingNode {
		brackets = "{}"
	}
	w.WriteByte(brackets[0])
	for index, child := range node.Content {
		if node.Kind == yaml.MappingNode && index%2 == 1 {
			w.WriteString(": ")
		} else if index > 0 {
			w.WriteString(", ")
		}
		w.flow(child)
	}
	w.WriteByte(brackets[1])
}

func (w *writer) scalar(node *yaml.Node) {
	if needsNoQuotes(node) {
		w.WriteString(node.Value)
		return
	}
	// Quoted as in a list on one line, a value can stand anywhere.
	quoted := *node
	if strings.ContainsFunc(node.Value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		quoted.Style = yaml.DoubleQuotedStyle
	}
	list := w.marshal(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{&quoted}})
	w.Write(bytes.TrimSuffix(bytes.TrimPrefix(list, []byte("[")), []byte("]\n")))
}

// needsNoQuotes accepts the names and numbers that make up nearly all of a lab file.
func needsNoQuotes(node *yaml.Node) bool {
	value := node.Value
	for index := range len(value) {
		switch c := value[index]; {
		case c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z':
		case c >= '0' && c <= '9' && (index > 0 || node.Tag != textTag):
		case index > 0 && index < len(value)-1 && strings.IndexByte(" ./_-", c) >= 0:
		default:
			return false
		}
	}
	isKeyword := strings.EqualFold(value, "true") || strings.EqualFold(value, "false") || strings.EqualFold(value, "null")
	return value != "" && (node.Tag != textTag || !isKeyword)
}
