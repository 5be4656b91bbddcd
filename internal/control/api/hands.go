package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// sourceHeader lets a caller say what the history is to name as the source of its actions.
const sourceHeader = "Isrsim-Source"

func requestSource(r *http.Request) input.Source {
	switch named := input.Source(r.Header.Get(sourceHeader)); {
	case named == input.Command, named == input.Script, named == input.Test:
		return named
	case named == input.Panel, r.Header.Get("Origin") != "", strings.HasPrefix(r.URL.Path, "/panel/"):
		return input.Panel
	default:
		return input.API
	}
}

// Do takes an action, lets the virtual time pass that it takes, and returns when flash holds what it has written.
func (s *Server) Do(ctx context.Context, action lab.Action) (lab.Result, error) {
	result, err := loop.Get(s.Loop, func() (lab.Result, error) { return s.Lab.Do(input.SourceOf(ctx), action) })
	if passing := lab.Duration(action); err == nil && passing > 0 {
		err = s.Loop.Advance(ctx, passing)
	}
	return result, err
}

func take(ctx context.Context, s *Server, action lab.Action) (Done, error) {
	result, err := s.Do(ctx, action)
	return Done{result.Message()}, err
}

// HandsOn returns the operation of a hands-on action. Its message has a line for each target.
func HandsOn(verb *lab.Verb) Operation[lab.Action, Done] {
	return Operation[lab.Action, Done]{http.MethodPost, "/v1/" + verb.Name, verb.Summary, take}
}

func handsOnRoutes(api huma.API, server *Server) {
	for _, verb := range lab.Verbs() {
		if !verb.HandsOn {
			continue
		}
		o := HandsOn(verb)
		described, schema := describe(o.method, o.path, o.summary), api.OpenAPI().Components.Schemas.Schema(verb.Type, true, "")
		described.Description = verb.Help
		described.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: schema}}}
		register(api, server, described, o.handle, func(request *struct{ Body json.RawMessage }) (lab.Action, error) { return verb.Decode(request.Body) })
	}
}

// Do takes a hands-on action in the client's lab.
func (c Client) Do(ctx context.Context, action lab.Action) (Done, error) {
	return HandsOn(lab.VerbOf(action)).Call(ctx, c, action)
}
