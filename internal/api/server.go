package api

import (
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/loop"
	"github.com/isrsim/isrsim/internal/scenario"
	"github.com/isrsim/isrsim/internal/terminal"
)

// MaxRequestBytes limits a request's body.
const MaxRequestBytes = 1 << 20

// Server serves one lab. Fill it in before the first request.
type Server struct {
	// Lab may be touched only through Loop.
	Lab     *lab.Lab
	Loop    *loop.Loop
	Started time.Time
	// Web is the address of the front panel, with its token.
	Web string
	// Rig is the device or address of the rig link, if there is one.
	Rig string
	// Access tells how a chassis, by name, can be reached. It runs inside the world.
	Access func(chassis string) Access
	// Terminals serves the logins of each chassis that has a CLI.
	Terminals map[*chassis.Chassis]*terminal.Server
	// Exercise is set once the lab has become one.
	Exercise atomic.Pointer[scenario.Session]
	// Replace asks for an exercise's lab in this one's place, and does not wait.
	Replace func(exercise *scenario.Exercise, seed uint64) error
	// Shutdown asks the lab to end, and does not wait.
	Shutdown func()

	once sync.Once
	mux  *http.ServeMux
}

// ServeHTTP builds the routes at the first request, which keeps that work out of a lab's start.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.once.Do(func() {
		s.mux = http.NewServeMux()
		config := huma.DefaultConfig("isrsim control API", "1")
		// No docs page, which would load from the network, and no $schema field in every answer.
		config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
		config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
			"token": {Type: "http", Scheme: "bearer", Description: "Needed on TCP; the Unix socket needs none."},
		}
		config.Security = []map[string][]string{{"token": {}}}
		api := humago.New(s.mux, config)
		for _, register := range routes {
			register(api, s)
		}
	})
	s.mux.ServeHTTP(w, r)
}

// Refuse answers a raw route with an error in the form that operations use.
func Refuse(w http.ResponseWriter, err error) {
	problem := refusal(err)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(problem.GetStatus())
	_ = json.NewEncoder(w).Encode(problem)
}
