package yamlfile

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/suggest"
)

// Field is one key of a struct. Besides the tag with its key it may have min and
// max, required, and short, which marks the first field as what a lone value stands for.
type Field struct {
	Key string
	// Rest marks the map, tagged ",inline", that takes all keys that no earlier field has.
	Rest            bool
	Short, Required bool
	reflect.StructField
}

type taggedType struct {
	reflect.Type
	tag string
}

var fieldCache sync.Map

// Fields returns the keys of a struct, with those of the structs that it embeds or tags ",inline".
func (d Dialect) Fields(t reflect.Type) []Field {
	cached, _ := fieldCache.Load(taggedType{t, d.Tag})
	if fields, known := cached.([]Field); known {
		return fields
	}
	var fields []Field
	for f := range t.Fields() {
		tag := f.Tag.Get(d.Tag)
		key, _, _ := strings.Cut(tag, ",")
		if inline := tag == ",inline"; f.Type.Kind() == reflect.Struct && (inline || f.Anonymous && tag == "") {
			for _, inner := range d.Fields(f.Type) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				fields = append(fields, inner)
			}
		} else if tag != "" && tag != "-" {
			_, short := f.Tag.Lookup("short")
			_, required := f.Tag.Lookup("required")
			fields = append(fields, Field{key, inline, short, required, f})
		}
	}
	fieldCache.Store(taggedType{t, d.Tag}, fields)
	return fields
}

// FieldFor returns the field that takes a key, or suggests other keys.
func FieldFor(fields []Field, key *yaml.Node) (*Field, error) {
	for index := range fields {
		if f := &fields[index]; f.Key == key.Value || f.Rest {
			return f, nil
		}
	}
	keys := make([]string, len(fields))
	for index, f := range fields {
		keys[index] = f.Key
	}
	return nil, At(key.Line, suggest.Unknown("key", key.Value, slices.Values(keys)))
}

// Bounds returns the least and the most that a number can be.
func Bounds(t reflect.Type, tag reflect.StructTag) (least, most float64) {
	least, most = -math.MaxFloat64, math.MaxFloat64
	switch zero := reflect.Zero(t); {
	case zero.CanUint():
		least, most = 0, math.Ldexp(1, t.Bits())-1
	case zero.CanInt():
		least, most = -math.Ldexp(1, t.Bits()-1), math.Ldexp(1, t.Bits()-1)-1
	}
	return Limit(tag, "min", least), Limit(tag, "max", most)
}

// Limit returns a field's min or max, or otherwise if it has none.
func Limit(tag reflect.StructTag, name string, otherwise float64) float64 {
	written, has := tag.Lookup(name)
	if !has {
		return otherwise
	}
	limit, _ := strconv.ParseFloat(written, 64) // the program's own source has it
	return limit
}
