// Package web is the front panel in the browser: a page that needs no build
// step, and the routes under /panel/ through which it looks at the lab. During
// an exercise those tell only what someone in the room could see. All that the
// page does to the lab goes through the control API.
package web

import (
	"embed"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

//go:embed index.html assets
var files embed.FS

// contentPolicy lets the page load and reach nothing but the lab.
const contentPolicy = "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"

type panel struct {
	*api.Server
	dir labdir.Dir
	// trends belongs to the world.
	trends   map[*chassis.Chassis]*trend
	toolRuns chan struct{}
}

// route is one of the panel's own. in is nil unless it has a body.
type route struct {
	method, path string
	in, out      reflect.Type
	serve        func(*panel, http.ResponseWriter, *http.Request)
}

var routes = []route{
	ofChassis("/panel/faces", (*panel).faces),
	ofChassis("/panel/trends", (*panel).lastHour),
	look("/panel/map", func(p *panel, _ url.Values) (fabricMap, error) { return drawMap(p.Lab, p.IsExercise.Load()), nil }),
	look("/panel/find", (*panel).find),
	look("/panel/events", (*panel).events),
	answer(http.MethodGet, "/panel/scene", nil, (*panel).scene),
	answer(http.MethodGet, "/panel/port", nil, (*panel).port),
	answer(http.MethodGet, "/panel/tools", nil, func(*panel, *http.Request) ([]toolHelp, error) { return listTools(), nil }),
	answer(http.MethodPost, "/panel/tools", reflect.TypeFor[toolRequest](), (*panel).runTool),
	{http.MethodGet, "/panel/live", nil, reflect.TypeFor[news](), (*panel).live},
}

// Panel is the handler of one lab's page.
type Panel struct {
	http.Handler
	lab *panel
}

// Handler serves the panel in front of the control API. It is called before the lab boots, from when the charts begin.
func Handler(server *api.Server, dir labdir.Dir) Panel {
	p := &panel{Server: server, dir: dir, trends: map[*chassis.Chassis]*trend{}, toolRuns: make(chan struct{}, maxToolRuns)}
	_ = p.Loop.Do(p.keepTrends) // a lab that has stopped needs none
	static := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "no-referrer") // the address holds the token
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.FileServerFS(files).ServeHTTP(w, r)
	}
	mux := http.NewServeMux()
	mux.Handle("/", server)
	mux.HandleFunc("GET /{$}", static)
	mux.HandleFunc("GET "+api.AssetsPath+"{file}", static)
	for _, each := range routes {
		mux.HandleFunc(each.method+" "+each.path, func(w http.ResponseWriter, r *http.Request) { each.serve(p, w, r) })
	}
	return Panel{mux, p}
}

// Description describes the panel's own routes, for the page's types. The answer of a WebSocket is each of its messages.
func Description() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	described := &huma.OpenAPI{Components: &huma.Components{Schemas: schemas}}
	content := func(t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{"application/json": {Schema: schemas.Schema(t, true, "")}}
	}
	for _, each := range routes {
		operation := &huma.Operation{Method: each.method, Path: each.path, Responses: map[string]*huma.Response{"200": {Content: content(each.out)}}}
		if each.in != nil {
			operation.RequestBody = &huma.RequestBody{Content: content(each.in)}
		}
		described.AddOperation(operation)
	}
	return described
}

func answer[T any](method, path string, in reflect.Type, handle func(*panel, *http.Request) (T, error)) route {
	return route{method, path, in, reflect.TypeFor[T](), func(p *panel, w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, api.MaxRequestBytes)
		result, err := handle(p, r)
		if refusal, refused := errors.AsType[*api.Error](err); refused {
			err = huma.NewError(refusal.Status, refusal.Error())
		}
		if err != nil {
			api.Refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the page has gone
	}}
}

// look answers with what see finds inside the world.
func look[T any](path string, see func(*panel, url.Values) (T, error)) route {
	return answer(http.MethodGet, path, nil, func(p *panel, r *http.Request) (T, error) {
		return loop.Get(p.Loop, func() (T, error) { return see(p, r.URL.Query()) })
	})
}

// ofChassis looks at the chassis that the query names.
func ofChassis[T any](path string, see func(*panel, *chassis.Chassis) T) route {
	return look(path, func(p *panel, query url.Values) (found T, err error) {
		c, err := p.Lab.Chassis(query.Get("chassis"))
		if err != nil {
			return found, err
		}
		return see(p, c), nil
	})
}
