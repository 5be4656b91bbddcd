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
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// Operation is one route. In a GET the fields of In are query parameters, and
// carry `query` tags; in a POST, In is the JSON body.
type Operation[In, Out any] struct {
	method, path, summary string
	// handle is nil if a higher package serves the operation.
	handle handler[In, Out]
}

// handler serves an operation, outside the model's goroutine.
type handler[In, Out any] func(context.Context, *Server, In) (Out, error)

// None is the input of an operation that takes none.
type None struct{}

// Done says what an action did.
type Done struct {
	Message string `json:"message"`
}

// Route is an operation with its handler, as a server takes it.
type Route func(huma.API, *Server)

// routes collects what is served by this package.
var routes []Route

type response[Out any] struct{ Body Out }

// Get declares an operation that only looks, and that another package serves.
func Get[In, Out any](path, summary string) Operation[In, Out] {
	return Operation[In, Out]{method: http.MethodGet, path: path, summary: summary}
}

// Post declares an operation that changes something, and that another package serves.
func Post[In, Out any](path, summary string) Operation[In, Out] {
	return Operation[In, Out]{method: http.MethodPost, path: path, summary: summary}
}

// view declares an operation that only looks.
func view[In, Out any](path, summary string, handle handler[In, Out]) Operation[In, Out] {
	return Get[In, Out](path, summary).serve(handle)
}

// action declares an operation that changes something.
func action[In, Out any](path, summary string, handle handler[In, Out]) Operation[In, Out] {
	return Post[In, Out](path, summary).serve(handle)
}

func (o Operation[In, Out]) serve(handle handler[In, Out]) Operation[In, Out] {
	o.handle = handle
	routes = append(routes, o.route())
	return o
}

// ServedBy returns the route for Server.More.
func (o Operation[In, Out]) ServedBy(handle func(context.Context, In) (Out, error)) Route {
	o.handle = func(ctx context.Context, _ *Server, in In) (Out, error) { return handle(ctx, in) }
	return o.route()
}

func (o Operation[In, Out]) route() Route {
	return func(api huma.API, server *Server) {
		described := describe(o.method, o.path, o.summary)
		if o.method == http.MethodGet {
			register(api, server, described, o.handle, func(in *In) (In, error) { return *in, nil })
			return
		}
		register(api, server, described, o.handle, func(request *struct{ Body *In }) (in In, _ error) {
			if request.Body != nil {
				in = *request.Body
			}
			return in, nil
		})
	}
}

func register[Request, In, Out any](api huma.API, server *Server, described huma.Operation, handle handler[In, Out], read func(*Request) (In, error)) {
	huma.Register(api, described, func(ctx context.Context, request *Request) (*response[Out], error) {
		if err := server.checkVisible(ctx, described.Path); err != nil {
			return nil, err
		}
		in, err := read(request)
		if err != nil {
			return nil, Invalid(err)
		}
		out, err := handle(ctx, server, in)
		if err != nil {
			return nil, refusal(err)
		}
		if answer, is := any(&out).(concealing); is && server.Conceals(ctx) {
			answer.conceal()
		}
		return &response[Out]{out}, nil
	})
}

// raw declares a route that is not JSON in and JSON out, such as a stream.
func raw(method, path, summary, mediaType string, handle func(*Server, http.ResponseWriter, *http.Request), queries ...string) string {
	routes = append(routes, Raw(method, path, summary, mediaType, handle, queries...))
	return path
}

// Raw returns such a route for Server.More.
func Raw(method, path, summary, mediaType string, handle func(*Server, http.ResponseWriter, *http.Request), queries ...string) Route {
	return func(api huma.API, server *Server) {
		operation := describe(method, path, summary)
		operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{mediaType: {}}}}
		for _, name := range queries {
			operation.Parameters = append(operation.Parameters, &huma.Param{Name: name, In: "query", Schema: &huma.Schema{Type: huma.TypeString}})
		}
		api.OpenAPI().AddOperation(&operation)
		server.mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
			if err := server.checkVisible(r.Context(), path); err != nil {
				Refuse(w, err)
				return
			}
			handle(server, w, r)
		})
	}
}

func describe(method, path, summary string) huma.Operation {
	id := strings.ToLower(method) + strings.ReplaceAll(strings.TrimPrefix(path, "/v1"), "/", "-")
	return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: MaxRequestBytes}
}

// onModel makes a handler of a function that touches the lab, and so must run on its loop.
func onModel[In, Out any](f func(*Server, In) (Out, error)) handler[In, Out] {
	return func(_ context.Context, s *Server, in In) (Out, error) {
		return loop.Get(s.Loop, func() (Out, error) { return f(s, in) })
	}
}

func refusal(err error) huma.StatusError {
	if status, has := errors.AsType[huma.StatusError](err); has {
		return status
	}
	if lab.IsInvalid(err) {
		return huma.Error422UnprocessableEntity(err.Error())
	}
	if _, unknown := errors.AsType[*suggest.UnknownError](err); unknown {
		return huma.Error404NotFound(err.Error())
	}
	// A request's context ends with the lab, or else with a client that will read no answer.
	if errors.Is(err, loop.ErrStopped) || errors.Is(err, context.Canceled) {
		return huma.Error503ServiceUnavailable("the lab has stopped, or was rewound, before it could answer")
	}
	return huma.Error409Conflict(err.Error())
}

// Invalid is the error for input that could never be right, whatever the lab's state.
func Invalid(err error) error { return huma.Error422UnprocessableEntity(err.Error()) }
