// Package api is the control API: HTTP and JSON for all that the commands do.
// Declaring an Operation gives it a route, a place in the OpenAPI description
// and a typed client call.
package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/internal/loop"
	"github.com/isrsim/isrsim/internal/suggest"
)

// Operation is one route. In a GET the fields of In are query parameters, and
// carry `query` tags; in a POST, In is the JSON body.
type Operation[In, Out any] struct {
	method, path string
}

// handler serves an operation, outside the world.
type handler[In, Out any] func(context.Context, *Server, In) (Out, error)

// None is the input of an operation that takes none.
type None struct{}

// Done says what an action did.
type Done struct {
	Message string `json:"message"`
}

func done(message string, err error) (Done, error) { return Done{message}, err }

// routes collects what is declared in this package.
var routes []func(huma.API, *Server)

type response[Out any] struct{ Body Out }

// view declares an operation that only looks.
func view[In, Out any](path, summary string, handle handler[In, Out]) Operation[In, Out] {
	return declare(http.MethodGet, path, summary, handle, func(in *In) In { return *in })
}

// action declares an operation that changes something.
func action[In, Out any](path, summary string, handle handler[In, Out]) Operation[In, Out] {
	return declare(http.MethodPost, path, summary, handle, func(request *struct{ Body *In }) (in In) {
		if request.Body != nil {
			in = *request.Body
		}
		return in
	})
}

func declare[Request, In, Out any](method, path, summary string, handle handler[In, Out], input func(*Request) In) Operation[In, Out] {
	routes = append(routes, func(api huma.API, server *Server) {
		huma.Register(api, describe(method, path, summary), func(ctx context.Context, request *Request) (*response[Out], error) {
			out, err := handle(ctx, server, input(request))
			if err != nil {
				return nil, refusal(err)
			}
			return &response[Out]{out}, nil
		})
	})
	return Operation[In, Out]{method, path}
}

// raw declares a route that is not JSON in and JSON out, such as a stream.
func raw(method, path, summary, mediaType string, handle func(*Server, http.ResponseWriter, *http.Request), queries ...string) string {
	routes = append(routes, func(api huma.API, server *Server) {
		operation := describe(method, path, summary)
		operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{mediaType: {}}}}
		for _, name := range queries {
			operation.Parameters = append(operation.Parameters, &huma.Param{Name: name, In: "query", Schema: &huma.Schema{Type: huma.TypeString}})
		}
		api.OpenAPI().AddOperation(&operation)
		server.mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) { handle(server, w, r) })
	})
	return path
}

func describe(method, path, summary string) huma.Operation {
	id := strings.ToLower(method) + strings.ReplaceAll(strings.TrimPrefix(path, "/v1"), "/", "-")
	return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: MaxRequestBytes}
}

// inWorld makes a handler of a function that touches the lab, and so must run on its loop.
func inWorld[In, Out any](f func(*Server, In) (Out, error)) handler[In, Out] {
	return func(_ context.Context, s *Server, in In) (Out, error) {
		return loop.Get(s.Loop, func() (Out, error) { return f(s, in) })
	}
}

func refusal(err error) huma.StatusError {
	if status, has := errors.AsType[huma.StatusError](err); has {
		return status
	}
	if _, unknown := errors.AsType[*suggest.UnknownError](err); unknown {
		return huma.Error404NotFound(err.Error())
	}
	// A request's context ends with the lab, or else with a client that will read no answer.
	if errors.Is(err, loop.ErrStopped) || errors.Is(err, context.Canceled) {
		return huma.Error503ServiceUnavailable(loop.ErrStopped.Error())
	}
	return huma.Error409Conflict(err.Error())
}

// invalid is the error for input that could never be right, whatever the lab's state.
func invalid(err error) error { return huma.Error422UnprocessableEntity(err.Error()) }
