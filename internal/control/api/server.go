package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/rig"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const MaxRequestBytes = 1 << 20

// Server serves one lab. Fill it in before the first request.
type Server struct {
	// Lab may be touched only through Loop.
	Lab     *lab.Lab
	Loop    *loop.Loop
	Started time.Time
	// Web is the address of the front panel, with its token.
	Web string
	// Seat is the name of a class's seat.
	Seat string
	// Rig is the device or address of the rig link, if there is one.
	Rig string
	// Stand joins the lab to real equipment.
	Stand *rig.Link
	// Access tells how a chassis, by name, can be reached. It runs on the model's goroutine.
	Access func(chassis string) Access
	// Terminals serves the logins of each chassis that has a CLI.
	Terminals map[*chassis.Chassis]*termserver.Server
	// Agents has the SNMP agent of each of those. It belongs to the model's goroutine.
	Agents map[*chassis.Chassis]*snmp.Agent
	// IsExercise is set once the lab has become one.
	IsExercise atomic.Bool
	// More are the routes that higher packages serve.
	More []Route
	// Successor, if set, waits for the server that takes this one's place after a rewind. It returns nil if none does.
	Successor func(context.Context) *Server
	// Shutdown asks the lab to end, and does not wait.
	Shutdown func()

	// captures has the way to stop each running capture, by its name. It belongs to the model's goroutine.
	captures map[string]func()

	once sync.Once
	mux  *http.ServeMux
}

// Prepare builds the routes, which takes a tenth of a small lab's start. Otherwise the first request does.
func (s *Server) Prepare() { s.once.Do(s.buildRoutes) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Prepare()
	if query := r.URL.Query(); query.Has(tokenParameter) {
		query.Del(tokenParameter) // it is the guard's, and no route's
		r = r.Clone(r.Context())
		r.URL.RawQuery = query.Encode()
	}
	s.noteRead(r)
	s.mux.ServeHTTP(w, r.WithContext(input.WithSource(r.Context(), requestSource(r))))
}

func (s *Server) buildRoutes() {
	s.mux, s.captures = http.NewServeMux(), map[string]func(){}
	config := huma.DefaultConfig("isrsim control API", "1")
	// No docs page, which would load from the network, and no $schema field in every answer.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	// A misspelt parameter would otherwise be answered for the first chassis.
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"token": {Type: "http", Scheme: "bearer", Description: "Needed on TCP; the Unix socket needs none."},
	}
	config.Security = []map[string][]string{{"token": {}}}
	api := humago.New(s.mux, config)
	describeTypes(api.OpenAPI().Components.Schemas)
	for _, route := range slices.Concat([]Route{handsOnRoutes, outletRoutes}, routes, s.More) {
		route(api, s)
	}
	settleSchemas(api.OpenAPI())
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { refuseRoute(api.OpenAPI().Paths, w, r) })
}

func refuseRoute(paths map[string]*huma.PathItem, w http.ResponseWriter, r *http.Request) {
	path := paths[r.URL.Path]
	if path == nil {
		Refuse(w, suggest.Unknown("route", r.URL.Path, slices.Values(slices.Sorted(maps.Keys(paths)))))
		return
	}
	var methods []string
	for _, operation := range []*huma.Operation{path.Get, path.Post} {
		if operation != nil {
			methods = append(methods, operation.Method)
		}
	}
	w.Header().Set("Allow", strings.Join(methods, ", "))
	Refuse(w, huma.Error405MethodNotAllowed(r.URL.Path+" takes "+suggest.Or(methods)))
}

// Refuse answers a raw route with an error in the form that operations use.
func Refuse(w http.ResponseWriter, err error) {
	problem := refusal(err)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(problem.GetStatus())
	_ = json.NewEncoder(w).Encode(problem)
}
