package api

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab/param"
)

// Duration is a span of time that travels as text, such as "1h30m" or "2d".
type Duration = text.Span

// These describe, for OpenAPI, types of packages that know nothing of it.
type (
	durationSchema struct{}
	settingSchema  struct{}
)

func (durationSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Description: "A span of time, such as 500ms, 5m, 1h30m or 2d"}
}

func (settingSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}}}
}

func describeTypes(registry huma.Registry) {
	registry.RegisterTypeAlias(reflect.TypeFor[Duration](), reflect.TypeFor[durationSchema]())
	registry.RegisterTypeAlias(reflect.TypeFor[param.Values](), reflect.TypeFor[map[string]settingSchema]())
}

// settleSchemas demands the bodies that have a required field, and tells
// generated clients that answers, unlike requests, may gain fields.
func settleSchemas(description *huma.OpenAPI) {
	registry, requests := description.Components.Schemas, map[*huma.Schema]bool{}
	for _, path := range description.Paths {
		if path.Post != nil && path.Post.RequestBody != nil {
			body := path.Post.RequestBody
			schema := registry.SchemaFromRef(body.Content["application/json"].Schema.Ref)
			requests[schema], body.Required = true, len(schema.Required) > 0
		}
	}
	for _, schema := range registry.Map() {
		if !requests[schema] {
			schema.AdditionalProperties = nil
		}
	}
}
