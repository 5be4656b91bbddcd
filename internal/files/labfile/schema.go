package labfile

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
)

// schema is the part of JSON Schema that the format needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []json.RawMessage  `json:"enum,omitempty"`
	Minimum     *float64           `json:"minimum,omitempty"`
	Maximum     *float64           `json:"maximum,omitempty"`
	MaxLength   int                `json:"maxLength,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Others is false, or the schema of the keys that are not among the properties.
	Others json.RawMessage `json:"additionalProperties,omitempty"`
	Items  *schema         `json:"items,omitempty"`
}

// Schema returns the JSON Schema of lab files.
func Schema() []byte {
	root := schemaOf(reflect.TypeFor[file](), "")
	root.Dialect, root.Title, root.Type = "https://json-schema.org/draft/2020-12/schema", "isrsim lab file", []string{"object"}
	text, _ := json.MarshalIndent(root, "", "  ") // a schema holds nothing that JSON cannot
	return append(text, '\n')
}

func (s *schema) raw() json.RawMessage {
	text, _ := json.Marshal(s) // as above
	return text
}

func ofType(types ...string) *schema { return &schema{Type: types} }

func schemaOf(t reflect.Type, tag reflect.StructTag) *schema {
	t = asWritten(t)
	switch zero := reflect.Zero(t).Interface().(type) {
	case profile:
		return ofType("string", "object")
	case settings:
		return schemaOf(reflect.TypeFor[chassis.Config](), "")
	case interface{ isNamed() }:
		return &schema{Type: []string{"object", "null"}, Others: schemaOf(t.Elem().Field(entryValue).Type, "").raw()}
	case yamlfile.Choice:
		words := &schema{}
		for _, word := range zero.Choices() {
			words.Enum = append(words.Enum, json.RawMessage(strconv.Quote(word)))
		}
		if _, isPower := zero.(power); isPower {
			words.Enum = append(words.Enum, json.RawMessage("true"), json.RawMessage("false")) // YAML 1.1 reads on and off so
		}
		return words
	}
	if isText(t) {
		return ofType("string", "integer")
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), tag)
	case reflect.Struct:
		return structSchema(t)
	case reflect.Map:
		return &schema{Type: []string{"object", "null"}, Others: schemaOf(t.Elem(), "").raw()}
	case reflect.Slice, reflect.Array:
		list := &schema{Type: []string{"array", "null"}, Items: schemaOf(t.Elem(), "")}
		if kind := t.Elem().Kind(); kind == reflect.String || kind == reflect.Uint8 {
			list.Type = append(list.Type, "string")
		}
		return list
	case reflect.Bool:
		return ofType("boolean")
	case reflect.String:
		return &schema{Type: []string{"string", "number"}, MaxLength: int(yamlfile.Limit(tag, "max", 0))}
	default:
		return numberSchema(t, tag)
	}
}

func numberSchema(t reflect.Type, tag reflect.StructTag) *schema {
	number := ofType("integer")
	if reflect.Zero(t).CanFloat() {
		number = ofType("number")
	}
	least, most := yamlfile.Bounds(t, tag)
	if least >= math.MinInt32 {
		number.Minimum = &least
	}
	if most <= math.MaxUint32 {
		number.Maximum = &most
	}
	return number
}

func structSchema(t reflect.Type) *schema {
	object := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, Others: json.RawMessage("false")}
	for _, f := range dialect.Fields(t) {
		if f.Rest {
			object.Others = ofType("string", "number", "boolean").raw()
			continue
		}
		object.Properties[f.Key] = schemaOf(f.Type, f.Tag)
		object.Properties[f.Key].Description = f.Tag.Get("doc")
		if f.Short {
			object.Type = append(object.Type, "string")
		}
		if f.Required {
			object.Required = append(object.Required, f.Key)
		}
	}
	return object
}
