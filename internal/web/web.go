// Package web is the front panel in the browser: a page that needs no build
// step, and the few routes under /panel/ that only it uses. All else that it
// does goes through the control API.
package web

import (
	"embed"
	"encoding/json"
	"net/http"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/loop"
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

// Handler serves the panel in front of the control API.
func Handler(server *api.Server, dir labdir.Dir) http.Handler {
	p := &panel{Server: server, dir: dir, trends: map[*chassis.Chassis]*trend{}, toolRuns: make(chan struct{}, mostToolRuns)}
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
	mux.Handle("GET /panel/faces", ofChassis(p, p.faces))
	mux.Handle("GET /panel/trends", ofChassis(p, p.trend))
	mux.Handle("GET /panel/map", answer(func(*http.Request) (fabricMap, error) {
		return loop.Get(p.Loop, func() (fabricMap, error) { return drawMap(p.Lab), nil })
	}))
	mux.Handle("GET /panel/tools", answer(func(*http.Request) ([]toolHelp, error) { return listTools(), nil }))
	mux.Handle("POST /panel/tools", answer(p.runTool))
	return mux
}

func answer[T any](handle func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, api.MaxRequestBytes)
		result, err := handle(r)
		if err != nil {
			api.Refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the page has gone
	}
}

// ofChassis answers with what look finds, inside the world, on the chassis that the query names.
func ofChassis[T any](p *panel, look func(*chassis.Chassis) T) http.HandlerFunc {
	return answer(func(r *http.Request) (T, error) {
		return loop.Get(p.Loop, func() (found T, err error) {
			c, err := p.Lab.Chassis(r.URL.Query().Get("chassis"))
			if err != nil {
				return found, err
			}
			return look(c), nil
		})
	})
}
